// Formulas that are applied to each sample in turn. cl/pointwise/formulas.cl defines their arithmetic.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// Formulas with the image that they read, if they read one.
struct Chain {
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

void chain_on_host(Progress& progress, SampleType real, const Chain& chain, ConstView in, View out);

}  // namespace clfilter::detail
