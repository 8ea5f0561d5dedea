#include "operations/median_slices.hpp"

namespace clfilter::detail {

int key_bits(SampleType real, SampleType samples) {
  return 8 * static_cast<int>(size_of(size_of(samples) < 4 ? samples : real));
}

int slice_words(Window window) { return window.width * static_cast<int>(divide_up(window.height, 32)); }

// Slices gain nothing on one or two rows, and a work-item keeps two masks for each word.
bool is_worth_slicing(Window window) { return window.height >= 3 && slice_words(window) <= 512; }

Plane slice(Session& session, SampleType real, const Footprint& footprint, const Plane& in, const Plane& out,
            std::size_t block) {
  const auto variant = [&](const Schedule& schedule) {
    Constants constants = window_constants(footprint, Margins(footprint, in.shape.channels, 1), in, out);
    return Variant{schedule,
                   {"slice", {"border.cl", "median.cl", "median_slices.cl"}, constants.set("SLICING", 1)}};
  };
  const Choice slicer = session.choose({"", real, {"direct-vx1-64"}, {}, {"direct-1x1-64x4"}, variant});
  const std::size_t margins = (footprint.window.width - std::size_t{1}) * in.shape.channels;
  const std::size_t length =
      round_up(round_up(out.shape.row_samples(), block) + margins, slicer.schedule.block());
  const int word = 8 * static_cast<int>(size_of(real));
  const int bits = key_bits(real, in.shape.type);
  const std::size_t words = divide_up(out.shape.height + footprint.window.height - 1, word);
  Plane slices = session.allocate({length, words * bits, 1, real});
  session.launch(slicer, Grid::over(slices.crop({0, 0, length, words}), slicer.schedule, 4.0 * word * bits),
                 bordered_input(real, in, footprint.border).plane(slices));
  return slices;
}

}  // namespace clfilter::detail
