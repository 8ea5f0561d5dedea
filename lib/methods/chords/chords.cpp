#include "methods/chords/chords.hpp"

namespace clfilter::detail {

ChordFold::ChordFold(const SumJob& job)
    : fold(job.fold),
      kind(fold.kind),
      footprint(fold.around.window),
      around(fold.around),
      in(job.in),
      out(job.out) {}

ChordFold::ChordFold(const ExtremeJob& job)
    : fold(job.fold),
      kind(fold.kind),
      footprint(job.extreme.footprint),
      around(fold.around),
      in(job.in),
      out(job.out) {}

SampleType ChordFold::real_on(const Target& target) const {
  return kind == Fold::Kind::sum ? fold.real : target.carrier_of(in.shape.type);
}

int ChordFold::cell_size(const Target& target, bool uses_vectors) const {
  return uses_vectors && kind != Fold::Kind::sum ? vector_key_size(in.shape.type)
                                                 : static_cast<int>(size_of(real_on(target)));
}

ProgramSource ChordFold::source(const Target& target, const char* entry) const {
  const bool is_sum = kind == Fold::Kind::sum;
  Constants constants = sample_constants(in, out);
  constants.set("IS_SUM", is_sum);
  constants.set("TOTAL_TYPE", fold.integer_total.value_or(real_on(target)));
  return {entry,
          {"common/border.cl", "common/patch.cl", is_sum ? "common/totals.cl" : "common/keys.cl",
           "common/cells.cl", "chords/chords.cl"},
          std::move(constants)};
}

Arguments& ChordFold::add_numbers(Arguments& arguments) const {
  // So a minimum and a maximum share their program.
  if (kind == Fold::Kind::maximum) return arguments.real(-1).real(-1).real(0);
  return arguments.real(fold.weights.empty() ? 1 : fold.weights[0]).real(fold.scale).real(fold.offset);
}

Reason is_no_tree_sum(const SumJob& job) {
  if (job.fold.is_tree_sum()) return {};
  return {"the weights are not a line of # or more equal ones", Fold::fewest_taps_for_trees};
}

}  // namespace clfilter::detail
