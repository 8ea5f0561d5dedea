// What all operations on windows share.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// The pixels that an output pixel depends on.
struct Neighbourhood {
  /// Checks the window and the anchor. Under `valid` the anchor is the window's corner, wherever it was.
  static Neighbourhood of(Window window, std::optional<Anchor> anchor, const Border& border);

  Halo halo() const;
  std::int64_t area() const { return std::int64_t{window.width} * window.height; }

  Window window;
  Anchor anchor;
  Border border;
};

/// The samples that a block needs before and after its own in a row, in whole units.
struct Margins {
  Margins(const Neighbourhood& around, int channels, int unit);

  int left;
  int right;
};

/// CHANNELS, IN_TYPE and OUT_TYPE, for a program from one plane to another.
Constants sample_constants(const Plane& in, const Plane& out);

/// What cl/common/window.cl needs.
Constants window_constants(const Neighbourhood& around, const Margins& margins, const Plane& in,
                           const Plane& out);

/// The arguments from which a program makes its Source (cl/common/border.cl).
Arguments bordered_input(SampleType real, const Plane& in, const Border& border);

/// Under the border `keep`, copies the pixels that have no whole window.
void keep_rim(Session& session, SampleType real, const Neighbourhood& around, const Plane& in,
              const Plane& out);

/// For the references: `count` pixels of the bordered image from (left, y) on.
template <class Real>
void read_bordered(ConstView in, const Border& border, Index left, Index y, std::size_t count, Real* values) {
  const Shape& shape = in.shape();
  const Index row = remap(y, static_cast<Index>(shape.height), border.mode());
  const auto width = static_cast<Index>(shape.width);
  for (Index x = left, end = left + static_cast<Index>(count); x < end;) {
    const Index from = row < 0 ? -1 : remap(x, width, border.mode());
    const Index run = from >= 0 && from == x ? std::min(end, width) - x : 1;
    if (from < 0) {
      std::fill_n(values, shape.channels, static_cast<Real>(border.value()));
    } else {
      read_row(in.crop({static_cast<std::size_t>(from), 0, static_cast<std::size_t>(run), shape.height}), row,
               values);
    }
    values += run * shape.channels;
    x += run;
  }
}

/// For the references: calls `reduce` with the samples under the footprint, for each sample of the output.
template <class Real, class Reduce>
void reduce_windows(Session& session, const Footprint& footprint, const Neighbourhood& around, ConstView in,
                    View out, Reduce&& reduce) {
  const std::size_t channels = in.shape().channels;
  std::vector<Real> seen(footprint.count());
  std::vector<Real> lines;
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    const std::size_t pixels = piece.width + around.window.width - 1;
    lines.resize(around.window.height * pixels * channels);
    for (int j = 0; j < around.window.height; ++j) {
      read_bordered(in, around.border, static_cast<Index>(piece.x) - around.anchor.x,
                    static_cast<Index>(piece.y) + j - around.anchor.y, pixels, &lines[j * pixels * channels]);
    }
    std::vector<Real> results(piece.width * channels);
    for (std::size_t x = 0; x < results.size(); ++x) {
      auto next = seen.begin();
      for (const Footprint::Chord& chord : footprint.chords()) {
        for (int i = chord.x; i < chord.x + chord.length; ++i)
          *next++ = lines[(chord.y * pixels + i) * channels + x];
      }
      results[x] = reduce(seen);
      session.advance(8.0 * static_cast<double>(seen.size()), done);
    }
    write_row(out.crop(piece), 0, results.data());
  });
}

}  // namespace clfilter::detail
