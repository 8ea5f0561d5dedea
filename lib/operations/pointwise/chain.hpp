// Runs formulas, by a launch of their own or as the end of another (cl/pointwise/chain.cl).
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// Formulas with the image that they read, if they read one.
struct Chain {
  /// The constants of cl/pointwise/chain.cl, but for CHANNELS.
  Constants constants() const;
  /// Adds the second image and the FormulaNumbers. `stand_in` is passed where there is no such image.
  void add_arguments(Arguments& arguments, const Plane& stand_in) const;
  /// What a program needs before it can call apply_formulas().
  static constexpr std::array files{"common/functions.cl", "pointwise/formulas.cl", "pointwise/chain.cl"};
  bool suits(const Schedule& schedule) const { return !second || schedule.suits({*second}); }

  Formulas formulas{};
  std::optional<Plane> second{};
};

/// Of a filter whose formulas read the call's second input.
inline Chain chain_for(const FilterCall& call, Formulas formulas) {
  return {std::move(formulas), call.inputs.size() > 1 ? std::optional(call.inputs[1]) : std::nullopt};
}

inline Formulas concatenated(Formulas first, const Formulas& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

void run_chain(Session& session, SampleType real, const Chain& chain, const Plane& in, const Plane& out);

/// `name` is for reports. Null if the formulas are too many for one launch.
std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Formulas& formulas);

}  // namespace clfilter::detail
