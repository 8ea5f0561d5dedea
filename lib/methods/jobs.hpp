// A job is a primitive with its planes. Under the border `keep`, only fused steps see to the rim.
#pragma once

#include "methods/method.hpp"
#include "primitives/alpha.hpp"
#include "primitives/expression.hpp"
#include "primitives/extreme.hpp"
#include "primitives/fft/tiling.hpp"
#include "primitives/rank.hpp"

namespace clfilter::detail {

struct SumJob {
  const Fold& fold;
  const Plane& in;
  const Plane& out;
  /// An expression on its result, if there is one. That may take a plane of `real` more.
  const Ending* ending = nullptr;
  /// If the plan has chosen the arithmetic of an FFT: its blocks, and where the planes lie among them.
  const FftTiling* fft = nullptr;
  const Placement* placement = nullptr;
};

/// A sum without an offset, whose weights are rescaled over the samples that are there.
struct PresentSumJob {
  SumJob sum;
  Anchor centre;  ///< Of the window, whatever the border.
  double marker;  ///< The value of a missing sample, beside NaN.
  double whole;   ///< The sum of a window of ones.
  bool fills;     ///< A missing centre gets a value.
};

/// A sum between the two halves of the work on alpha.
struct AlphaSumJob {
  SumJob sum;
  AlphaWork before, after;
  int channels;          ///< Of the whole image.
  const Plane& centres;  ///< The part of the input that lies under the output.
  /// Emits the sum alone, from one plane to another. It may be one around missing samples.
  std::function<void(const Plane&, const Plane&)> emit_sum;
};

/// The minimum or the maximum of the samples plus the fold's weights.
struct HeightsJob {
  const Fold& fold;
  const Plane& in;
  const Plane& out;
};

/// A sum that is applied so many times. For more than one, `out` is aligned and like `in`.
struct StepsJob {
  SumJob sum;
  int steps;
};

/// `out` has the type of `in`, here and in a RankJob.
struct ExtremeJob {
  const Extreme& extreme;
  const Plane& in;
  const Plane& out;
  Fold fold;                       ///< The same, if it is under a flat rectangle.
  const Ending* ending = nullptr;  ///< Only on reals, and under a flat rectangle.
};

struct RankJob {
  const Rank& rank;
  const Plane& in;
  const Plane& out;
};

/// For explanations, as in "a separable sum of 7x7 on 600 x 400 x 3 u8".
std::string describe(const SumJob& job);
std::string describe(const PresentSumJob& job);
std::string describe(const AlphaSumJob& job);
std::string describe(const StepsJob& job);
std::string describe(const ExtremeJob& job);
std::string describe(const HeightsJob& job);
std::string describe(const RankJob& job);

}  // namespace clfilter::detail
