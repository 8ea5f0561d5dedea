#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

class Conversion final : public Filter {
 public:
  Conversion(SampleType real, double gain) : Filter({.name = "convert"}), real_(real), gain_(gain) {}

  void run(const FilterCall& call) const override {
    convert(call.session, real_, call.in(), call.out, gain_);
  }

 private:
  SampleType real_;
  double gain_;
};

}  // namespace

ScheduledProgram choose_pointwise(Session& session, std::string work, SampleType real, ProgramSource source,
                                  std::span<const Plane> inputs, const Plane& out) {
  source.constants.set("IN_TYPE", inputs[0].shape.type).set("OUT_TYPE", out.shape.type);
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    const auto suits = [&](const Plane& plane) { return schedule.suits({plane}); };
    if (schedule.rows != 1 || schedule.method > Method::walk || !suits(out) ||
        !std::ranges::all_of(inputs, suits))
      return {};
    return ScheduledSource{schedule, source};
  };
  return session.choose(
      {std::move(work), real, {vector_by_vector}, {}, {quad_by_quad, sample_by_sample}, source_for});
}

void launch_pointwise(Session& session, std::string work, SampleType real, ProgramSource source,
                      std::span<const Plane> inputs, const Plane& out,
                      std::initializer_list<double> numbers) {
  const ScheduledProgram program =
      choose_pointwise(session, std::move(work), real, std::move(source), inputs, out);
  Arguments arguments(real);
  for (const Plane& in : inputs) arguments.plane(in);
  arguments.plane(out);
  for (const double number : numbers) arguments.real(number);
  session.launch(program, Grid::over(out, program.schedule, 1), std::move(arguments));
}

void convert(Session& session, SampleType real, const Plane& in, const Plane& out, double gain) {
  if (session.on_reference())
    return map_on_reference(session, real, {&in, 1}, out,
                            [&]<class Real>(Real x, Real) { return static_cast<Real>(gain) * x; });
  launch_pointwise(session, "", real, {"convert", {"common/convert.cl"}, {}}, {&in, 1}, out, {gain});
}

std::shared_ptr<const Filter> make_conversion(SampleType real, double gain) {
  return std::make_shared<Conversion>(real, gain);
}

}  // namespace clfilter::detail
