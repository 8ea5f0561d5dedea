// The methods of the reference device whose code stands beside their primitive.

#include "methods/jobs.hpp"

namespace clfilter::detail {
namespace {

Reason host_cannot_sum(const Target&, const SumJob& job) {
  if (job.fold.splits_along_z() || job.fold.always_split()) return {"the sum needs a pass along each axis"};
  return {};
}

void emit_host_sum(Lowering& lowering, const SumJob& job, const ScheduledProgram&) {
  lowering.on_host("sum",
                   [&](Host& host) { fold_on_host(&host, job.fold, host_view(job.in), host_view(job.out)); });
}

void emit_host_extreme(Lowering& lowering, const ExtremeJob& job, const ScheduledProgram&) {
  lowering.on_host("extreme", [&](Host& host) {
    extreme_on_host(host, job.extreme, host_view(job.in), host_view(job.out));
  });
}

void emit_host_rank(Lowering& lowering, const RankJob& job, const ScheduledProgram&) {
  lowering.on_host("rank",
                   [&](Host& host) { rank_on_host(host, job.rank, host_view(job.in), host_view(job.out)); });
}

}  // namespace

Method<SumJob> host_sum_method() {
  return {.name = "host", .devices = Devices::host, .cannot = host_cannot_sum, .emit = emit_host_sum};
}

Method<ExtremeJob> host_extreme_method() {
  return {.name = "host-chords", .devices = Devices::host, .emit = emit_host_extreme};
}

Method<RankJob> host_sliding_method() {
  return {.name = "host-sliding", .devices = Devices::host, .emit = emit_host_rank};
}

}  // namespace clfilter::detail
