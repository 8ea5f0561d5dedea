// Long images of a single row or column. Across such a line all taps of a window see the same pixel, or the
// border's constant, so the window shrinks to a few rows, and mostly to one. And a column is filtered as the
// row that it is in memory.
//
// The functions give a window that does the same, with its rows along the image's line. They give nothing
// unless the image is a long line.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

struct SamplesOnLine {
  bool are_finite;
  bool may_be_missing;
};

std::optional<Kernel> weights_for_line(const Kernel& kernel, const Border& border, const Shape& image,
                                       SamplesOnLine samples);
/// For a minimum or maximum.
std::optional<Footprint> extreme_for_line(const Footprint& footprint, const Border& border,
                                          const Shape& image);
/// For other ranks. Each pixel of the result stands for as many of the footprint's.
std::optional<Footprint> rank_for_line(const Footprint& footprint, const Border& border, const Shape& image);
/// The footprint itself, with all its rows.
std::optional<Footprint> footprint_for_line(const Footprint& footprint, const Border& border,
                                            const Shape& image);

/// Takes a filter that was made with such a window, and turns it if the image is a column. It must
/// neither be anchored nor measure.
std::shared_ptr<const Filter> along_line(std::shared_ptr<const Filter> for_rows, const Shape& image);

}  // namespace clfilter::detail
