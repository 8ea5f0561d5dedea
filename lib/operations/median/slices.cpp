#include "operations/median/slices.hpp"

namespace clfilter::detail {

int key_bits(SampleType real, SampleType samples) {
  return 8 * static_cast<int>(size_of(size_of(samples) < 4 ? samples : real));
}

int slice_words(Window window) { return window.width * static_cast<int>(divide_up(window.height, 32)); }

// Slices gain nothing on one or two rows, and a work-item keeps two masks for each word.
bool is_worth_slicing(Window window) { return window.height >= 3 && slice_words(window) <= 512; }

Plane slice(Session& session, SampleType real, const Neighbourhood& around, const Plane& in, const Plane& out,
            std::size_t block) {
  const auto source_for = [&](const Schedule& schedule) {
    Constants constants = window_constants(around, Margins(around, in.shape.channels, 1), in, out);
    return ScheduledSource{
        schedule,
        {"slice",
         {"common/border.cl", "median/median.cl", "median/slices.cl", "median/cut_slices.cl"},
         constants}};
  };
  const ScheduledProgram slicer =
      session.choose({"", real, {vector_by_vector}, {}, {sample_by_sample}, source_for});
  const std::size_t margins = (around.window.width - std::size_t{1}) * in.shape.channels;
  const std::size_t length =
      round_up(round_up(out.shape.row_samples(), block) + margins, slicer.schedule.block());
  const int word = 8 * static_cast<int>(size_of(real));
  const int bits = key_bits(real, in.shape.type);
  const std::size_t words = divide_up(out.shape.height + around.window.height - 1, word);
  Plane slices = session.allocate({length, words * bits, 1, real});
  session.launch(slicer, Grid::over(slices.crop({0, 0, length, words}), slicer.schedule, 4.0 * word * bits),
                 bordered_input(real, in, around.border).plane(slices));
  return slices;
}

}  // namespace clfilter::detail
