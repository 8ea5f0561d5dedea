#include "operations/fold/both_passes.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/fold/both_passes.cl.
struct Passes {
  std::int32_t left, first_tap, end_tap, above, window_height, rows;
};
static_assert(sizeof(Passes) == 24);

constexpr int rows_at_once = 16;

/// A group covers a sample for each work-item. The 4 only says how many samples an access moves.
constexpr Schedule column_each = Schedule::scalar(Method::tile, {4, rows_at_once}, {128, 1});

/// The taps along each axis that the program has room for, if the window fits. A few programs serve all
/// sizes, and those with less room leave registers for more groups.
std::optional<int> room_for(const Session& session, const Fold& fold, int channels, int taps) {
  const bool is_wide = fold.real == SampleType::f64;
  const int cells_each_row = static_cast<int>(session.local_memory() / size_of(fold.real)) / rows_at_once;
  const int fitting = (cells_each_row - 2 * column_each.group_x - 8) / channels / 8 * 8;
  const int wanted = session.traits().lean ? 32 : is_wide ? (taps <= 32 ? 32 : 64) : channels > 1 ? 40 : 64;
  const int room = std::min(wanted, fitting);
  return taps <= room ? std::optional(room) : std::nullopt;
}

bool suits_both_passes(const Session& session, const Fold& fold, const Shape& in) {
  if (!session.may_take_long_walks() || fold.order != Fold::Order::separable ||
      fold.around.window.depth > 1 || is_long_row(in))
    return false;
  const int side = fold.side();
  // As measured on an NVIDIA H100: a small window is faster by a walk of its own, and a large one by chords.
  // But grey floats of 10 to 13 gain little by one, and a sweep through the sizes of a Gaussian should build
  // few programs.
  const bool is_grey_float = fold.kind == Fold::Kind::sum && in.type == SampleType::f32 && in.channels == 1;
  if (side <= Fold::most_compiled_side && !(is_grey_float && side >= 10 && side <= 13)) return false;
  if (fold.kind == Fold::Kind::sum && !fold.always_split()) return true;
  return side <= 29 &&
         (fold.kind == Fold::Kind::sum ? fold.is_exact_box(in.type) : in.type != SampleType::f64);
}

/// The same fold under a window of `taps` a side. Only the weights that `passes` names count.
Fold with_weights_in_place(const Fold& fold, const Passes& passes, int taps) {
  Fold padded = fold;
  padded.around = {{taps, taps}, {0, 0}, fold.around.border};
  if (fold.weights.empty()) return padded;
  const auto column = fold.weights.begin() + fold.around.window.width;
  padded.weights.assign(std::size_t{2} * taps, 0);
  std::copy(fold.weights.begin(), column, padded.weights.begin() + passes.first_tap);
  std::copy(column, fold.weights.end(), padded.weights.end() - passes.window_height);
  return padded;
}

/// The rows of a group: few enough to fill the device, and with their halo a whole number of rounds.
int rows_for(const Session& session, const Passes& passes, std::size_t strips, std::size_t height) {
  const std::size_t parts = std::max<std::size_t>(6 * session.compute_units() / strips, 1);
  const std::size_t halo = passes.window_height - 1;
  const std::size_t rows = std::clamp<std::size_t>(divide_up(height, parts), rows_at_once, 512);
  return static_cast<int>(round_up(rows + halo, rows_at_once) - halo);
}

}  // namespace

bool try_both_passes(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (!suits_both_passes(session, fold, in.shape)) return false;
  const std::string name = fold_work_name(fold, in.shape, out.shape.type);
  if (fold.side() <= Fold::most_compiled_side && session.tuned_schedule(name)) return false;
  const auto& [window, anchor, border] = fold.around;
  const int channels = in.shape.channels;
  const int before = static_cast<int>(round_up(anchor.x, 4));
  const int first_tap = before - anchor.x;
  Passes passes{before * channels, first_tap, first_tap + window.width, anchor.y, window.height, 0};
  const std::optional<int> room = room_for(session, fold, channels, std::max(passes.end_tap, window.height));
  if (!room) return false;

  Fold padded = with_weights_in_place(fold, passes, *room);
  const SampleType total = fold.total_type(in.shape.type);
  if (total != fold.real) padded.scale *= fold.weights.back();
  const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
    if (schedule.group() < rows_at_once) return {};
    ProgramSource source = fold_source(session, padded, schedule, {padded.around, channels, 4}, in, out);
    source.files.insert(source.files.end(), {"common/quads.cl", "common/totals.cl", "fold/both_passes.cl"});
    source.constants.set("SMALL", true).set("TOTAL_TYPE", total);
    source.constants.set("IS_ALIGNED", in.aligned());
    return ScheduledSource{schedule, std::move(source)};
  };
  const std::optional<ScheduledProgram> program = session.try_choose({.name = name,
                                                                      .real = fold.real,
                                                                      .on_cpus = {},
                                                                      .on_large_gpus = {},
                                                                      .anywhere = {column_each},
                                                                      .source_for = source_for,
                                                                      .is_tunable = false});
  if (!program) return false;

  const Shape& shape = out.shape;
  const std::size_t strips = divide_up(shape.row_samples(), program->schedule.group());
  passes.rows = rows_for(session, passes, strips * shape.slices(), shape.height);
  const Grid grid{strips, divide_up(shape.height, passes.rows),
                  (fold.taps() + 16.0) * static_cast<double>(shape.row_samples() * shape.height)};
  Arguments arguments = bordered_input(fold.real, in, border);
  const auto weights = add_weights(arguments.plane(out), session, padded, program->schedule);
  session.launch(*program, grid.through(shape), std::move(arguments.value_of("Passes", passes)));
  return true;
}

}  // namespace clfilter::detail
