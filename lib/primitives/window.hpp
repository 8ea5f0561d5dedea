// What all primitives on windows share.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// The pixels that an output pixel depends on.
struct Neighbourhood {
  /// Checks the window and the anchor. Under `valid` the anchor is the window's corner, wherever it was.
  static Neighbourhood of(Window window, std::optional<Anchor> anchor, const Border& border);

  /// `given` is the anchor that of() was given, for Halo::origin.
  Halo halo(Anchor given = {}) const;
  std::int64_t area() const { return area_of(window); }
  int anchor_z() const { return anchor.z.value_or(0); }
  /// Its part along one axis, and its part within a slice.
  Neighbourhood along(std::size_t axis) const;
  Neighbourhood in_slice() const { return {{window.width, window.height}, {anchor.x, anchor.y}, border}; }
  /// For planes that are Plane::with_z_down().
  Neighbourhood with_z_down() const {
    return {{window.width, window.depth, window.height}, {anchor.x, anchor_z(), anchor.y}, border};
  }

  Window window;
  Anchor anchor;
  Border border;
};

inline PerAxis<std::size_t> along_axes(Anchor anchor) {
  return {static_cast<std::size_t>(anchor.x), static_cast<std::size_t>(anchor.y),
          static_cast<std::size_t>(anchor.z.value_or(0))};
}

/// Under `valid`: where the result's first pixel lies in the input, after so many steps with this anchor.
inline Anchor moved_by_steps(Anchor anchor, std::int64_t steps) {
  const auto times = [&](int place) {
    return static_cast<int>(place * std::min<std::int64_t>(steps, INT32_MAX));
  };
  return {times(anchor.x), times(anchor.y), times(anchor.z.value_or(0))};
}

/// A window with a depth and a single row is flat once Z is turned down, and then has more and faster
/// schedules.
constexpr bool is_best_with_z_down(Window window) { return window.depth > 1 && window.height == 1; }

/// The part of a plane from `corner` on that is as large as `result`. All of it if that is no smaller.
Plane part_from(const Plane& plane, Anchor corner, const Shape& result);

/// Whether the border is `keep` and no pixel has a whole window, so that the input is only copied.
bool is_all_rim(const Neighbourhood& around, const Shape& in);

/// A pixel of the bordered image.
struct Spot {
  /// Where the window of a piece's first pixel starts, and so many rows and slices on.
  static Spot in_window(const Rect& piece, const Neighbourhood& around, Index dy = 0, Index dz = 0) {
    return {static_cast<Index>(piece.x) - around.anchor.x, static_cast<Index>(piece.y) - around.anchor.y + dy,
            static_cast<Index>(piece.z) - around.anchor_z() + dz, piece.frame};
  }

  Index x, y, z;
  std::size_t frame;
};

/// For host code: `count` pixels of a row, from `first` on.
template <class Real>
void read_bordered(ConstView whole, const Border& border, const Spot& first, std::size_t count,
                   Real* values) {
  const Shape& shape = whole.shape();
  const Index z = remap(first.z, static_cast<Index>(shape.depth), border.mode());
  const Index row = z < 0 ? -1 : remap(first.y, static_cast<Index>(shape.height), border.mode());
  const ConstView in = whole.slice(std::max<Index>(z, 0), first.frame);
  const auto width = static_cast<Index>(shape.width);
  for (Index x = first.x, end = first.x + static_cast<Index>(count); x < end;) {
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

/// For host code: calls `reduce` with the samples under the footprint, for each sample of the output.
template <class Real, class Reduce>
void reduce_windows(Progress& progress, const Footprint& footprint, const Neighbourhood& around, ConstView in,
                    View out, Reduce&& reduce) {
  const std::size_t channels = in.shape().channels;
  std::vector<Real> seen(footprint.count());
  std::vector<Real> lines;
  const std::vector<Footprint::Chord> chords = footprint.chords();
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    const std::size_t pixels = piece.width + around.window.width - 1;
    const int height = around.window.height;
    lines.resize(pixels * channels * height * around.window.depth);
    for (int j = 0; j < height * around.window.depth; ++j)
      read_bordered(in, around.border, Spot::in_window(piece, around, j % height, j / height), pixels,
                    &lines[j * pixels * channels]);
    std::vector<Real> results(piece.width * channels);
    for (std::size_t x = 0; x < results.size(); ++x) {
      auto next = seen.begin();
      for (const Footprint::Chord& chord : chords) {
        for (int i = chord.x; i < chord.x + chord.length; ++i)
          *next++ = lines[((chord.z * height + chord.y) * pixels + i) * channels + x];
      }
      results[x] = reduce(seen);
      progress.advance(8.0 * static_cast<double>(seen.size()), done);
    }
    write_row(out.crop(piece), 0, results.data());
  });
}

}  // namespace clfilter::detail
