// Between samples, reals and keys. The compiler turns these plain loops into vectors.
#pragma once

#include "values/loops/vectors.hpp"
#include "values/sample_types.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// A caller's true may be any byte but 0, so a boolean is held as a byte.
template <class Sample>
using Stored = std::conditional_t<std::is_same_v<Sample, bool>, std::uint8_t, Sample>;

template <class Sample>
[[gnu::always_inline]] inline Stored<Sample> sample_at(const std::byte* samples, std::size_t x) {
  const Stored<Sample> stored = reinterpret_cast<const Stored<Sample>*>(samples)[x];
  if constexpr (std::is_same_v<Sample, bool>) return stored != 0 ? 1 : 0;
  return stored;
}

template <class Real>
[[gnu::flatten]] void read_reals(SampleType type, const std::byte* samples, Real* values, std::size_t count) {
  visit_type(type, [=]<class Sample>(Sample) {
    for (std::size_t x = 0; x < count; ++x) values[x] = static_cast<Real>(sample_at<Sample>(samples, x));
  });
}

/// As to_sample(), without a branch or a call.
template <class Sample, class Real>
[[gnu::always_inline]] inline Stored<Sample> rounded(Real value) {
  if constexpr (std::is_integral_v<Sample> && sizeof(Sample) < sizeof(Real)) {
    constexpr auto lowest = static_cast<Real>(std::numeric_limits<Sample>::lowest());
    constexpr auto highest = static_cast<Real>(std::numeric_limits<Sample>::max());
    if constexpr (lowest < 0) value = value == value ? value : 0;
    value = value > lowest ? value : lowest;
    value = value < highest ? value : highest;
    return static_cast<Stored<Sample>>(
        std::bit_cast<IntegerOf<Real>>(value + by_size<Real>(0x1.8p23F, 0x1.8p52)));
  } else {
    return to_sample<Sample>(value);
  }
}

template <class Real>
[[gnu::flatten]] void write_reals(SampleType type, const Real* values, std::byte* samples,
                                  std::size_t count) {
  visit_type(type, [=]<class Sample>(Sample) {
    auto* const row = reinterpret_cast<Stored<Sample>*>(samples);
    const Real* const from = values;
    for (std::size_t x = 0, end = count; x < end; ++x) row[x] = rounded<Sample>(from[x]);
  });
}

/// It is its own inverse, from the bits of a sample to its key.
template <class Sample, class Key>
[[gnu::always_inline]] inline Key sortable(Key bits) {
  if constexpr (!std::is_integral_v<Sample>) {
    return bits < 0 ? bits ^ std::numeric_limits<Key>::max() : bits;
  } else if constexpr (std::is_signed_v<Sample> != std::is_signed_v<Key>) {
    return static_cast<Key>(bits ^ static_cast<Key>(1U << (8 * sizeof(Key) - 1)));
  } else {
    return bits;
  }
}

template <class Key>
[[gnu::flatten]] void read_keys(SampleType type, const std::byte* samples, Key* keys, std::size_t count,
                                bool descending) {
  visit_type(type, [=]<class Sample>(Sample) {
    const auto turn = static_cast<Key>(descending ? -1 : 0);
    const std::byte* const from = samples;
    Key* const to = keys;
    for (std::size_t x = 0, end = count; x < end; ++x) {
      if constexpr (std::is_same_v<Key, KeyOf<Sample>> && std::is_integral_v<Sample>) {
        to[x] = static_cast<Key>(sortable<Sample>(static_cast<Key>(sample_at<Sample>(from, x))) ^ turn);
      } else if constexpr (std::is_same_v<Key, KeyOf<Sample>>) {
        const std::conditional_t<sizeof(Sample) == 8, double, float> value = sample_at<Sample>(from, x);
        to[x] = value == value ? sortable<Sample>(std::bit_cast<Key>(value)) ^ turn
                               : std::numeric_limits<Key>::max();
      }
    }
  });
}

template <class Key>
[[gnu::flatten]] void write_keys(SampleType type, const Key* keys, std::byte* samples, std::size_t count,
                                 bool descending) {
  visit_type(type, [=]<class Sample>(Sample) {
    const auto turn = static_cast<Key>(descending ? -1 : 0);
    const Key* const from = keys;
    auto* const row = reinterpret_cast<Stored<Sample>*>(samples);
    for (std::size_t x = 0, end = count; x < end; ++x) {
      if constexpr (std::is_same_v<Key, KeyOf<Sample>> && std::is_integral_v<Sample>) {
        row[x] = static_cast<Stored<Sample>>(sortable<Sample>(static_cast<Key>(from[x] ^ turn)));
      } else if constexpr (std::is_same_v<Key, KeyOf<Sample>>) {
        using Real = std::conditional_t<sizeof(Sample) == 8, double, float>;
        const auto value = std::bit_cast<Real>(sortable<Sample>(static_cast<Key>(from[x] ^ turn)));
        row[x] = Sample(value == value ? value : std::numeric_limits<Real>::quiet_NaN());
      }
    }
  });
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
