// What SRAD measures of an image: each channel's range, and the sums that give Q.
#pragma once

#include <clfilter/error.hpp>

#include <bit>

#include "graph/filter.hpp"

namespace clfilter::detail {

template <class T>
using PerChannel = std::array<T, 4>;

/// A NaN among the samples makes both ends NaN.
struct Range {
  void include(const Range& other);

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

/// Exact sums over the whole parts of J, so that parts of an image can be added up in any order.
struct Moments {
  __extension__ using Huge = unsigned __int128;

  void include(const Moments& other) {
    sum += other.sum;
    squares += other.squares;
  }

  Huge sum = 0;
  Huge squares = 0;
};

/// Q, with the bits that cl/srad/total.cl gives.
double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real);

/// Ranges and moments travel as a Measurement, byte for byte.
template <class Value>
Measurement to_measurement(const PerChannel<Value>& values) {
  const auto numbers = std::bit_cast<std::array<std::uint64_t, sizeof values / 8>>(values);
  return {numbers.begin(), numbers.end()};
}

template <class Value>
PerChannel<Value> from_measurement(const Measurement& measurement) {
  std::array<std::uint64_t, sizeof(PerChannel<Value>) / 8> numbers{};
  if (measurement.size() != numbers.size())
    throw InvalidArgument("the measurement is not one that this pass has given");
  std::ranges::copy(measurement, numbers.begin());
  return std::bit_cast<PerChannel<Value>>(numbers);
}

template <class Value>
PerChannel<Value> from_measurement(const Measurements& measurements, std::size_t key) {
  if (!measurements.contains(key))
    throw InvalidArgument(cat("the pass needs the measurement with the key ", key));
  return from_measurement<Value>(measurements.at(key));
}

template <class Value>
Measurement merged(const Measurement& first, const Measurement& second) {
  PerChannel<Value> values = from_measurement<Value>(first);
  const PerChannel<Value> others = from_measurement<Value>(second);
  for (std::size_t c = 0; c < values.size(); ++c) values[c].include(others[c]);
  return to_measurement(values);
}

}  // namespace clfilter::detail
