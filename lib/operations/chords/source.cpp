#include "operations/chords/source.hpp"

namespace clfilter::detail {

SampleType real_of(const Session& session, const ChordFold& fold, SampleType in) {
  return fold.kind == Fold::Kind::sum ? fold.real : session.carrier_of(in);
}

int cell_size(const ChordFold& fold, SampleType in, SampleType real, bool uses_vectors) {
  return uses_vectors && fold.kind != Fold::Kind::sum ? vector_key_size(in) : static_cast<int>(size_of(real));
}

ProgramSource chord_source(const char* entry, const ChordFold& fold, SampleType real, const Plane& in,
                           const Plane& out) {
  const bool is_sum = fold.kind == Fold::Kind::sum;
  Constants constants = sample_constants(in, out);
  constants.set("IS_SUM", is_sum).set("DESCENDING", fold.kind == Fold::Kind::maximum);
  constants.set("TOTAL_TYPE", fold.integer_total.value_or(real));
  return {entry,
          {"common/border.cl", "common/patch.cl", is_sum ? "common/totals.cl" : "common/keys.cl",
           "common/cells.cl", "chords/chords.cl"},
          std::move(constants)};
}

}  // namespace clfilter::detail
