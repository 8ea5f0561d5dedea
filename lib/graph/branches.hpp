// Which step's result each step reads, in a chain that branches.
#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

/// Results go by number here: 0 is the pipeline's input, and k + 1 comes from step k.
struct Branches {
  explicit Branches(const Steps& steps);

  struct Reads {
    std::size_t first = 0;  ///< The result that the step goes on from.
    std::map<std::string, std::size_t, std::less<>> named{};
  };

  std::vector<Reads> reads;  ///< For each step.
  /// For each result, how often the output and the tables depend on it. A step whose result has no use is
  /// left out of the plan.
  std::vector<int> uses;
  std::vector<bool> leads_to_output;
  std::size_t output = 0;
};

/// Throws if `next` refers to a name that no step has given, or gives the input's or an earlier table's.
void require_known_names(const Steps& steps, const Step& next);

/// The Effect::type of the step that the result has its scale from, if that is not the input's.
std::optional<SampleType> own_type_of_result(const Steps& steps, SampleType input);

}  // namespace clfilter::detail
