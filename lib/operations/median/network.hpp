#pragma once

#include <clfilter/kernel.hpp>

#include <vector>

namespace clfilter::detail {

/// A fixed series of exchanges that brings the median of a window to one place.
struct MedianNetwork {
  /// For a window of up to 64 pixels, whose places are numbered row by row.
  explicit MedianNetwork(Window window);
  /// The same, made only once: it takes milliseconds, and there are fewer than 300 such windows.
  static std::shared_ptr<const MedianNetwork> kept_for(Window window);

  /// Two places an exchange, which leaves the smaller value in the first.
  std::vector<int> exchanges;
  int result;
};

}  // namespace clfilter::detail
