#pragma once

#include <clfilter/footprint.hpp>

#include <vector>

namespace clfilter::detail {

/// A fixed series of exchanges that brings the median of a window, or another rank, to one place.
struct MedianNetwork {
  /// For a window of up to 64 pixels, whose places are numbered row by row.
  explicit MedianNetwork(Window window);
  /// For up to 64 pixels of a window of up to 256. It sorts them all, and leaves the compiler to drop what it
  /// can.
  MedianNetwork(const Footprint& footprint, std::int64_t rank);
  /// The first kind, made only once: it takes milliseconds, and there are fewer than 300 such windows.
  static std::shared_ptr<const MedianNetwork> kept_for(Window window);

  /// Two places an exchange, which leaves the smaller value in the first.
  std::vector<int> exchanges;
  int result;
};

}  // namespace clfilter::detail
