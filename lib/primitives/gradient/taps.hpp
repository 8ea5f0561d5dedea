// Work on a list of taps around each pixel, as the gradients of windows need it. Sums start at 0, follow the
// list's order, and round every product and every addition.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

using Offset = std::array<std::int32_t, filtered_axes>;

struct TapWork {
  /// As cl/gradient/taps.cl numbers them.
  enum class Kind {
    find_greatest,  ///< The number of the first tap with the greatest sample, or -1.
    find_least,     ///< Likewise.
    find_equal,     ///< The number of the first tap whose sample equals the second image's pixel, or -1.
    add_found,      ///< The sum of the second image at each tap where the first holds that tap's number.
    weigh,          ///< The sum of the samples under the weights that the second image holds.
  };

  Kind kind;
  std::vector<Offset> taps;  ///< From a result's pixel to the first image's.
  Border border;
  /// For `weigh`: a tap's weight is at `origin + direction * tap`.
  Offset origin{};
  int direction = 1;
  TableOwner tables = new_table_owner();
};

/// The inputs hold whole frames, and `out` starts at the pixel `first` of the result.
struct TapJob {
  const TapWork& work;
  SampleType real;
  const Plane& in;
  const Plane& second;
  const Plane& out;
  std::array<Index, filtered_axes> first;
};

void taps_on_host(Host& host, const TapJob& job);

/// The first step towards the gradient of a sum's weights. For each tap of a window, each column of samples
/// of `gradient` and each run of its rows, it adds up the products with the samples under that tap. Rows
/// count on through slices and frames.
///
/// The total for the tap (i, j, k) is at x = i * samples of a row + column, y = run * height + j and z = k.
struct ProductsJob {
  Window window;
  Offset anchor;
  Border border;
  std::size_t rows_each;
  SampleType real;
  const Plane& in;
  const Plane& gradient;
  const Plane& out;
};

void products_on_host(Host& host, const ProductsJob& job);

}  // namespace clfilter::detail
