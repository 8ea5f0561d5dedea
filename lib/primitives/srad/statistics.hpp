// What SRAD measures of an image: each channel's range, and the sums that give Q.
#pragma once

#include <bit>

#include "graph/filter.hpp"
#include "graph/records.hpp"
#include "values/wide_integer.hpp"

namespace clfilter::detail {

/// A value for each channel of each frame, frame by frame.
template <class T>
using PerChannel = std::vector<T>;

/// A NaN among the samples makes both ends NaN.
struct Range {
  void include(const Range& other);

  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();
};

/// Exact sums over the whole parts of J, so that parts of an image can be added up in any order.
struct Moments {
  void include(const Moments& other) {
    sum = sum + other.sum;
    squares = squares + other.squares;
    missing = missing + other.missing;
  }

  WideInteger sum;
  WideInteger squares;
  WideInteger missing;  ///< The samples that are left out.
};

/// Q, with the bits that cl/srad/total.cl gives.
double speckle_of(const Moments& moments, std::uint64_t pixels, SampleType real);

/// Ranges and moments travel as a Measurement, byte for byte.
template <class Value>
PerChannel<Value> from_measurement(const Measurement& measurement, std::size_t count) {
  PerChannel<Value> values = records_in<Value>(measurement);
  if (values.size() != count) refuse_measurement();
  return values;
}

template <class Value>
Measurement merged(const Measurement& first, const Measurement& second, std::size_t count) {
  PerChannel<Value> values = from_measurement<Value>(first, count);
  const PerChannel<Value> others = from_measurement<Value>(second, count);
  for (std::size_t c = 0; c < count; ++c) values[c].include(others[c]);
  return as_measurement(values);
}

}  // namespace clfilter::detail
