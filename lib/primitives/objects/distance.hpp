// The nearest site to each pixel, exactly. It is found along X, then Y and then Z, in costs that are integers
// (cl/distance/envelope.cl).
#pragma once

#include "primitives/objects/channel.hpp"

namespace clfilter::detail {

struct DistanceSearch {
  enum class Metric { euclidean, taxicab, chessboard };
  enum class Wanted {
    distances,       ///< To the nearest 0. They are infinite in a frame that has none.
    nearest_pixels,  ///< The number of that 0 in its frame, or -1.
    nearest_labels,  ///< The nearest label, or 0.
  };

  /// `sizes` are those of a pixel, and 0 along an axis that is not searched. Sites beyond `reach` do not
  /// count.
  DistanceSearch(Wanted what, Metric how, const Shape& whole, const PerAxis<double>& sizes,
                 double reach = INFINITY);

  device_code::LineCosts along(std::size_t axis) const {
    return {weights[axis], limit, static_cast<int>(metric), has_names() ? 1 : 0};
  }
  bool has_names() const { return wanted != Wanted::distances; }
  /// The most steps along an axis that stay within the limit.
  std::size_t steps_along(std::size_t axis) const;

  Wanted wanted;
  Metric metric;
  PerAxis<std::int64_t> weights{};
  std::int64_t limit = 0;
  double unit = 1;            ///< The distance that has the cost 1.
  std::size_t cost_size = 4;  ///< In bytes.
  std::uint64_t highest_label = INT32_MAX;
};

/// Distances are f32 or f64, and the others integers of 32 bits.
void search_on_host(Host& host, const DistanceSearch& search, const HostChannel& in, const HostChannel& out);

}  // namespace clfilter::detail
