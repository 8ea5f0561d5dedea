// Which method runs. A job goes to the first method in its table that does not decline it.
// docs/architecture.md says what each method does.

#include "methods/tables.hpp"

#include "methods/choosing.hpp"
#include "methods/correlate/steps.hpp"
#include "methods/fft/fft.hpp"

// The method that a file of this folder defines as NAME_method().
#define METHOD(name)                    \
  [] {                                  \
    extern Method<Job> name##_method(); \
    return name##_method();             \
  }()

namespace clfilter::detail {

// The tables are never destroyed, because a static of the caller's may run a pipeline at exit.

const MethodTable<SumJob>& sum_methods() {
  using Job = SumJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(running_box),     // box/running.cpp
      METHOD(tree_box),        // box/trees.cpp
      METHOD(separable_ring),  // long_sum/separable.cpp
      METHOD(through_slices),  // fold/through_slices.cpp
      METHOD(split_sum),       // rewrites.cpp
      METHOD(spans_sum),       // chords/spans.cpp
      METHOD(chords_sum),      // chords/tiles.cpp
      METHOD(long_sum),        // long_sum/long_sum.cpp
      METHOD(compiled_sum),    // fold/compiled.cpp
      METHOD(host_sum),        // host/plain.cpp
  };
  return table;
}

const MethodTable<SumJob>& sum_with_ending_methods() {
  using Job = SumJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(compiled_sum),  // fold/compiled.cpp
      METHOD(ending_apart),  // rewrites.cpp
  };
  return table;
}

const MethodTable<PresentSumJob>& present_sum_methods() {
  using Job = PresentSumJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(skipping),  // fold/compiled.cpp
      METHOD(two_sums),  // rewrites.cpp
  };
  return table;
}

const MethodTable<AlphaSumJob>& alpha_sum_methods() {
  using Job = AlphaSumJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(premultiplying),  // fold/compiled.cpp
      METHOD(alpha_apart),     // rewrites.cpp
  };
  return table;
}

const MethodTable<StepsJob>& steps_methods() {
  using Job = StepsJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(fused_steps),         // correlate/fused_steps.cpp
      METHOD(fused_volume_steps),  // correlate/fused_volume_steps.cpp
      METHOD(single_step),         // rewrites.cpp
  };
  return table;
}

const MethodTable<ExtremeJob>& extreme_methods() {
  using Job = ExtremeJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(rectangle_ring),    // erode/rectangle.cpp
      METHOD(compiled_extreme),  // fold/compiled.cpp
      METHOD(network_extreme),   // rank/selection.cpp
      METHOD(split_extreme),     // rewrites.cpp
      METHOD(spans_extreme),     // chords/spans.cpp
      METHOD(chords_extreme),    // chords/tiles.cpp
      METHOD(host_extreme),      // host/plain.cpp
  };
  return table;
}

const MethodTable<ExtremeJob>& extreme_with_ending_methods() {
  using Job = ExtremeJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(joined_extreme),        // fold/compiled.cpp
      METHOD(extreme_ending_apart),  // rewrites.cpp
  };
  return table;
}

const MethodTable<HeightsJob>& heights_methods() {
  using Job = HeightsJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(compiled_heights),  // fold/compiled.cpp
      METHOD(host_heights),      // host/heights.cpp
  };
  return table;
}

const MethodTable<RankJob>& rank_methods() {
  using Job = RankJob;
  static const auto& table = *new MethodTable<Job>{
      METHOD(network_rank),  // rank/selection.cpp
      METHOD(histogram),     // median/histogram.cpp
      METHOD(sliding),       // median/sliding.cpp
      METHOD(host_network),  // host/network.cpp
      METHOD(host_sliding),  // host/plain.cpp
  };
  return table;
}

void emit_sum(Lowering& lowering, const SumJob& job) {
  const auto& [fold, in, out, ending, fft, placement] = job;
  if (ending != nullptr) return emit_by(sum_with_ending_methods(), lowering, job);
  if (fft != nullptr) return emit_fft(lowering, {fold, *fft, *placement}, in, out);
  if (turns_z_down(fold)) return emit_sum(lowering, {with_z_down(fold), in.with_z_down(), out.with_z_down()});
  emit_by(sum_methods(), lowering, job);
}

void emit_present_sum(Lowering& lowering, const PresentSumJob& job) {
  emit_by(present_sum_methods(), lowering, job);
}

void emit_alpha_sum(Lowering& lowering, const AlphaSumJob& job) {
  emit_by(alpha_sum_methods(), lowering, job);
}

void emit_heights(Lowering& lowering, const HeightsJob& job) { emit_by(heights_methods(), lowering, job); }

int steps_at_once(const Target& target, const Fold& fold, const Plane& in) {
  if (!fold.repeated) return 1;
  const StepsJob job{{fold, in, in}, steps_through_slices};
  const Chosen<StepsJob> chosen(target, steps_methods(), job);
  if (!chosen.program.program) return 1;
  return fold.around.window.depth > 1 ? steps_through_slices
                                      : steps_in_tile(fold, in.shape.channels, chosen.program.schedule);
}

void emit_steps(Lowering& lowering, const StepsJob& job) { emit_by(steps_methods(), lowering, job); }

void emit_extreme(Lowering& lowering, const Extreme& extreme, const Plane& in, const Plane& out,
                  const Ending* ending) {
  const Neighbourhood& around = extreme.around;
  if (extreme.footprint.is_rectangle() && around.window.depth > 1 && is_line(around.window))
    return emit_extreme(lowering, extreme.part(around.with_z_down()), in.with_z_down(), out.with_z_down());
  const Fold fold = extreme_fold(extreme.kind, around, real_for(in.shape.type), extreme.tables);
  emit_by(ending != nullptr ? extreme_with_ending_methods() : extreme_methods(), lowering,
          {extreme, in, out, fold, ending});
}

void emit_rank(Lowering& lowering, const RankJob& job) { emit_by(rank_methods(), lowering, job); }

std::vector<std::string> method_names(const Target* target) {
  std::vector<std::string> names;
  const auto add = [&](const auto& table) {
    for (const auto& method : table) {
      const bool suits = target == nullptr || !unsuited(*target, method.devices);
      if (suits && std::ranges::count(names, method.name) == 0) names.emplace_back(method.name);
    }
  };
  add(sum_methods());
  add(sum_with_ending_methods());
  add(present_sum_methods());
  add(alpha_sum_methods());
  add(steps_methods());
  add(extreme_methods());
  add(extreme_with_ending_methods());
  add(heights_methods());
  add(rank_methods());
  return names;
}

}  // namespace clfilter::detail
