// How filters have their primitives computed. tables.cpp says which method does that.
#pragma once

#include "methods/jobs.hpp"

namespace clfilter::detail {

void emit_sum(Lowering& lowering, const SumJob& job);
void emit_present_sum(Lowering& lowering, const PresentSumJob& job);
void emit_alpha_sum(Lowering& lowering, const AlphaSumJob& job);
void emit_extreme(Lowering& lowering, const Extreme& extreme, const Plane& in, const Plane& out,
                  const Ending* ending = nullptr);
void emit_heights(Lowering& lowering, const HeightsJob& job);
void emit_rank(Lowering& lowering, const RankJob& job);

/// The most steps of a stencil that one job may have. It is at least 1.
int steps_at_once(const Target& target, const Fold& fold, const Plane& in);
void emit_steps(Lowering& lowering, const StepsJob& job);

/// The scratch memory that a rank among many pixels needs, however small its planes are.
std::size_t least_scratch_bytes(const Rank& rank);

/// Of the methods that are written for a device, or with null of all methods. Each comes once.
std::vector<std::string> method_names(const Target* target);

}  // namespace clfilter::detail
