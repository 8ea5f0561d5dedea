// Lee's and Kuan's filters from sums of boxes, whose cost does not follow the window's area.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// `speckle` and `factor` are the numbers of lee_or_kuan() in cl/edges/speckle.cl.
struct SpeckleFilter {
  const char* name;
  Footprint window;
  Border border;
  double speckle, factor;
};

/// Whether sums are faster, and as accurate. The image must have no hidden pixels.
bool suits_box_sums(const SpeckleFilter& filter);
void add_by_box_sums(GraphBuilder& builder, const SpeckleFilter& filter);

/// Whether sums of boxes can stand for a function of each window, and are expected to be faster.
inline bool is_wide_centred_box(const Footprint& window) {
  constexpr std::int64_t most_pixels_for_function = 100;
  return window.is_rectangle() && window.anchor() == Footprint(window.size()).anchor() &&
         window.count() > most_pixels_for_function;
}

}  // namespace clfilter::detail
