#pragma once

#include <clfilter/clfilter.hpp>

namespace clfilter::apps {

struct BenchmarkCase {
  std::string name;
  Shape shape;
  /// Given a second image like the input, for the operations that take one.
  std::function<Pipeline(const DeviceImage&)> pipeline;
  std::optional<Kernel> kernel{};
  int iterations = 1;      ///< The time is divided by this.
  std::string schedule{};  ///< Forced, where the case is about one.
  std::string naive = "direct-1x1-64x4";
  /// Timed by the wall clock, between host views that start this many pixels into wider images.
  std::optional<std::size_t> inset{};
  /// The window's side, in a series of windows.
  int side = 0;
};

/// `side` is the images' width and height.
std::vector<BenchmarkCase> main_cases(std::size_t side);
/// Series in which one thing changes at a time, named SERIES:POINT.
std::vector<BenchmarkCase> sweep_cases(std::size_t side);

}  // namespace clfilter::apps
