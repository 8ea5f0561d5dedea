// Non-local means, with the arithmetic of cl/edges/patches.cl. It takes one offset for a whole tile at a
// time.
#pragma once

#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

#include "values/enter_device_code.hpp"

#include "edges/patch_weights.cl"

#include "values/leave_device_code.hpp"

template <class Real>
class PatchComparison {
 public:
  [[gnu::always_inline]] explicit PatchComparison(const PatchTile<Real>& tile)
      : tile_(tile),
        pitch_(tile.cell_pitch()),
        lines_(tile.height + tile.patch[1] - 1),
        weights_(tile.cells + tile.colours.size() * tile.height * pitch_),
        squares_(weights_ + tile.height * pitch_),
        pairs_(squares_ + lines_ * pitch_),
        single_(pairs_ + lines_ * pitch_) {}

  [[gnu::always_inline]] void run() {
    for (Real* cell = tile_.cells; cell < squares_; ++cell) *cell = 0;
    const auto offset_of = [&](int x, int y, int z) { return z * tile_.slice_step + y * tile_.row_step + x; };
    const auto [width, height, depth] = tile_.search;
    const std::ptrdiff_t own = offset_of(width / 2, height / 2, depth / 2);
    const std::ptrdiff_t to_middle = offset_of(tile_.patch[0] / 2, tile_.patch[1] / 2, tile_.patch[2] / 2);
    for (int k = 0; k < width * height * depth; ++k) {
      const std::ptrdiff_t other = offset_of(k % width, k / width % height, k / width / height);
      for (std::size_t line = 0; line < lines_; ++line) compare_rows(own, other, line);
      for (std::size_t y = 0; y < tile_.height; ++y) take_pixels(other + to_middle + y * tile_.row_step, y);
    }
    for (std::size_t row = 0; row < tile_.colours.size() * tile_.height; ++row) {
      const std::size_t y = row % tile_.height;
      const Real* centres = tile_.colours[row / tile_.height] + own + to_middle + y * tile_.row_step;
      for (std::size_t x = 0; x < tile_.pitch; x += step) {
        Real* sum = tile_.cells + row * pitch_ + x;
        store(sum,
              mean_of_patches(load(sum), load(weights_ + y * pitch_ + x), load(centres + x), tile_.fills));
      }
    }
  }

 private:
  using lanes = Vector<Real>;
  static constexpr std::size_t step = lane_count<Real>;

  /// Adds each cell's next `patch` cells, in their order, to its total or to 0.
  [[gnu::always_inline]] void add_along_row(const Real* cells, Real* totals, bool afresh) const {
    for (std::size_t x = 0; x < tile_.pitch; x += step) {
      lanes total = afresh ? lanes{} : load(totals + x);
      for (int i = 0; i < tile_.patch[0]; ++i) total += load(cells + x + i);
      store(totals + x, total);
    }
  }

  [[gnu::always_inline]] void compare_rows(std::ptrdiff_t own, std::ptrdiff_t other, std::size_t line) {
    for (int z = 0; z < tile_.patch[2]; ++z) {
      for (std::size_t x = 0; x < tile_.pitch + tile_.patch[0] - 1; x += step) {
        const std::ptrdiff_t at = z * tile_.slice_step + line * tile_.row_step + x;
        lanes square{};
        lanes count{};
        for (const Real* colour : tile_.colours) {
          const lanes difference = load(colour + own + at) - load(colour + other + at);
          const lanes more = fma(difference, difference, square);
          square = tile_.has_gaps ? (difference == difference ? more : square) : more;
          if (tile_.has_gaps) count += difference == difference ? in_all_lanes<lanes>(1) : lanes{};
        }
        store(single_ + x, square);
        store(single_ + pitch_ + x, count);
      }
      add_along_row(single_, squares_ + line * pitch_, z == 0);
      if (tile_.has_gaps) add_along_row(single_ + pitch_, pairs_ + line * pitch_, z == 0);
    }
  }

  [[gnu::always_inline]] void take_pixels(std::ptrdiff_t first, std::size_t y) {
    for (std::size_t x = 0; x < tile_.pitch; x += step) {
      const std::size_t at = y * pitch_ + x;
      lanes total{};
      lanes count{};
      for (int j = 0; j < tile_.patch[1]; ++j) total += load(squares_ + at + j * pitch_);
      for (int j = 0; tile_.has_gaps && j < tile_.patch[1]; ++j) count += load(pairs_ + at + j * pitch_);
      lanes weight = weight_of_patch(total, count, in_all_lanes<lanes>(tile_.gain), tile_.has_gaps);
      for (std::size_t k = 0; tile_.has_gaps && k < tile_.colours.size(); ++k) {
        const lanes value = load(tile_.colours[k] + first + x);
        weight = value == value ? weight : lanes{};
      }
      Real* sum = tile_.cells + at;
      for (const Real* colour : tile_.colours) {
        store(sum, weight > lanes{} ? fma(weight, load(colour + first + x), load(sum)) : load(sum));
        sum += tile_.height * pitch_;
      }
      store(weights_ + at, load(weights_ + at) + weight);
    }
  }

  PatchTile<Real> tile_;
  std::size_t pitch_, lines_;
  // After the sums of the colours: the sums of the weights, those along each row of a patch, and two rows of
  // single squares and pairs.
  Real *weights_, *squares_, *pairs_, *single_;
};

template <class Real>
[[gnu::flatten]] void compare_patches(const PatchTile<Real>& tile) {
  PatchComparison<Real>(tile).run();
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
