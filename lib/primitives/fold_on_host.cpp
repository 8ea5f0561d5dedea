#include "primitives/tree_sum.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
CLFILTER_INLINE_FMA void add_weighted(Real* totals, Real weight, const Real* values, std::size_t count) {
  for (std::size_t x = 0; x < count; ++x) totals[x] = std::fma(weight, values[x], totals[x]);
}

/// Folds a column of the output, a row at a time, from a ring of the input's lines.
template <class Real>
class ColumnFolder {
 public:
  using Line = std::vector<Real>;

  /// `top` is the column's first piece.
  ColumnFolder(const Fold& fold, ConstView in, const Rect& top)
      : fold_(fold),
        window_(fold.around.window),
        in_(in),
        top_(top),
        rows_(window_.height * window_.depth),
        ring_(rows_) {
    for (int j = 0; j + 1 < window_.height; ++j) load(j);
  }

  /// For y = 0, 1, ... in turn.
  Line row(std::size_t y) {
    load(y + window_.height - 1);
    Line totals = empty();
    if (fold_.order == Fold::Order::compensated) {
      take_panels(totals, y);
    } else {
      for (int j = 0; j < rows_; ++j) take_line(totals, y, j);
    }
    if (fold_.scale == 1 && fold_.offset == 0) return totals;
    Line finished(totals.size(), static_cast<Real>(fold_.offset));
    add_weighted(finished.data(), static_cast<Real>(fold_.scale), totals.data(), totals.size());
    return finished;
  }

 private:
  /// The window's rows count on from slice to slice, and each slice has its own part of the ring.
  const Line& line_at(std::size_t y, int j) const {
    return ring_[j - j % window_.height + (y + j) % window_.height];
  }

  void take_line(Line& totals, std::size_t y, int j) const {
    if (fold_.order == Fold::Order::separable) {
      take(totals, window_.width + j, line_at(y, j).data());
    } else if (fold_.order == Fold::Order::chained) {
      totals = run(std::move(totals), line_at(y, j), j, 0, window_.width);
    } else {
      add_weighted(totals.data(), Real{1}, run(empty(), line_at(y, j), j, 0, window_.width).data(),
                   totals.size());
    }
  }

  void take_panels(Line& totals, std::size_t y) const {
    Line lost(totals.size());
    const bool is_column = window_.width == 1 && window_.depth == 1;
    const int length = is_column ? window_.height : window_.width;
    for (int first = 0; first < length; first += Fold::panel) {
      const int end = std::min(first + Fold::panel, length);
      if (is_column) {
        Line part = empty();
        for (int j = first; j < end; ++j) take(part, j, line_at(y, j).data());
        add_compensated(totals, lost, part);
      } else {
        for (int j = 0; j < rows_; ++j)
          add_compensated(totals, lost, run(empty(), line_at(y, j), j, first, end));
      }
    }
  }

  Line empty() const {
    return Line(top_.width * in_.shape().channels,
                fold_.kind == Fold::Kind::sum ? 0 : std::numeric_limits<Real>::quiet_NaN());
  }

  void load(std::size_t t) {
    const std::size_t count = top_.width + window_.width - 1;
    for (Index dz = 0; dz < window_.depth; ++dz) {
      Line line(count * in_.shape().channels);
      read_bordered(in_, fold_.around.border, Spot::in_window(top_, fold_.around, static_cast<Index>(t), dz),
                    count, line.data());
      ring_[dz * window_.height + t % window_.height] =
          fold_.order == Fold::Order::separable ? run(empty(), line, 0, 0, window_.width) : std::move(line);
    }
  }

  void take(Line& totals, int tap, const Real* values) const {
    if (fold_.kind == Fold::Kind::sum) {
      const auto weight = static_cast<Real>(fold_.weights[tap]);
      if (weight != 0) add_weighted(totals.data(), weight, values, totals.size());
      return;
    }
    const bool largest = fold_.kind == Fold::Kind::maximum;
    for (std::size_t x = 0; x < totals.size(); ++x) {
      const bool better = largest ? values[x] > totals[x] : values[x] < totals[x];
      totals[x] = better || std::isnan(totals[x]) ? values[x] : totals[x];
    }
  }

  /// Folds in the taps from `begin` to `end` of the window's row j.
  Line run(Line totals, const Line& line, int j, int begin, int end) const {
    for (int i = begin; i < end; ++i)
      take(totals, j * window_.width + i, line.data() + Index{i} * in_.shape().channels);
    return totals;
  }

  static void add_compensated(Line& totals, Line& lost, const Line& parts) {
    for (std::size_t x = 0; x < totals.size(); ++x) {
      const Real part = parts[x] - lost[x];
      const Real sum = totals[x] + part;
      const Real error = (sum - totals[x]) - part;
      lost[x] = std::isfinite(error) ? error : 0;
      totals[x] = sum;
    }
  }

  const Fold& fold_;
  Window window_;
  ConstView in_;
  Rect top_;
  int rows_;
  std::vector<Line> ring_;
};

}  // namespace

void fold_on_host(Progress* progress, const Fold& fold, ConstView in, View out) {
  if (fold.is_tree_sum()) return tree_sum_on_host(progress, fold, in, out);
  visit_real(fold.real, [&]<class Real>(Real) {
    std::optional<ColumnFolder<Real>> folder;
    for_each_piece(out.shape(), [&](const Rect& piece, double done) {
      if (piece.y == 0) folder.emplace(fold, in, piece);
      write_row(out.crop(piece), 0, folder->row(piece.y).data());
      if (progress != nullptr) progress->advance(static_cast<double>(piece.width) * fold.taps(), done);
    });
  });
}

}  // namespace clfilter::detail
