#include "operations/erode/extreme.hpp"

namespace clfilter::detail {

ExtremeFold::ExtremeFold(Fold::Kind kind, const Footprint& footprint, const Border& border, SampleType real)
    : whole_{kind, footprint, Neighbourhood::of(footprint.size(), footprint.anchor(), border), real} {
  // Up to this side, a tile's halo costs less than a second trip through memory.
  constexpr int most_in_one = 33;
  const auto [window, anchor, unused] = whole_.around;
  if (!footprint.is_rectangle() || std::min(window.width, window.height) == 1 ||
      std::max(window.width, window.height) <= most_in_one)
    return;
  const Window row{window.width, 1};
  const Window column{1, window.height};
  halves_.emplace(ChordFold{kind, row, {row, {anchor.x, 0}, border}, real},
                  ChordFold{kind, column, {column, {0, anchor.y}, border}, real});
}

void ExtremeFold::run(Session& session, const Plane& in, const Plane& out) const {
  if (halves_) {
    const Plane between = session.allocate(with_size(in.shape, out.shape.width, in.shape.height));
    run_chords(session, halves_->first, in, between);
    return run_chords(session, halves_->second, between, out);
  }
  // A GPU keeps a small window in registers. A CPU gains more by the narrow lanes of chords.
  const Fold fold = extreme_fold(whole_.kind, whole_.around, whole_.real);
  const bool in_registers = fold.side() <= Fold::most_compiled_side && !session.uses_vectors();
  if (whole_.footprint.is_rectangle() && (in_registers || session.is_forced()))
    return run_fold(session, fold, in, out);
  run_chords(session, whole_, in, out);
}

}  // namespace clfilter::detail
