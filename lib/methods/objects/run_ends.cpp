#include "methods/objects/run_ends.hpp"

#include "methods/common/window.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

/// The list has room for every sample of a launch, and so this bounds its memory.
constexpr std::size_t most_listed_samples = std::size_t{1} << 24;

template <class Real>
void list_run_ends(Lowering& lowering, SampleType real, const Plane& whole, const Rect& area,
                   const RunEndVisitor& visit) {
  const Plane in = whole.crop(area);
  const Shape& shape = in.shape;
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    return ScheduledSource{schedule, {"find_run_ends", {"objects/run_ends.cl"}, sample_constants(in, in)}};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", real, default_schedules(lowering, &Profile::extents, {.rows = shape.height}), source_for});
  const std::size_t samples = shape.row_samples() * all_rows(shape);
  std::array<std::uint32_t, 1> count{};
  const auto counter = lowering.allocate(sizeof(count));
  const auto listed_places = lowering.allocate(samples * sizeof(std::uint32_t));
  const auto listed_values = lowering.allocate(samples * sizeof(Real));
  lowering.write(*counter, std::as_bytes(std::span(count)));
  lowering.launch(program, Grid::over(in, program.schedule, 16),
                  Arguments(real).plane(in).buffer(counter).buffer(listed_places).buffer(listed_values));
  lowering.read(*counter, std::as_writable_bytes(std::span(count)));
  if (count[0] == 0) return;

  std::vector<std::uint32_t> places(count[0]);
  std::vector<Real> values(count[0]);
  lowering.read(*listed_places, std::as_writable_bytes(std::span(places)));
  lowering.read(*listed_values, std::as_writable_bytes(std::span(values)));
  for (std::size_t k = 0; k < places.size(); ++k) {
    const std::size_t sample = places[k] / 4;
    const std::size_t row = sample / shape.row_samples();
    const std::size_t slice = row / shape.height;
    visit({area.x + sample / shape.channels % shape.width, area.y + row % shape.height,
           area.z + slice % shape.depth, area.frame + slice / shape.depth,
           static_cast<int>(sample % shape.channels), values[k], (places[k] & 1) != 0, (places[k] & 2) != 0});
  }
}

/// Halves the area along its slowest axis, until a launch can take it.
void list_in_parts(Lowering& lowering, SampleType real, const Plane& in, const Rect& area,
                   const RunEndVisitor& visit) {
  if (area.width * area.height * area.depth * area.frames * in.shape.channels <= most_listed_samples)
    return visit_real(real, [&]<class Real>(Real) { list_run_ends<Real>(lowering, real, in, area, visit); });
  const auto [start, size] = area.frames > 1   ? std::pair(&Rect::frame, &Rect::frames)
                             : area.depth > 1  ? std::pair(&Rect::z, &Rect::depth)
                             : area.height > 1 ? std::pair(&Rect::y, &Rect::height)
                                               : std::pair(&Rect::x, &Rect::width);
  Rect half = area;
  half.*size /= 2;
  list_in_parts(lowering, real, in, half, visit);
  half.*start += half.*size;
  half.*size = area.*size - half.*size;
  list_in_parts(lowering, real, in, half, visit);
}

}  // namespace

void find_run_ends(Lowering& lowering, SampleType real, const Plane& in, const RunEndVisitor& visit) {
  if (lowering.is_host())
    return lowering.on_host("runs", [&](Host&) { find_run_ends_on_host(host_view(in), visit); });
  list_in_parts(lowering, real, in,
                {0, 0, in.shape.width, in.shape.height, 0, in.shape.depth, 0, in.shape.frames}, visit);
}

}  // namespace clfilter::detail
