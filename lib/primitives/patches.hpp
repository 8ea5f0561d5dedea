// Non-local means. cl/edges/patches.cl has the arithmetic.
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

struct PatchMeans {
  /// All that a result depends on.
  Window window() const {
    return {search.width + patch.width - 1, search.height + patch.height - 1, search.depth + patch.depth - 1};
  }
  Anchor centre() const {
    return {search.width / 2 + patch.width / 2, search.height / 2 + patch.height / 2,
            search.depth / 2 + patch.depth / 2};
  }
  Neighbourhood around() const { return Neighbourhood::of(window(), centre(), border); }
  /// Multiply-adds for a sample, or their like.
  double work() const {
    return static_cast<double>(area_of(search)) * (32 + 4.0 * patch.width * patch.depth);
  }

  Window patch, search;
  Border border;
  SampleType real;
  double gain;  ///< A weight is 2 to the power of minus this times the distance of two patches.
  int channels, colours;
  bool has_gaps, fills;
};

/// Each channel is a frame of the two planes.
void patch_means_on_host(Host& host, const PatchMeans& means, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
