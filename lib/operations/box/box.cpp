#include "operations/box/box.hpp"

#include "operations/box/methods.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/box/box.cl.
struct BoxStrip {
  std::int32_t width, height, window_width, window_height, anchor_x, anchor_y, line_pitch, slot_lines;
};
static_assert(sizeof(BoxStrip) == 32);

}  // namespace

bool try_box(Session& session, const Fold& fold, const Plane& in, const Plane& out) {
  if (!session.uses_vectors() || session.is_forced()) return false;
  const Shape& shape = out.shape;
  std::optional<BoxMethod> method = by_running_sums(session, fold, in.shape, shape);
  if (!method) method = by_trees(session, fold, in.shape, shape);
  if (!method) return false;
  const std::size_t slot = size_of(fold.real) * method->line_pitch * method->slot_lines;
  if (!session.can_spare(slot)) return false;

  const auto& [window, anchor, border] = fold.around;
  const auto source_for = [&](const Schedule& schedule) {
    ProgramSource source{"sum_box", {"common/border.cl", "box/box.cl"}, sample_constants(in, out)};
    source.files.insert(source.files.end(), method->files.begin(), method->files.end());
    source.constants.add(method->constants);
    return ScheduledSource{schedule, std::move(source)};
  };
  const ScheduledProgram program = session.choose(
      only_on_cpus(cat(method->name, layout_name(in.shape, shape.type)), fold.real, source_for));
  const CpuStrips& strips = method->strips;
  const BoxStrip strip{strips.width, strips.height, window.width,       window.height,
                       anchor.x,     anchor.y,      method->line_pitch, method->slot_lines};
  Grid grid = Grid{strips.across, strips.down, 64.0 * static_cast<double>(shape.row_samples() * shape.height)}
                  .through(shape);
  const auto scratch = allocate_slots(session, grid, slot);
  Arguments arguments =
      bordered_input(fold.real, in, border).plane(out).value_of("BoxStrip", strip).buffer(scratch);
  session.launch(
      program, grid,
      arguments.real(fold.weights.front()).real(fold.weights.back()).real(fold.scale).real(fold.offset));
  return true;
}

}  // namespace clfilter::detail
