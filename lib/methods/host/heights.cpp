// The minimum or the maximum under heights, on the host. cl/erode/extreme.cl defines the arithmetic.

#include "methods/jobs.hpp"
#include "primitives/bordered.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void heights_on_host(Host& host, const Fold& fold, ConstView in, View out) {
  struct Room {
    BorderedTile<Real> tile;
    std::vector<WeightedTap<Real>> taps;
    Cells<Real> results;
  };
  const Window window = fold.around.window;
  const Index channels = in.shape().channels;
  const RealLoops<Real>& loops = real_loops<Real>();
  const TileNeeds needs{window, sizeof(Real), 2.0 * fold.taps()};
  for_each_tile<Room>(&host, out.shape(), needs, [&](Room& room, const Rect& area) {
    room.tile.read(in, fold.around, area);
    room.taps.clear();
    for (Index k = 0; k < std::ssize(fold.weights); ++k) {
      const Index row = k / window.width;
      const Index offset = row / window.height * room.tile.slice_pitch +
                           row % window.height * room.tile.pitch + k % window.width * channels;
      if (!std::isnan(fold.weights[k]))
        room.taps.push_back({.offset = offset, .weight = static_cast<Real>(fold.weights[k])});
    }
    const std::size_t count = area.width * channels;
    Real* results = room.results.with_room_for(count);
    const View part = out.crop(area);
    for (std::size_t y = 0; y < area.height; ++y) {
      loops.extreme_sum(room.tile.row(y), room.taps, results, count, fold.kind == Fold::Kind::maximum);
      loops.write(out.shape().type, results, part.row(y), count);
    }
  });
}

void emit_host_heights(Lowering& lowering, const HeightsJob& job, const ScheduledProgram&) {
  lowering.on_host("heights", [&](Host& host) {
    const auto run = job.fold.real == SampleType::f64 ? heights_on_host<double> : heights_on_host<float>;
    run(host, job.fold, host_view(job.in), host_view(job.out));
  });
}

}  // namespace

Method<HeightsJob> host_heights_method() {
  return {.name = "host", .devices = Devices::host, .emit = emit_host_heights};
}

}  // namespace clfilter::detail
