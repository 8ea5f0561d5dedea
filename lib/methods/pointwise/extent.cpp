#include "methods/pointwise/extent.hpp"

#include "methods/common/window.hpp"
#include "methods/pointwise/expression.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
Extent extent_on_device(Lowering& lowering, SampleType real, const Plane& in) {
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    return ScheduledSource{schedule, {"find_range", {"pointwise/range.cl"}, sample_constants(in, in)}};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", real, default_schedules(lowering, &Profile::extents, {.rows = in.shape.height}), source_for});
  const Grid grid = Grid::over(in, program.schedule, 8);
  std::vector<Real> ends(2 * grid.groups() * program.schedule.group());
  const auto buffer = lowering.allocate(ends.size() * sizeof(Real));
  lowering.launch(program, grid, Arguments(real).plane(in).buffer(buffer));
  lowering.read(*buffer, std::as_writable_bytes(std::span(ends)));
  Extent extent;
  for (std::size_t k = 0; k < ends.size(); k += 2) extent.include({ends[k], ends[k + 1]});
  return extent;
}

}  // namespace

Extent measure_extent(Lowering& lowering, SampleType real, const Plane& in) {
  if (!lowering.is_host())
    return visit_real(real, [&]<class Real>(Real) { return extent_on_device<Real>(lowering, real, in); });
  Extent extent;
  lowering.on_host("range", [&](Host&) { extent = extent_on_host(host_view(in)); });
  return extent;
}

bool any_sample_differs(Lowering& lowering, SampleType real, const Plane& first, const Plane& second) {
  const Expression a = first_sample();
  const Expression b = second_sample();
  const Expression differs = choose(is_nan(a), is_equal(b, b), Expression(Operator::unequal, {a, b}));
  const Plane differences = lowering.allocate_image(with_type(first.shape, SampleType::boolean));
  emit_expression(lowering, {differs, real, std::array{first, second}, differences});
  return measure_extent(lowering, real, differences).high > 0;
}

}  // namespace clfilter::detail
