// Runs the host's copy of one of our functions of a window.

#include "primitives/bordered.hpp"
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

/// It holds each channel of a tile apart, so that a vector has neighbouring pixels.
template <class Real>
class TileFilter {
 public:
  void filter(const WindowProgram& program, const char* mask, ConstView in, View out, const Rect& area) {
    const Neighbourhood around = program.around();
    const Window size = around.window;
    const Anchor centre = program.footprint.anchor();
    const Index at_once = in.shape().channels;
    const Index frames_each = program.whole.channels / at_once;
    const auto own = static_cast<Index>(area.frame) % frames_each;
    const Index pitch = static_cast<Index>(area.width) + size.width - 1;
    const Index rows = static_cast<Index>(area.height) + size.height - 1;
    const Index channel_step = pitch * rows * size.depth;
    Real* cells = channels_.with_room_for(channel_step * program.whole.channels);
    for (Index k = 0; k < frames_each; ++k) {
      Rect in_frame = area;
      in_frame.frame += k - own;
      tile_.read(in, around, in_frame);
      for (Index c = 0; c < at_once; ++c)
        take_channel(c, at_once, pitch, rows * size.depth, cells + (k + c) * channel_step);
    }

    HostWindow<Real> window{static_cast<Real>(program.parameters[0]),
                            static_cast<Real>(program.parameters[1]),
                            static_cast<Real>(program.parameters[2]),
                            static_cast<Real>(program.parameters[3]),
                            nullptr,
                            pitch,
                            pitch * rows,
                            channel_step,
                            {centre.x, centre.y, centre.z.value_or(0)},
                            {size.width, size.height, size.depth},
                            mask,
                            0,
                            program.whole.channels - (program.keeps_alpha ? 1 : 0),
                            program.keeps_alpha,
                            program.keeps_missing};
    Real* results = results_.with_room_for(area.width);
    Real* pixels = pixels_.with_room_for(area.width * at_once);
    for (Index y = 0; y < static_cast<Index>(area.height); ++y) {
      for (Index c = 0; c < at_once; ++c) {
        window.channel = static_cast<int>(own + c);
        window.centre = cells + window.channel * channel_step +
                        (window.before[2] * rows + centre.y + y) * pitch + centre.x;
        const bool is_alpha = window.channel == window.channels;
        if (!is_alpha)
          loops_.apply(std::get<BuiltInFunction>(program.function).on_host, window, results, area.width);
        const Real* row = is_alpha ? window.centre : results;
        for (std::size_t x = 0; x < area.width; ++x) pixels[x * at_once + c] = row[x];
      }
      loops_.write(out.shape().type, pixels, start_of(out, area, y), area.width * at_once);
    }
  }

 private:
  void take_channel(Index channel, Index channels, Index pitch, Index rows, Real* cells) const {
    for (Index y = 0; y < rows; ++y) {
      for (Index x = 0; x < pitch; ++x) cells[y * pitch + x] = tile_.row(y)[x * channels + channel];
    }
  }

  const RealLoops<Real>& loops_ = real_loops<Real>();
  BorderedTile<Real> tile_;
  Cells<Real> channels_, results_, pixels_;
};

}  // namespace

void window_function_on_host(Host& host, const WindowProgram& program, const Plane& in, const Plane& out) {
  const std::vector<char> mask = pixels_taking_part(program.footprint);
  const View image = host_view(in);
  const View result = host_view(out);
  visit_real(program.real, [&]<class Real>(Real) {
    const TileNeeds needs{program.footprint.size(),
                          sizeof(Real) * (1 + program.whole.channels / in.shape.channels),
                          std::get<BuiltInFunction>(program.function).cost * program.repeats() *
                              static_cast<double>(program.footprint.count())};
    for_each_tile<TileFilter<Real>>(&host, out.shape, needs, [&](TileFilter<Real>& filter, const Rect& tile) {
      filter.filter(program, mask.data(), image, result, tile);
    });
  });
}

}  // namespace clfilter::detail
