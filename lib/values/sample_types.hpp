// How each sample type is held, rounded and sorted on the host. clfilter::sample_types has their names and
// sizes, and cl/common/types.cl is the devices' half of the table.
#pragma once

#include <clfilter/image.hpp>

#include <cmath>
#include <cstdint>
#include <limits>

namespace clfilter::detail {

constexpr bool is_integer(SampleType type) { return sample_traits(type).is_integer; }
constexpr double full_scale(SampleType type) { return sample_traits(type).full_scale; }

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

/// Integers round to nearest, ties to even, and saturate; NaN becomes 0.
template <class Sample, class Real>
Sample to_sample(Real value) {
  if constexpr (std::is_integral_v<Sample>) {
    constexpr Real top = std::numeric_limits<Sample>::max();
    return static_cast<Sample>(std::rint(value > 0 ? (value < top ? value : top) : Real{0}));
  } else {
    return static_cast<Sample>(value);
  }
}

}  // namespace clfilter::detail
