// Runs a function of a window on a device: from a tile if the window is small, and otherwise from padded
// copies.

#include "methods/program/window_function.hpp"

#include <clfilter/error.hpp>

#include "methods/common/window.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

constexpr std::size_t inputs_of_a_launch = 4;

/// As in cl/program/taps.cl.
struct DeviceGeometry {
  std::array<std::int64_t, 3> first, whole;
  std::array<std::int32_t, 3> centre, size;
  std::int32_t channels, row_words, lookup_size, unseen_channels;
};
static_assert(sizeof(DeviceGeometry) == 88);

/// A bit for each pixel, in whole words for each row.
std::vector<std::int32_t> mask_of(const Footprint& footprint) {
  const Window size = footprint.size();
  const std::size_t words = divide_up(size.width, 32);
  std::vector<std::int32_t> mask(words * size.height * size.depth);
  for (const Footprint::Chord& chord : footprint.chords()) {
    for (int x = chord.x; x < chord.x + chord.length; ++x)
      mask[(chord.z * size.height + chord.y) * words + x / 32] |= static_cast<std::int32_t>(1U << x % 32);
  }
  return mask;
}

class WindowLaunch {
 public:
  WindowLaunch(const WindowProgram& program, const FilterCall& call)
      : program_(program),
        call_(call),
        lowering_(call.lowering),
        around_(program.around()),
        centre_(program.footprint.anchor()),
        ours_(std::get_if<BuiltInFunction>(&program.function)) {}

  void run() const {
    const double area = static_cast<double>(around_.area()) * program_.repeats();
    const auto source = [&](const Schedule& schedule) { return source_for(schedule); };
    const ScheduledProgram chosen = lowering_.program_for(
        {cat(program_.name, "-", longest_side(around_.window), "-",
             layout_name(call_.in().shape, call_.out.shape.type)),
         program_.real,
         default_schedules(lowering_, ours_ != nullptr ? &Profile::our_functions : &Profile::users_functions,
                           {.area = around_.area()}),
         source});
    lowering_.require_loop_rounds(1.5 * area * chosen.schedule.rows * chosen.schedule.cols *
                                  (ours_ != nullptr ? ours_->trips : 2));

    const bool is_tiled = chosen.schedule.pattern != Pattern::direct;
    std::vector<Plane> inputs;
    for (const Plane& in : call_.inputs) inputs.push_back(is_tiled ? in : padded(in));
    Arguments arguments(program_.real);
    for (std::size_t k = 0; k < inputs_of_a_launch; ++k) arguments.plane(inputs[k < inputs.size() ? k : 0]);
    arguments.plane(call_.out)
        .value_of("Geometry", geometry())
        .reals_of("ParameterValues", program_.parameters);
    const auto numbers =
        program_.lookup.empty()
            ? nullptr
            : lowering_.table(
                  program_.tables, {TableTag::lookup}, program_.lookup.size() * size_of(program_.real),
                  [&](const auto& table) { lowering_.write(*table, program_.lookup, program_.real); });
    arguments.buffer(numbers);
    const auto mask = is_tiled || program_.footprint.is_rectangle()
                          ? nullptr
                          : lowering_.table(program_.tables, {}, [&] { return mask_of(program_.footprint); });
    if (is_tiled) arguments.int32(around_.border.mode()).real(around_.border.value());
    if (!is_tiled) arguments.buffer(mask);
    lowering_.launch(chosen,
                     Grid::over(call_.out, chosen.schedule, area * (ours_ != nullptr ? ours_->cost : 64)),
                     std::move(arguments));
  }

 private:
  int channels() const { return call_.in().shape.channels; }

  DeviceGeometry geometry() const {
    const Window size = around_.window;
    DeviceGeometry geometry{{},
                            {},
                            {centre_.x, centre_.y, centre_.z.value_or(0)},
                            {size.width, size.height, size.depth},
                            program_.whole.channels,
                            static_cast<std::int32_t>(divide_up(size.width, 32)),
                            static_cast<std::int32_t>(program_.lookup.size()),
                            program_.unseen_channels};
    PerAxis<std::size_t> shrink = around_.halo().shrink;
    if (program_.is_turned) std::swap(shrink[0], shrink[1]);
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      geometry.whole[axis] = Region::whole(program_.whole).axes[axis].end() -
                             (call_.iteration + 1) * static_cast<Index>(shrink[axis]);
      geometry.first[axis] = remap(call_.placement.held.axes[axis].begin, geometry.whole[axis], Border::wrap);
    }
    return geometry;
  }

  /// The plane starts at the centre of the first window.
  Plane padded(const Plane& in) const {
    return part_from(padded_copy(lowering_, program_.real, in, around_, call_.out.shape), centre_,
                     call_.out.shape);
  }

  std::optional<ScheduledSource> source_for(Schedule schedule) const {
    if (is_long_row(call_.out.shape)) schedule = schedule.flattened();
    // A user's filter is scalar.
    if (ours_ == nullptr) schedule.sweep *= std::exchange(schedule.lanes, 1);
    std::optional<ProgramSource> source =
        schedule.pattern == Pattern::direct ? padded_source(schedule) : tiled_source(schedule);
    if (!source) return {};
    std::vector<std::array<int, 4>> parameters(program_.parameters.size());
    for (int k = 0; auto& row : parameters) row[0] = k++;
    source->constants.set_rows("PARAMETERS", parameters)
        .set("INPUTS", call_.inputs.size())
        .set("PARAMETER_COUNT", program_.parameters.size());
    source->constants.set("IS_RECTANGLE", program_.footprint.is_rectangle())
        .set("CHANNELS_APART", program_.takes_channels_apart())
        .set("ADDS_CHANNELS", program_.unseen_channels > 0)
        .set("IS_TURNED", program_.is_turned);
    source->constants.set("KEEPS_ALPHA", program_.keeps_alpha).set("KEEPS_MISSING", program_.keeps_missing);
    std::vector<const char*> shared{"common/functions.cl", "program/taps.cl", "program/contract.cl",
                                    "program/apply.cl"};
    if (ours_ != nullptr) {
      shared.insert(shared.end() - 1, {"program/each_tap.cl", ours_->file});
      source->constants.set_name("FILTER", ours_->name);
    } else {
      shared.insert(shared.end() - 1, {"pointwise/functions.cl", "program/user_functions.cl"});
      source->user = {std::get<UserFilter>(program_.function), program_.real == SampleType::f32};
    }
    source->files.insert(source->files.end() - 1, shared.begin(), shared.end());
    return ScheduledSource{schedule, std::move(*source)};
  }

  std::optional<ProgramSource> padded_source(const Schedule& schedule) const {
    if (schedule.cols != 1 || schedule.rows != 1) return {};
    Constants constants =
        Constants().set("CHANNELS", channels()).set("OUT_TYPE", call_.out.shape.type).set("TILED", false);
    return ProgramSource{"clfilter_run", {"program/padded.cl"}, std::move(constants)};
  }

  std::optional<ProgramSource> tiled_source(const Schedule& schedule) const {
    const bool on_cpu = schedule.pattern == Pattern::strip;
    const auto suits = [&](const Plane& plane) { return schedule.suits({plane}); };
    if (!program_.is_small() || schedule.pattern == Pattern::walk || schedule.cols > 4 || !suits(call_.out) ||
        !std::ranges::all_of(call_.inputs, suits))
      return {};
    // A pixel more on each side holds the other channels.
    const Window size = around_.window;
    const int more = channels() > 1 ? 1 : 0;
    const Margins margins({{size.width + 2 * more, 1}, {around_.anchor.x + more, 0}, {}}, channels(),
                          on_cpu ? schedule.lanes : schedule.pack(1));
    const std::size_t rows = schedule.group_rows() + size.height - 1;
    const std::size_t bytes = (margins.left + schedule.group_length() + margins.right) * rows * size.depth *
                              call_.inputs.size() * size_of(program_.real);
    if (bytes > (on_cpu ? std::size_t{512} << 10 : lowering_.local_memory())) return {};

    Constants constants =
        window_constants(around_, margins, call_.in(), call_.out).set("TILED", true).set("ON_CPU", on_cpu);
    constants.set("CENTRE_X", centre_.x).set("CENTRE_Y", centre_.y).set("CENTRE_Z", centre_.z.value_or(0));
    constants.set("WINDOW_ROWS", mask_of(program_.footprint))
        .set("TILE_ROWS", rows)
        .set("UNROLLED_ROWS", schedule.cols > 1 ? schedule.rows : 1);
    if (on_cpu)
      return ProgramSource{
          "clfilter_run",
          {"common/border.cl", "common/window.cl", "common/strip_row.cl", "program/strip.cl"},
          constants};
    return ProgramSource{
        "clfilter_run",
        {"common/border.cl", "common/window.cl", "common/quads.cl", "common/tile.cl", "program/tile.cl"},
        constants};
  }

  const WindowProgram& program_;
  const FilterCall& call_;
  Lowering& lowering_;
  Neighbourhood around_;
  Anchor centre_;
  const BuiltInFunction* ours_;
};

}  // namespace

void emit_window_function(const WindowProgram& program, const FilterCall& call) {
  if (!call.lowering.is_host()) return WindowLaunch(program, call).run();
  if (const auto* filter = std::get_if<UserFilter>(&program.function))
    throw Unsupported(cat("the reference device has no compiler, and cannot run ", filter->name(),
                          "; use an OpenCL or a CUDA device"));
  call.lowering.on_host(program.name,
                        [&](Host& host) { window_function_on_host(host, program, call.in(), call.out); });
}

}  // namespace clfilter::detail
