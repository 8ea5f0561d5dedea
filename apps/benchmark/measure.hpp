#pragma once

#include "benchmark/cases.hpp"
#include "common/json.hpp"

namespace clfilter::apps {

struct MeasureOptions {
  /// Time each of these that can do the work, in place of the default.
  std::vector<std::string> schedules{};
  /// Also time the naive schedule, the reference, and the run from host memory to host memory.
  bool baselines = true;
  /// Where the input, the output and the weights are left as .npy files, for a peer to be checked against.
  std::filesystem::path dump{};
};

/// One result a schedule. Throws if an output is wrong.
std::vector<Json> measure(const Context& context, const BenchmarkCase& job, const MeasureOptions& options);

/// Builds the cases' programs on all cores, and checks each against the reference on a small image.
void prepare(const Context& context, const std::vector<BenchmarkCase>& cases, const MeasureOptions& options);

}  // namespace clfilter::apps
