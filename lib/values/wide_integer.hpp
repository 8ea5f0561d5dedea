#pragma once

#include <bit>
#include <cstdint>

namespace clfilter::detail {

/// An unsigned integer of 128 bits that wraps around. Not every compiler has one.
struct WideInteger {
  constexpr WideInteger(std::uint64_t low_half = 0, std::uint64_t high_half = 0)
      : low(low_half), high(high_half) {}

  bool operator==(const WideInteger&) const = default;

  friend WideInteger operator+(WideInteger a, WideInteger b) {
    const std::uint64_t sum = a.low + b.low;
    return {sum, a.high + b.high + (sum < a.low ? 1 : 0)};
  }

  friend WideInteger operator-(WideInteger a, WideInteger b) {
    return {a.low - b.low, a.high - b.high - (a.low < b.low ? 1 : 0)};
  }

  friend WideInteger operator*(WideInteger a, WideInteger b) {
    const auto bottom = [](WideInteger n) { return n.low & UINT32_MAX; };
    const auto top = [](WideInteger n) { return n.low >> 32; };
    const auto times_2_to_32 = [](std::uint64_t n) { return WideInteger(n << 32, n >> 32); };
    return WideInteger(bottom(a) * bottom(b), top(a) * top(b) + a.low * b.high + a.high * b.low) +
           times_2_to_32(bottom(a) * top(b)) + times_2_to_32(top(a) * bottom(b));
  }

  /// The place of the highest bit that is set, counted from 1.
  int bit_width() const { return high != 0 ? 128 - std::countl_zero(high) : 64 - std::countl_zero(low); }

  /// The highest 64 bits from that one down, of a number above 0.
  std::uint64_t leading_word() const {
    const int shift = 128 - bit_width();
    return shift >= 64 ? low << (shift - 64) : shift == 0 ? high : high << shift | low >> (64 - shift);
  }

  std::uint64_t low;
  std::uint64_t high;
};

}  // namespace clfilter::detail
