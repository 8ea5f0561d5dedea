// Weighted sums on the host.

#include "primitives/bordered.hpp"
#include "primitives/tree_sum.hpp"

namespace clfilter::detail {
namespace {

/// The taps of a sum, in parts. Each part is one chain of multiply-adds.
template <class Real>
class TapParts {
 public:
  /// For weights that go row by row and slice by slice, on cells with these steps along X, Y and Z.
  void lay_out(std::span<const double> weights, Window window, Fold::Order order,
               const std::array<Index, 3>& steps) {
    if (std::exchange(steps_, steps) == steps) return;
    taps_.clear();
    ends_ = {0};
    // The rows of a single column are the taps of one line.
    const bool is_column = order == Fold::Order::compensated && window.width == 1 && window.depth == 1;
    const Index length = is_column ? window.height : window.width;
    const Index panel = order == Fold::Order::compensated ? Fold::panel : length;
    for (Index first = 0; first < length; first += panel) {
      for (Index line = 0; line < std::ssize(weights) / length; ++line) {
        for (Index k = line * length + first; k < line * length + std::min(first + panel, length); ++k) {
          const Index row = k / window.width;
          if (weights[k] != 0)
            taps_.push_back({k % window.width * steps[0] + row % window.height * steps[1] +
                                 row / window.height * steps[2],
                             static_cast<Real>(weights[k])});
        }
        if (order != Fold::Order::chained) ends_.push_back(taps_.size());
      }
    }
    if (order == Fold::Order::chained) ends_.push_back(taps_.size());
  }

  std::size_t count() const { return ends_.size() - 1; }
  std::span<const WeightedTap<Real>> operator[](std::size_t part) const {
    return std::span(taps_).subspan(ends_[part], ends_[part + 1] - ends_[part]);
  }

 private:
  std::array<Index, 3> steps_{};
  std::vector<WeightedTap<Real>> taps_;
  std::vector<std::size_t> ends_;
};

template <class Real>
class TileSummer {
 public:
  void sum(const Fold& fold, ConstView in, View out, const Rect& area) {
    const Window window = fold.around.window;
    const std::size_t count = area.width * in.shape().channels;
    const std::span weights(fold.weights);
    tile_.read(in, fold.around, area);
    const std::array<Index, 3> steps{in.shape().channels, tile_.pitch, tile_.slice_pitch};
    Real* totals = totals_.with_room_for(count);
    if (fold.order == Fold::Order::separable) {
      across_.lay_out(weights.first(window.width), {window.width, 1}, Fold::Order::chained, steps);
      for (Index y = 0; y < tile_.rows; ++y) {
        loops_.sum(tile_.row(y), across_[0], totals, count, false);
        std::copy_n(totals, count, tile_.row(y));
      }
      parts_.lay_out(weights.subspan(window.width), {1, window.height}, Fold::Order::chained, steps);
    } else {
      parts_.lay_out(weights, window, fold.order, steps);
    }
    for (std::size_t y = 0; y < area.height; ++y) {
      sum_row(fold.order, tile_.row(y), totals, count);
      if (fold.scale != 1 || fold.offset != 0)
        loops_.scale(totals, static_cast<Real>(fold.scale), static_cast<Real>(fold.offset), count);
      loops_.write(out.shape().type, totals, start_of(out, area, y), count);
    }
  }

 private:
  void sum_row(Fold::Order order, const Real* first, Real* totals, std::size_t count) {
    if (order == Fold::Order::chained || order == Fold::Order::separable)
      return loops_.sum(first, parts_[0], totals, count, false);
    std::fill_n(totals, count, 0);
    if (order == Fold::Order::by_rows) {
      for (std::size_t part = 0; part < parts_.count(); ++part)
        loops_.sum(first, parts_[part], totals, count, true);
      return;
    }
    Real* lost = lost_.with_room_for(count);
    Real* sums = part_.with_room_for(count);
    std::fill_n(lost, count, 0);
    for (std::size_t part = 0; part < parts_.count(); ++part) {
      loops_.sum(first, parts_[part], sums, count, false);
      loops_.add_compensated(totals, lost, sums, count);
    }
  }

  const RealLoops<Real>& loops_ = real_loops<Real>();
  BorderedTile<Real> tile_;
  TapParts<Real> across_, parts_;
  Cells<Real> totals_, lost_, part_;
};

}  // namespace

void fold_on_host(Host* host, const Fold& fold, ConstView in, View out) {
  if (fold.is_tree_sum()) return tree_sum_on_host(host, fold, in, out);
  visit_real(fold.real, [&]<class Real>(Real) {
    for_each_tile<TileSummer<Real>>(
        host, out.shape(), {fold.around.window, sizeof(Real), 16.0 + fold.taps()},
        [&](TileSummer<Real>& summer, const Rect& tile) { summer.sum(fold, in, out, tile); });
  });
}

}  // namespace clfilter::detail
