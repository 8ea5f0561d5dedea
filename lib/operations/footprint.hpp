// What all operations on windows share.
#pragma once

#include "operations/pass.hpp"

namespace clfilter::detail {

/// The pixels that an output pixel depends on.
struct Footprint {
  /// Checks the window and the anchor. Under `valid` the anchor is the window's corner, wherever it was.
  static Footprint of(Window window, std::optional<Anchor> anchor, const Border& border);

  Reach reach() const;
  int area() const { return window.width * window.height; }

  Window window;
  Anchor anchor;
  Border border;
};

/// The samples that a block needs before and after its own in a row, in whole units.
struct Margins {
  Margins(const Footprint& footprint, int channels, int unit);

  int left;
  int right;
};

/// What cl/window.cl needs.
Constants window_constants(const Footprint& footprint, const Margins& margins, const Plane& in,
                           const Plane& out);

/// cl/border.cl's BORDERED_INPUT.
Arguments bordered_input(SampleType real, const Plane& in, const Border& border);

/// Under the border `keep`, copies the pixels that have no whole window.
void keep_rim(Session& session, SampleType real, const Footprint& footprint, const Plane& in,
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

}  // namespace clfilter::detail
