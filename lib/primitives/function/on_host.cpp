// Runs the host's copy of one of our functions of a window.

#include "primitives/function/window_function.hpp"

namespace clfilter::detail {
namespace {

std::vector<char> pixels_taking_part(const Footprint& footprint) {
  const Window size = footprint.size();
  std::vector<char> mask(area_of(size));
  for (const Footprint::Chord& chord : footprint.chords())
    std::fill_n(&mask[(chord.z * size.height + chord.y) * size.width + chord.x], chord.length, 1);
  return mask;
}

template <class Real>
void filter_on_host(Progress& progress, const WindowProgram& program, const Plane& in, const Plane& out,
                    Real (*function)(const HostWindow<Real>*)) {
  const Neighbourhood around = program.around();
  const Window size = around.window;
  const Anchor centre = program.footprint.anchor();
  const std::vector<char> mask = pixels_taking_part(program.footprint);
  const int channels = in.shape.channels;
  const int frames_each = program.whole.channels / channels;
  std::vector<Real> lines;
  std::vector<Real> results(piece_pixels * channels);
  for_each_piece(out.shape, [&](const Rect& piece, double done) {
    const std::size_t pixels = piece.width + size.width - 1;
    const auto row = static_cast<Index>(pixels * channels);
    const int rows = size.height * size.depth;
    const auto own = static_cast<int>(piece.frame % frames_each);
    lines.resize(row * rows * frames_each);
    for (int k = 0; k < rows * frames_each; ++k) {
      Spot start = Spot::in_window(piece, around, k % size.height, k % rows / size.height);
      start.frame += k / rows - own;
      read_bordered(host_view(in), around.border, start, pixels, &lines[k * row]);
    }
    HostWindow<Real> window{
        static_cast<Real>(program.parameters[0]),
        static_cast<Real>(program.parameters[1]),
        &lines[(own * rows + centre.z.value_or(0) * size.height + centre.y) * row + centre.x * channels],
        {channels, row, row * size.height, frames_each > 1 ? row * rows : 1},
        {centre.x, centre.y, centre.z.value_or(0)},
        {size.width, size.height, size.depth},
        mask.data(),
        0,
        program.whole.channels - (program.keeps_alpha ? 1 : 0),
        program.keeps_alpha};
    for (std::size_t x = 0; x < piece.width * channels; ++x, ++window.centre) {
      window.channel = own + static_cast<int>(x % channels);
      const bool is_copied = window.channel == window.channels ||
                             (program.keeps_alpha && *window.centre == hidden_colour) ||
                             (program.keeps_missing && std::isnan(*window.centre));
      results[x] = is_copied ? *window.centre : function(&window);
      progress.advance(64.0 * static_cast<double>(mask.size()), done);
    }
    write_row(host_view(out).crop(piece), 0, results.data());
  });
}

}  // namespace

void window_function_on_host(Progress& progress, const WindowProgram& program, const Plane& in,
                             const Plane& out) {
  const auto& ours = std::get<BuiltInFunction>(program.function);
  if (program.real == SampleType::f64) return filter_on_host(progress, program, in, out, ours.in_doubles);
  filter_on_host(progress, program, in, out, ours.in_floats);
}

}  // namespace clfilter::detail
