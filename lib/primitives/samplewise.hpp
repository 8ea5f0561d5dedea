// Host code for work on one sample at a time.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

/// out = map(first input, last input), sample by sample, in `real`.
template <class Map>
void map_on_host(Progress& progress, SampleType real, std::span<const Plane> inputs, const Plane& out,
                 Map&& map) {
  visit_real(real, [&]<class Real>(Real) {
    std::vector<Real> firsts(piece_pixels * out.shape.channels);
    std::vector<Real> lasts(firsts.size());
    for_each_piece(out.shape, [&](const Rect& piece, double done) {
      const std::size_t count = piece.width * out.shape.channels;
      read_row(host_view(inputs.front()).crop(piece), 0, firsts.data());
      if (inputs.size() > 1) read_row(host_view(inputs.back()).crop(piece), 0, lasts.data());
      for (std::size_t x = 0; x < count; ++x) firsts[x] = map(firsts[x], lasts[x]);
      write_row(host_view(out).crop(piece), 0, firsts.data());
      progress.advance(static_cast<double>(count), done);
    });
  });
}

}  // namespace clfilter::detail
