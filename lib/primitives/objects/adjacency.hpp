#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "values/samples.hpp"

namespace clfilter::detail {

/// Which of the 26 pixels around one are connected to it. With each, the opposite one is too.
struct Adjacency {
  struct Offset {
    int x, y, z;
  };
  static constexpr int count = 27;
  static constexpr Offset offset_of(int number) {
    return {number % 3 - 1, number / 3 % 3 - 1, number / 9 - 1};
  }

  /// Those that differ along at most `connectivity` axes, of the first so many.
  static Adjacency within(int connectivity, int axes) {
    Adjacency all;
    for (int number = 0; number < count; ++number) {
      const auto [x, y, z] = offset_of(number);
      const int differences = std::abs(x) + std::abs(y) + std::abs(z);
      if (differences > 0 && differences <= connectivity && (y == 0 || axes > 1) && (z == 0 || axes > 2))
        all.bits |= 1U << number;
    }
    return all;
  }

  bool has(int x, int y, int z) const { return (bits >> (13 + x + 3 * y + 9 * z) & 1) != 0; }
  /// Whether one lies further along an axis.
  bool crosses(std::size_t axis) const {
    return (bits & std::array{0x1249249U, 0x1c0e07U, 0x1ffU}.at(axis)) != 0;
  }
  /// Without those in other slices.
  Adjacency flattened() const { return {bits & 0x3fe00U}; }

  std::uint32_t bits = 0;  ///< By their numbers.
};

}  // namespace clfilter::detail
