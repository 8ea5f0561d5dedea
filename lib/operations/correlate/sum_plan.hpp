#pragma once

#include "methods/tables.hpp"

namespace clfilter::detail {

/// Weights that are not 0. The choice is the same on every device: on a CPU an FFT is faster than the direct
/// sum from about 200 on, and on a GPU from about 400.
constexpr std::size_t fewest_taps_for_fft = 360;

/// What the plan has decided about a sum.
struct SumPlan {
  /// For a filter that takes `scratch` planes beside those of the sum itself.
  Filter::Properties properties(const char* name, std::size_t scratch) const;
  /// The region to give Filter::needs() in place of `region`.
  Region widened(const Region& region) const { return fft ? fft->whole_blocks(region) : region; }
  /// The job of a call. `variant` is `fold`, perhaps with another offset. It warns if the job will be slow.
  SumJob job(const FilterCall& call, const Fold& variant, const Ending& ending) const;

  Fold fold;
  std::optional<FftTiling> fft;  ///< If that is its method.
  Message when_slow;             ///< The warning for a direct run that takes long, if there is one.
  Anchor anchor;                 ///< The kernel's, which the fold does not keep under `valid`.
};

/// Fills in `fft`, or else `when_slow`.
void choose_method(SumPlan& plan, SumMethod method, const Kernel& kernel, const Shape& in, SampleType out,
                   bool is_premultiplied);

}  // namespace clfilter::detail
