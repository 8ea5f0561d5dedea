// A stretch of a plan that runs on a band without the help of other bands.
#pragma once

#include "operations/pass.hpp"

namespace clfilter::detail {

/// Some of the rounds of a stage.
struct Move {
  std::size_t stage;
  std::int64_t first;
  std::int64_t rounds;
  SampleType out;
};

struct Segment {
  /// All of a plan, for an image that is not cut.
  static Segment whole(const Plan& plan);
  /// A plan in as few segments as look no more than `most_x` and `most_y` pixels around, if a round allows
  /// it. They are made one by one, because a plan may have a million rounds.
  static Segment next(const Plan& plan, const Segment* previous, std::size_t most_x, std::size_t most_y);

  bool ends(const Plan& plan) const;

  Shape in;
  Shape out = in;
  std::vector<Move> moves{};
  Reach reach{};                ///< Of all its rounds together.
  std::size_t pixel_bytes = 0;  ///< The most device memory that a pixel takes at a time.
  bool has_scratch = false;     ///< Whether it needs memory beside its input and output.
  bool stateful = false;
};

}  // namespace clfilter::detail
