// Host code for work on one sample at a time.
#pragma once

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {

/// Calls `change(firsts, lasts, count)` with pieces of the first and the last input as `real`, and writes
/// what it leaves in `firsts`.
template <class Change>
void map_on_host(Host& host, SampleType real, std::span<const Plane> inputs, const Plane& out,
                 Change&& change) {
  const View first = host_view(inputs.front());
  const View last = host_view(inputs.back());
  const View result = host_view(out);
  visit_real(real, [&]<class Real>(Real) {
    const RealLoops<Real>& loops = real_loops<Real>();
    share_pieces<std::array<Cells<Real>, 2>>(host, out.shape, 16, [&](auto& rows, const Rect& piece) {
      const std::size_t count = piece.width * out.shape.channels;
      Real* firsts = rows[0].with_room_for(count);
      Real* lasts = rows[1].with_room_for(count);
      loops.read(first.shape().type, start_of(first, piece), firsts, count);
      if (inputs.size() > 1) loops.read(last.shape().type, start_of(last, piece), lasts, count);
      change(firsts, lasts, count);
      loops.write(out.shape.type, firsts, start_of(result, piece), count);
    });
  });
}

}  // namespace clfilter::detail
