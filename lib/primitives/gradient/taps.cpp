#include "primitives/gradient/taps.hpp"

#include "primitives/bordered.hpp"

namespace clfilter::detail {
namespace {

Spot moved_by(Spot spot, const Offset& tap) {
  return {spot.x + tap[0], spot.y + tap[1], spot.z + tap[2], spot.frame};
}

/// Takes a piece of one row at a time.
template <class Real>
class TapWalker {
 public:
  void walk(const TapJob& job, const Rect& piece) {
    using enum TapWork::Kind;
    const TapWork& work = job.work;
    const ConstView in = host_view(job.in);
    const ConstView second = host_view(job.second);
    const Spot first{static_cast<Index>(piece.x) + job.first[0], static_cast<Index>(piece.y) + job.first[1],
                     static_cast<Index>(piece.z) + job.first[2], piece.frame};
    const std::size_t count = piece.width * job.out.shape.channels;
    samples_.resize(count);
    results_.assign(count, work.kind == add_found || work.kind == weigh ? 0 : -1);
    others_.assign(count, static_cast<Real>(work.kind == find_greatest ? -INFINITY : INFINITY));
    if (work.kind == find_equal) read_bordered(second, Border::zero, first, piece.width, others_.data());
    for (Real number = 0; const Offset& tap : work.taps) {
      read_bordered(in, work.border, moved_by(first, tap), piece.width, samples_.data());
      if (work.kind == find_greatest) note_better(number, std::greater());
      if (work.kind == find_least) note_better(number, std::less());
      if (work.kind == find_equal) note_equal(number);
      if (work.kind == weigh) add_weighted(weight_of(work, second, tap));
      if (work.kind == add_found) {
        read_bordered(second, Border::zero, moved_by(first, tap), piece.width, others_.data());
        add_where_found(number);
      }
      ++number;
    }
    real_loops<Real>().write(job.out.shape.type, results_.data(), start_of(host_view(job.out), piece), count);
  }

 private:
  static Real weight_of(const TapWork& work, ConstView weights, const Offset& tap) {
    const auto along = [&](std::size_t axis) { return work.origin[axis] + work.direction * tap[axis]; };
    Real weight = 0;
    read_bordered(weights, Border::zero, {along(0), along(1), along(2), 0}, 1, &weight);
    return weight;
  }

  template <class IsBetter>
  void note_better(Real number, IsBetter is_better) {
    for (std::size_t x = 0; x < results_.size(); ++x) {
      const Real sample = samples_[x], best = others_[x], found = results_[x];
      results_[x] = is_better(sample, best) ? number : found;
      others_[x] = is_better(sample, best) ? sample : best;
    }
  }

  void note_equal(Real number) {
    for (std::size_t x = 0; x < results_.size(); ++x) {
      const Real found = results_[x];
      const Real here = samples_[x] == others_[x] ? number : found;
      results_[x] = found < 0 ? here : found;
    }
  }

  void add_weighted(Real weight) {
    for (std::size_t x = 0; x < results_.size(); ++x) results_[x] += weight * samples_[x];
  }

  void add_where_found(Real number) {
    for (std::size_t x = 0; x < results_.size(); ++x) {
      const Real share = others_[x];
      results_[x] += samples_[x] == number ? share : 0;
    }
  }

  std::vector<Real> samples_, others_, results_;
};

/// `task` counts the taps along X, and then the rows of the output.
template <class Real>
void add_up_products(const ProductsJob& job, std::size_t task) {
  const Shape& shape = job.gradient.shape;
  const std::size_t length = shape.row_samples();
  const std::size_t i = task % job.window.width;
  const std::size_t y = task / job.window.width % job.out.shape.height;
  const std::size_t z = task / job.window.width / job.out.shape.height;
  const Offset tap{static_cast<int>(i) - job.anchor[0],
                   static_cast<int>(y % job.window.height) - job.anchor[1],
                   static_cast<int>(z) - job.anchor[2]};
  std::vector<Real> samples(length), gradients(length), totals(length);
  const std::size_t first = y / job.window.height * job.rows_each;
  for (std::size_t row = first; row < std::min(first + job.rows_each, all_rows(shape)); ++row) {
    const std::size_t slice = row / shape.height;
    const Spot start{0, static_cast<Index>(row % shape.height), static_cast<Index>(slice % shape.depth),
                     slice / shape.depth};
    read_bordered(host_view(job.gradient), Border::zero, start, shape.width, gradients.data());
    read_bordered(host_view(job.in), job.border, moved_by(start, tap), shape.width, samples.data());
    for (std::size_t x = 0; x < length; ++x) totals[x] += gradients[x] * samples[x];
  }
  real_loops<Real>().write(job.real, totals.data(),
                           start_of(host_view(job.out), {.x = i * length, .y = y, .z = z}), length);
}

}  // namespace

void taps_on_host(Host& host, const TapJob& job) {
  visit_real(job.real, [&]<class Real>(Real) {
    share_pieces<TapWalker<Real>>(
        host, job.out.shape, 16.0 * static_cast<double>(job.work.taps.size()),
        [&](TapWalker<Real>& walker, const Rect& piece) { walker.walk(job, piece); });
  });
}

void products_on_host(Host& host, const ProductsJob& job) {
  visit_real(job.real, [&]<class Real>(Real) {
    share_tasks(&host, job.window.width * all_rows(job.out.shape),
                16.0 * static_cast<double>(job.rows_each * job.gradient.shape.row_samples()), 0,
                [&](std::size_t task, std::size_t) { add_up_products<Real>(job, task); });
  });
}

}  // namespace clfilter::detail
