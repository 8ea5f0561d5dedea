#include "primitives/tree_sum.hpp"

#include <bit>

#include "primitives/bordered.hpp"

namespace clfilter::detail {
namespace {

/// `Total` is the fold's real, or double for whole numbers that a float would round.
template <class Total>
class TreeSummer {
 public:
  void sum(const Fold& fold, std::span<const int> parts, ConstView in, View out, const Rect& area) {
    tile_.read(in, fold.around, area);
    // Adding -0 changes no product.
    if (fold.weights[0] != 1)
      loops_.scale(tile_.first, static_cast<Total>(fold.weights[0]), -Total{0}, tile_.size);
    const Index step = fold.around.window.height == 1 ? in.shape().channels : tile_.pitch;
    // The totals lie as the cells do, so that each part is one loop over the whole tile.
    const std::size_t count = area.width * in.shape().channels;
    const std::size_t extent = (area.height - 1) * tile_.pitch + count;
    Total* totals = totals_.with_room_for(extent);
    Index grown = 1;
    Index at = 0;
    for (auto part = parts.begin(); part != parts.end();) {
      const Index length = *part;
      Total* rest = tile_.first + at * step;
      for (; 4 * grown <= length; grown *= 4)
        loops_.add_fours(rest, grown * step, tile_.size - (at + 3 * grown) * step);
      for (; grown < length; grown *= 2)
        loops_.add(rest, rest + grown * step, rest, tile_.size - (at + grown) * step);
      // Only the longest part comes several times.
      const auto times = static_cast<int>(std::count(part, parts.end(), length));
      loops_.add_in_turn(rest, length * step, times, totals, extent, at == 0);
      at += length * times;
      part += times;
    }
    visit_real(fold.real, [&]<class Real>(Real) {
      Real* results = std::get<Cells<Real>>(results_).with_room_for(count);
      for (std::size_t y = 0; y < area.height; ++y) {
        loops_.write(fold.real, totals + y * tile_.pitch, reinterpret_cast<std::byte*>(results), count);
        real_loops<Real>().scale(results, static_cast<Real>(fold.scale), static_cast<Real>(fold.offset),
                                 count);
        real_loops<Real>().write(out.shape().type, results, start_of(out, area, y), count);
      }
    });
  }

 private:
  const RealLoops<Total>& loops_ = real_loops<Total>();
  BorderedTile<Total> tile_;
  Cells<Total> totals_;
  std::tuple<Cells<float>, Cells<double>> results_;
};

}  // namespace

std::vector<int> sum_parts(int count) {
  // Taking a part costs less than doubling all cells, so the longest parts come about four times.
  const auto longest =
      static_cast<int>(std::clamp(std::bit_floor(static_cast<unsigned>(count) / 4), 1U, 128U));
  std::vector<int> parts;
  for (int length = 1; length < longest; length *= 2) {
    if ((count & length) != 0) parts.push_back(length);
  }
  parts.insert(parts.end(), count / longest, longest);
  return parts;
}

void tree_sum_on_host(Host* host, const Fold& fold, ConstView in, View out) {
  const std::vector<int> parts = sum_parts(fold.side());
  visit_real(fold.integer_total ? SampleType::f64 : fold.real, [&]<class Total>(Total) {
    for_each_tile<TreeSummer<Total>>(
        host, out.shape(), {fold.around.window, 2 * sizeof(Total), 64},
        [&](TreeSummer<Total>& summer, const Rect& tile) { summer.sum(fold, parts, in, out, tile); });
  });
}

}  // namespace clfilter::detail
