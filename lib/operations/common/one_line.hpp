// Long images of a single row or column. Across such a line all taps of a window see the same pixel, so the
// window shrinks to a row. And a column is filtered as the row that it is in memory.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// The row that does the same on an image of this shape, with its taps along the image's line. Nothing,
/// unless the image is a long line and there is such a row.
std::optional<Kernel> row_for_line(const Kernel& kernel, const Border& border, const Shape& image);
/// Likewise. Each pixel of the row stands for as many of the footprint's.
std::optional<Footprint> row_for_line(const Footprint& footprint, const Border& border, const Shape& image);

/// Takes a filter that was made with such a row, and turns it if the image is a column. It must
/// neither be anchored nor measure.
std::shared_ptr<const Filter> along_line(std::shared_ptr<const Filter> for_rows, const Shape& image);

}  // namespace clfilter::detail
