// The floats of 16 bits.
#pragma once

#include <bit>
#include <cstdint>

namespace clfilter::detail {

/// An f16 sample, converted as cl/common/types.cl does: a double is rounded to a float first.
class Half {
 public:
  Half() = default;

  explicit Half(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    const std::uint32_t size = bits & 0x7fffffff;
    const std::uint32_t subnormal =
        std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) - 0x3f000000;
    const std::uint32_t normal = (size - (112U << 23) + 0xfff + (size >> 13 & 1)) >> 13;
    const std::uint32_t rounded = size < 0x38800000 ? subnormal : size < 0x47800000 ? normal : 0x7c00;
    bits_ = static_cast<std::uint16_t>(size > 0x7f800000 ? 0x7e00 : rounded | (bits >> 16 & 0x8000));
  }

  operator float() const {
    const std::uint32_t size = bits_ & 0x7fffU;
    const float magnitude = size < 0x400
                                ? static_cast<float>(size) * 0x1p-24F
                                : std::bit_cast<float>((size << 13) + ((size < 0x7c00 ? 112U : 224U) << 23));
    return (bits_ & 0x8000U) != 0 ? -magnitude : magnitude;
  }

 private:
  std::uint16_t bits_ = 0;
};

/// A bf16 sample, which is the upper half of a float.
class BrainFloat {
 public:
  BrainFloat() = default;

  explicit BrainFloat(float value) {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    bits_ = static_cast<std::uint16_t>(
        (bits & 0x7fffffff) > 0x7f800000 ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
  }

  operator float() const { return std::bit_cast<float>(std::uint32_t{bits_} << 16); }

 private:
  std::uint16_t bits_ = 0;
};

}  // namespace clfilter::detail
