// How each sample type is held, rounded and sorted on the host. clfilter::sample_types has their names and
// sizes, and cl/common/types.cl is the devices' half of the table.
#pragma once

#include <clfilter/image.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "values/half.hpp"

namespace clfilter::detail {

constexpr bool is_integer(SampleType type) { return sample_traits(type).is_integer; }
constexpr double full_scale(SampleType type) { return sample_traits(type).full_scale; }

constexpr double lowest_of(SampleType integer) {
  return sample_traits(integer).numpy_code[0] == 'i' ? -1 - full_scale(integer) : 0;
}
constexpr bool is_wide_integer(SampleType type) { return is_integer(type) && size_of(type) == 4; }
/// Between the types of pictures, full range maps to full range.
constexpr double gain_between(SampleType in, SampleType out) {
  const auto is_pictures = [](SampleType type) { return type == SampleType::u8 || type == SampleType::u16; };
  return is_pictures(in) && is_pictures(out) ? full_scale(out) / full_scale(in) : 1;
}

/// Of a float: the bits after its point.
constexpr int fraction_bits_of(SampleType type) {
  return type == SampleType::bf16 ? 7 : type == SampleType::f16 ? 10 : type == SampleType::f32 ? 23 : 52;
}

/// The narrowest type of arithmetic that holds every sample.
constexpr SampleType real_for(SampleType type) {
  return type == SampleType::f64 || is_wide_integer(type) ? SampleType::f64 : SampleType::f32;
}

/// Calls `body` with a zero of the type's C++ type.
template <class Body>
decltype(auto) visit_type(SampleType type, Body&& body) {
  switch (type) {
    case SampleType::u8:
      return body(std::uint8_t{});
    case SampleType::u16:
      return body(std::uint16_t{});
    case SampleType::f32:
      return body(float{});
    case SampleType::i8:
      return body(std::int8_t{});
    case SampleType::i16:
      return body(std::int16_t{});
    case SampleType::u32:
      return body(std::uint32_t{});
    case SampleType::i32:
      return body(std::int32_t{});
    case SampleType::f16:
      return body(Half{});
    case SampleType::bf16:
      return body(BrainFloat{});
    case SampleType::boolean:
      return body(bool{});
    case SampleType::f64:
      break;
  }
  return body(double{});
}

/// Likewise for the two types that arithmetic is done in.
template <class Body>
decltype(auto) visit_real(SampleType type, Body&& body) {
  if (type == SampleType::f64) return body(double{});
  return body(float{});
}

/// The narrowest integer that the host sorts such samples as.
template <class Sample>
using KeyOf = std::conditional_t<
    sizeof(Sample) == 1, std::uint8_t,
    std::conditional_t<sizeof(Sample) == 2 && std::is_integral_v<Sample>, std::uint16_t,
                       std::conditional_t<sizeof(Sample) == 8, std::int64_t, std::int32_t>>>;

/// Calls `body` with a zero of the type's key.
template <class Body>
void visit_key(SampleType type, Body&& body) {
  visit_type(type, [&]<class Sample>(Sample) { body(KeyOf<Sample>{}); });
}

/// Integers round to nearest, ties to even, and saturate; NaN becomes 0.
template <class Sample, class Real>
Sample to_sample(Real value) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr double lowest = std::numeric_limits<Sample>::lowest();
    constexpr double highest = std::numeric_limits<Sample>::max();
    return static_cast<Sample>(std::isnan(value) ? 0 : std::rint(std::clamp<double>(value, lowest, highest)));
  } else if constexpr (std::is_class_v<Sample>) {
    return Sample(static_cast<float>(value));
  } else {
    return static_cast<Sample>(value);
  }
}

}  // namespace clfilter::detail
