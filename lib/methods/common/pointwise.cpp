#include "methods/common/pointwise.hpp"

#include "methods/profile.hpp"
#include "primitives/samplewise.hpp"

namespace clfilter::detail {

ScheduledProgram pointwise_program(const Target& target, SampleType real, ProgramSource source,
                                   std::span<const Plane> inputs, const Plane& out) {
  source.constants.set("IN_TYPE", inputs[0].shape.type).set("OUT_TYPE", out.shape.type);
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    const auto suits = [&](const Plane& plane) { return schedule.suits({plane}); };
    if (!suits(out) || !std::ranges::all_of(inputs, suits)) return {};
    return ScheduledSource{schedule, source};
  };
  return target.program_for({"", real, default_schedules(target, &Profile::pointwise), source_for});
}

void launch_pointwise(Lowering& lowering, SampleType real, ProgramSource source, const Plane& in,
                      const Plane& out, std::initializer_list<double> numbers) {
  const ScheduledProgram program = pointwise_program(lowering, real, std::move(source), {&in, 1}, out);
  Arguments arguments = Arguments(real).plane(in).plane(out);
  for (const double number : numbers) arguments.real(number);
  lowering.launch(program, Grid::over(out, program.schedule, 1), std::move(arguments));
}

ScheduledProgram scalar_program(const Target& target, SampleType real, const ProgramSource& source) {
  return pixel_program(target, real, source, &Profile::unaligned, {});
}

ScheduledProgram pixel_program(const Target& target, SampleType real, const ProgramSource& source,
                               ScheduleRules Profile::*rules, const Shape& out) {
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    return ScheduledSource{is_long_row(out) ? schedule.flattened() : schedule, source};
  };
  return target.program_for({"", real, default_schedules(target, rules), source_for});
}

void convert(Lowering& lowering, SampleType real, const Plane& in, const Plane& out, double gain) {
  if (!lowering.is_host())
    return launch_pointwise(lowering, real, {"convert", {"common/convert.cl"}, {}}, in, out, {gain});
  lowering.on_host("conversion", [&](Host& host) {
    map_on_host(host, real, {&in, 1}, out, [&]<class Real>(Real* values, const Real*, std::size_t count) {
      if (gain != 1) real_loops<Real>().scale(values, static_cast<Real>(gain), -Real{0}, count);
    });
  });
}

}  // namespace clfilter::detail
