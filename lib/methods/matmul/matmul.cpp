#include "methods/matmul/matmul.hpp"

#include "methods/profile.hpp"
#include "primitives/matmul.hpp"

namespace clfilter::detail {
namespace {

std::optional<ScheduledSource> matmul_source(const Target& target, Schedule schedule, SampleType real) {
  if (schedule.pattern == Pattern::tile) {
    const std::size_t depth = real == SampleType::f64 ? 8 : 16;
    const std::size_t quads = 4 * schedule.group();
    if (schedule.cols % 4 != 0 || schedule.rows % 4 != 0 || schedule.group_rows() * depth % quads != 0 ||
        schedule.group_length() * depth % quads != 0 ||
        (schedule.group_rows() + 4 + schedule.group_length()) * depth * size_of(real) >
            target.local_memory()) {
      return {};
    }
    return ScheduledSource{
        schedule, {"matmul", {"common/quads.cl", "matmul/tile.cl"}, Constants().set("DEPTH", depth)}};
  }
  if (schedule.cols != 1 || schedule.rows > 8 || schedule.pattern == Pattern::strip) return {};
  // The sums take half of the registers: there are 32 of 64 bytes, or 16 of 32.
  if (schedule.lanes > 1)
    schedule.sweep = std::clamp(static_cast<int>(target.traits().vector_bytes / 4) / schedule.rows, 1, 4);
  return ScheduledSource{schedule, {"matmul", {"matmul/walk.cl"}, {}}};
}

}  // namespace

void emit_matmul(Lowering& lowering, const Plane& a, const Plane& b, const Plane& out) {
  const SampleType real = out.shape.type;
  if (lowering.is_host())
    return lowering.on_host(
        "matmul", [&](Host& host) { matmul_on_host(host, host_view(a), host_view(b), host_view(out)); });
  const auto source_for = [&](const Schedule& schedule) {
    return schedule.suits({a, b, out}) ? matmul_source(lowering, schedule, real) : std::nullopt;
  };
  const ScheduledProgram program = lowering.program_for(
      {cat("matmul-", to_string(real)), real, default_schedules(lowering, &Profile::matmul), source_for});
  lowering.require_loop_rounds(static_cast<double>(b.shape.height) + 256);
  lowering.launch(program, Grid::over(out, program.schedule, static_cast<double>(b.shape.height)),
                  Arguments(real).plane(a).plane(b).plane(out));
}

}  // namespace clfilter::detail
