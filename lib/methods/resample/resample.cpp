#include "methods/resample/resample.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/resample/line.cl.
struct DeviceLine {
  std::int32_t size, held_first, border, most_taps;
};
static_assert(sizeof(DeviceLine) == 16 && sizeof(LineTaps) == 12 && sizeof(device_code::Warp) == 208);

/// Adds a Line and its two tables, for so many results. `held` keeps the tables until the launch.
void add_line(Arguments& arguments, std::vector<std::shared_ptr<Buffer>>& held, Lowering& lowering,
              const LineJob& job, std::size_t count) {
  const LineResampling& line = job.line;
  const std::span taps = std::span(line.taps).subspan(job.wanted_first, count);
  const std::span weights =
      std::span(line.weights).subspan(job.wanted_first * line.most_taps, count * line.most_taps);
  const auto tag = [&](TableTag::Kind kind) {
    return TableTag{kind,
                    {job.wanted_first, static_cast<Index>(count), static_cast<Index>(size_of(job.real))}};
  };
  const DeviceLine numbers{static_cast<std::int32_t>(line.size), static_cast<std::int32_t>(job.held_first),
                           line.border, static_cast<std::int32_t>(line.most_taps)};
  held.push_back(lowering.table(line.tables, tag(TableTag::line_taps), taps.size_bytes(),
                                [&](const auto& table) { lowering.write(*table, std::as_bytes(taps)); }));
  arguments.value_of("Line", numbers).buffer(held.back());
  held.push_back(lowering.table(line.tables, tag(TableTag::weights), weights.size() * size_of(job.real),
                                [&](const auto& table) { lowering.write(*table, weights, job.real); }));
  arguments.buffer(held.back());
}

/// The samples of each row that cl/resample/across_in_vectors.cl holds at a time.
constexpr std::size_t staged_samples = 384;

/// That program reads every sample of several rows, and must hold a result's taps with room to spare.
bool suits_vectors(const Lowering& lowering, const LineJob& across) {
  const LineResampling& line = across.line;
  constexpr std::size_t fewest_rows = 4;  // With fewer, most lanes would be idle.
  const bool reads_every_sample = line.size <= line.taps.size() * line.most_taps;
  return lowering.uses_vectors() && !line.picks() && reads_every_sample &&
         across.out.shape.height >= fewest_rows &&
         line.most_taps * across.in.shape.channels <= staged_samples / 2;
}

/// Along X. With `down`, the rows are first resampled along Y, in the same launch.
void launch_across_in_vectors(Lowering& lowering, const LineJob& across, const LineJob* down) {
  const ProgramSource source{"resample_across_in_vectors",
                             {"common/border.cl", "resample/positions.cl", "resample/line.cl",
                              "resample/rows.cl", "common/transpose.cl", "resample/across_in_vectors.cl"},
                             sample_constants(across.in, across.out)
                                 .set("STAGED", staged_samples)
                                 .set("DOWN_FIRST", down != nullptr)};
  const auto source_for = [&](Schedule schedule) {
    schedule.rows = schedule.lanes;
    return ScheduledSource{schedule, source};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", across.real, default_schedules(lowering, &Profile::resampling_in_vectors), source_for});
  Arguments arguments = Arguments(across.real).plane(across.in).plane(across.out).real(across.line.outside);
  std::vector<std::shared_ptr<Buffer>> tables;
  const Shape& out = across.out.shape;
  add_line(arguments, tables, lowering, across, out.width);
  // Without DOWN_FIRST the second Line is never read, and the first stands in for it.
  add_line(arguments, tables, lowering, down != nullptr ? *down : across,
           down != nullptr ? out.height : out.width);
  const std::size_t taps = across.line.most_taps * (down != nullptr ? down->line.most_taps : 4);
  lowering.launch(program, Grid::over_pixels(across.out, program.schedule, static_cast<double>(taps)),
                  std::move(arguments));
}

/// Along X, or down the columns.
void launch_line(Lowering& lowering, const LineJob& job) {
  const LineResampling& line = job.line;
  const bool is_across = line.axis == 0;
  if (is_across && suits_vectors(lowering, job)) return launch_across_in_vectors(lowering, job, nullptr);
  const ScheduledProgram program =
      is_across
          ? pixel_program(
                lowering, job.real,
                {"resample_across",
                 {"common/border.cl", "resample/positions.cl", "resample/line.cl", "resample/across.cl"},
                 sample_constants(job.in, job.out)},
                &Profile::resampling_across, job.out.shape)
          : pointwise_program(lowering, job.real,
                              {"resample_down",
                               {"common/border.cl", "resample/positions.cl", "resample/line.cl",
                                "resample/rows.cl", "resample/down.cl"},
                               Constants().set("CHANNELS", 1)},
                              {&job.in, 1}, job.out);
  lowering.require_loop_rounds(static_cast<double>(line.most_taps * program.schedule.sweep));
  Arguments arguments =
      Arguments(job.real).plane(job.in).plane(job.out).sample(line.outside, job.in.shape.type);
  std::vector<std::shared_ptr<Buffer>> tables;
  add_line(arguments, tables, lowering, job, is_across ? job.out.shape.width : job.out.shape.height);
  const double work = (is_across ? 16.0 : 4.0) * static_cast<double>(line.most_taps);
  lowering.launch(program, (is_across ? Grid::over_pixels : Grid::over)(job.out, program.schedule, work),
                  std::move(arguments));
}

/// Runs `first` into a plane of this size, and `second` from there. Both name the first's input and the
/// second's output.
void emit_one_by_one(Lowering& lowering, const LineJob& first, const LineJob& second, std::size_t width,
                     std::size_t height) {
  const Plane between = lowering.allocate(with_type(with_size(first.in.shape, width, height), first.real));
  emit_line_resampling(lowering,
                       {first.line, first.real, first.in, between, first.held_first, first.wanted_first});
  emit_line_resampling(
      lowering, {second.line, second.real, between, second.out, second.held_first, second.wanted_first});
}

void launch_warp(Lowering& lowering, const WarpJob& job) {
  const Spline& spline = job.setup.spline;
  const int axes = job.setup.axes;
  Constants constants = sample_constants(job.in, job.out).set("ORDER", spline.order).set("AXES", axes);
  constants.set("UNROLLED_ROWS", spline.order <= 1 && !lowering.uses_vectors() ? 4 : 1);
  if (!job.positions.empty()) constants.set("MAP_TYPE", job.positions[0].shape.type);
  const ProgramSource source{
      "warp_image",
      {"common/border.cl", "common/functions.cl", "pointwise/functions.cl", "resample/positions.cl",
       "resample/reading.cl", "resample/warp_taps.cl", "resample/warp.cl"},
      constants};
  const ScheduledProgram program = pixel_program(lowering, job.real, source, &Profile::warps, job.out.shape);
  Arguments arguments = Arguments(job.real).plane(job.in).plane(job.out).value_of("Warp", job.parameters());
  arguments.sample(spline.border.value(), job.in.shape.type);
  for (std::size_t axis = 0; axis < filtered_axes; ++axis)
    arguments.plane(axis < job.positions.size() ? job.positions[axis] : job.in);
  lowering.launch(program, Grid::over_pixels(job.out, program.schedule, job.setup.work()),
                  std::move(arguments));
}

}  // namespace

void emit_line_resampling(Lowering& lowering, const LineJob& job) {
  const Plane in = job.line.axis == 2 ? job.in.with_z_down() : job.in;
  const Plane out = job.line.axis == 2 ? job.out.with_z_down() : job.out;
  const LineJob turned{job.line, job.real, in, out, job.held_first, job.wanted_first};
  if (!lowering.is_host()) return launch_line(lowering, turned);
  lowering.on_host("resampling", [&](Host& host) { resample_line_on_host(host, turned); });
}

void emit_enlarging(Lowering& lowering, const LineJob& across, const LineJob& down) {
  const Plane& in = across.in;
  const Plane& out = down.out;
  const SampleType real = across.real;
  // A CPU's vectors are better served by a pass for each axis.
  if (lowering.is_host() || lowering.uses_vectors())
    return emit_one_by_one(lowering, across, down, out.shape.width, in.shape.height);
  const ProgramSource source{
      "enlarge",
      {"common/border.cl", "resample/positions.cl", "resample/line.cl", "resample/enlarge.cl"},
      sample_constants(in, out)};
  const ScheduledProgram program = pixel_program(lowering, real, source, &Profile::enlarging, out.shape);
  Arguments arguments = Arguments(real).plane(in).plane(out).real(across.line.outside);
  std::vector<std::shared_ptr<Buffer>> tables;
  add_line(arguments, tables, lowering, across, out.shape.width);
  add_line(arguments, tables, lowering, down, out.shape.height);
  lowering.launch(program, Grid::over(out, program.schedule, 32), std::move(arguments));
}

void emit_shrinking(Lowering& lowering, const LineJob& down, const LineJob& across) {
  if (lowering.is_host())
    return lowering.on_host("resampling", [&](Host& host) { resample_line_on_host(host, across, &down); });
  if (suits_vectors(lowering, across)) return launch_across_in_vectors(lowering, across, &down);
  emit_one_by_one(lowering, down, across, down.in.shape.width, down.out.shape.height);
}

void emit_warp(Lowering& lowering, const WarpJob& job) {
  if (!lowering.is_host()) return launch_warp(lowering, job);
  Plane reals = job.in;
  if (job.in.shape.type != job.real) {
    reals = lowering.allocate(with_type(job.in.shape, job.real));
    convert(lowering, job.real, job.in, reals);
  }
  lowering.on_host("warp", [&](Host& host) {
    warp_on_host(host, {job.setup, job.real, reals, job.positions, job.out, job.placement});
  });
}

}  // namespace clfilter::detail
