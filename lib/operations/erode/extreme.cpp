#include "operations/erode/extreme.hpp"
#include "operations/erode/rectangle.hpp"
#include "operations/fold/both_passes.hpp"

namespace clfilter::detail {

namespace {

/// A GPU keeps a small rectangle in registers. A CPU gains more by the narrow lanes of keys.
bool suits_a_fold(const Session& session, const ChordFold& fold, SampleType type) {
  const bool in_registers =
      longest_side(fold.around.window) <= Fold::most_compiled_side && !session.uses_vectors();
  return fold.footprint.is_rectangle() && fold.around.window.depth == 1 && !is_wide_integer(type) &&
         (in_registers || session.is_forced());
}

/// On a GPU, a trip along each axis beats one over both for all but small rectangles.
bool is_best_split(const Session& session, Window window, const Shape& in) {
  const int shortest = in.type == SampleType::f64 ? 10 : 16;
  return session.may_take_long_walks() && std::min(window.width, window.height) >= shortest &&
         session.can_spare(2 * in.bytes());
}

void run_extreme(Session& session, const ChordFold& fold, const Plane& in, const Plane& out) {
  if (try_rectangle(session, fold, in, out)) return;
  if (!suits_a_fold(session, fold, in.shape.type)) return run_chords(session, fold, in, out);
  run_fold(session, extreme_fold(fold.kind, fold.around, real_for(in.shape.type)), in, out);
}

}  // namespace

ExtremeFold::ExtremeFold(Fold::Kind kind, const Footprint& footprint, const Border& border)
    : around_(Neighbourhood::of(footprint.size(), footprint.anchor(), border)) {
  const Window window = around_.window;
  if (Selection::may_take(footprint) && !is_best_with_z_down(window))
    selection_.emplace(footprint, around_, 0, kind == Fold::Kind::maximum);
  if (!footprint.is_rectangle()) {
    parts_.push_back({{kind, footprint, around_}});
    return;
  }
  // Up to this side, a tile's halo may cost less than a second trip through memory.
  constexpr int most_in_one = 33;
  const Window flat = around_.in_slice().window;
  parts_ = parts_of_box(kind, !is_line(flat) && longest_side(flat) > most_in_one);
  split_parts_ = parts_of_box(kind, !is_line(flat));
}

std::vector<ExtremeFold::Part> ExtremeFold::parts_of_box(Fold::Kind kind, bool splits_slices) const {
  std::vector<Part> parts;
  const auto add = [&](const Neighbourhood& part, bool has_z_down) {
    parts.push_back({{kind, part.window, part}, has_z_down});
  };
  if (splits_slices) {
    add(around_.along(0), false);
    add(around_.along(1), false);
  } else if (around_.in_slice().area() > 1 || around_.window.depth == 1) {
    add(around_.in_slice(), false);
  }
  if (around_.window.depth > 1) add(around_.along(2).with_z_down(), true);
  return parts;
}

void ExtremeFold::run(Session& session, const Plane& in, const Plane& out) const {
  const ChordFold& first = parts_[0].fold;
  const bool may_be_separable = first.footprint.is_rectangle() && !is_wide_integer(in.shape.type);
  if (may_be_separable &&
      try_both_passes(session, extreme_fold(first.kind, around_, real_for(in.shape.type)), in, out))
    return;
  const bool is_one_fold = parts_.size() == 1 && suits_a_fold(session, parts_[0].fold, in.shape.type);
  // On a CPU a network wins only for a few pixels that are no rectangle.
  const bool suits_a_network = session.uses_vectors()
                                   ? !first.footprint.is_rectangle() && first.footprint.count() <= 32
                                   : !is_one_fold;
  if (selection_ && suits_a_network && !(is_one_fold && session.is_forced()) && !session.on_reference() &&
      selection_->try_run(session, in, out))
    return;
  const bool is_split = !split_parts_.empty() && is_best_split(session, around_.window, in.shape);
  const std::vector<Part>& parts = is_split ? split_parts_ : parts_;
  Plane from = in;
  for (const Part& part : parts) {
    const auto turned = [&](const Plane& plane) { return part.has_z_down ? plane.with_z_down() : plane; };
    // Only the last part can have Z down.
    const PerAxis<std::size_t> shrink = part.fold.around.halo().shrink;
    const Plane to = &part == &parts.back()
                         ? out
                         : session.allocate(with_size(from.shape, from.shape.width - shrink[0],
                                                      from.shape.height - shrink[1]));
    run_extreme(session, part.fold, turned(from), turned(to));
    from = to;
  }
}

}  // namespace clfilter::detail
