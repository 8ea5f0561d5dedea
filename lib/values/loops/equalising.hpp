// Results of CLAHE, which are taken from between the tables of tiles.
#pragma once

#include "values/loops/vectors.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

/// As equalised(), for a vector's worth of neighbouring pixels.
template <class Real>
[[gnu::always_inline]] inline Vector<Real> equalised_lanes(const Real* values, const Real* rule,
                                                           const TileGrid& grid, const std::int32_t* tables,
                                                           const Real* scales,
                                                           const std::array<int64, 3>& first) {
  using Lanes = Vector<Real>;
  constexpr std::size_t count = lane_count<Real>;
  std::array<int, count> on_the_left{};
  std::array<int, count> on_the_right{};
  std::array<Real, count> rights{};
  const auto left = static_cast<int>(grid.first[0] + first[0]);
  for (int k = 0; k < static_cast<int>(count); ++k) {
    const Real position = position_among_tiles(left + k, scales[0]);
    const auto after = static_cast<int>(position);
    const int bin = bin_of(values[k], rule);
    // Lanes beyond the row's end may lie in tiles that are not held.
    on_the_left[k] = std::min(held_tile(&grid, 0, after - 1), grid.held[0] - 1) * grid.bins + bin;
    on_the_right[k] = std::min(held_tile(&grid, 0, after), grid.held[0] - 1) * grid.bins + bin;
    rights[k] = position - static_cast<Real>(after);
  }
  std::array<int, 2> down{};
  std::array<int, 2> deep{};
  const auto below = in_all_lanes<Lanes>(between_tiles(&grid, 1, first[1], scales[1], down.data()));
  const auto behind = in_all_lanes<Lanes>(between_tiles(&grid, 2, first[2], scales[2], deep.data()));
  const auto along_row = [&](int slice, int row) {
    const std::int32_t* entries =
        tables + static_cast<std::ptrdiff_t>(slice * grid.held[1] + row) * grid.held[0] * grid.bins;
    return blended(gather<Real>(entries, on_the_left.data()), gather<Real>(entries, on_the_right.data()),
                   load(rights.data()));
  };
  const auto in_slice = [&](int slice) {
    return blended(along_row(slice, down[0]), along_row(slice, down[1]), below);
  };
  const Lanes result =
      grid.held[2] == 1 ? in_slice(deep[0]) : blended(in_slice(deep[0]), in_slice(deep[1]), behind);
  const Lanes given = load(values);
  return given == given ? fma(result, in_all_lanes<Lanes>(scales[3]), in_all_lanes<Lanes>(scales[4])) : given;
}

template <class Real>
[[gnu::flatten]] void equalise_row(const TileGrid& given_grid, const std::int32_t* tables, const Real* scales,
                                   const Real* rule, const std::array<int64, 3>& first, Real* values,
                                   int channels, std::size_t pixels) {
  const TileGrid grid = given_grid;
  constexpr std::size_t count = lane_count<Real>;
  for (std::size_t x = 0; x < pixels; x += count, values += count * channels) {
    const std::size_t some = std::min(count, pixels - x);
    const bool is_plain = channels == 1 && some == count;
    std::array<Real, count> apart{};
    for (std::size_t k = 0; !is_plain && k < some; ++k) apart[k] = values[k * channels];
    Real* lanes = is_plain ? values : apart.data();
    store(lanes, equalised_lanes(lanes, rule, grid, tables, scales,
                                 {first[0] + static_cast<int64>(x), first[1], first[2]}));
    for (std::size_t k = 0; !is_plain && k < some; ++k) values[k * channels] = apart[k];
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
