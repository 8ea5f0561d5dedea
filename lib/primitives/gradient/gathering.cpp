#include "primitives/gradient/gathering.hpp"

#include <numeric>

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

/// Calls `add(source, weight)` for each sample that a result takes.
template <class Real, class Add>
void for_each_source(const GatheredLine& line, Index result, Add&& add) {
  if (line.is_plain(result)) return add(result + line.shift, Real{1});
  const Index row = line.row_of(result);
  for (Index k = line.starts[row]; k < line.starts[row + 1]; ++k)
    add(Index{line.sources[k]}, static_cast<Real>(line.weights[k]));
}

template <class Real>
class RowGatherer {
 public:
  void gather(const GatheringJob& job, std::size_t row) {
    const ConstView in = host_view(job.in);
    const View out = host_view(job.out);
    const Shape& shape = out.shape();
    const auto y = static_cast<Index>(row % shape.height);
    const auto z = static_cast<Index>(row / shape.height % shape.depth);
    const std::size_t frame = row / shape.height / shape.depth;
    samples_.resize(in.shape().row_samples());
    of_slices_.assign(shape.row_samples(), 0);
    for_each_source<Real>(job.gathering.lines[2], z + job.first[2], [&](Index from_z, Real weight_z) {
      of_rows_.assign(shape.row_samples(), 0);
      for_each_source<Real>(job.gathering.lines[1], y + job.first[1], [&](Index from_y, Real weight_y) {
        read_row(in.slice(from_z, frame), from_y, samples_.data());
        add_row(job, weight_y);
      });
      for (std::size_t x = 0; x < of_slices_.size(); ++x) of_slices_[x] += weight_z * of_rows_[x];
    });
    write_row(out.slice(z, frame), y, of_slices_.data());
  }

 private:
  void add_row(const GatheringJob& job, Real row_weight) {
    const GatheredLine& line = job.gathering.lines[0];
    const Index channels = job.out.shape.channels;
    const Index first = job.first[0];
    const Index end = first + static_cast<Index>(job.out.shape.width);
    for (Index x = first; x < end; ++x) {
      Real* totals = &of_rows_[(x - first) * channels];
      if (line.is_plain(x)) {
        const Index pixels = std::min(line.plain.end(), end) - x;
        const Real* from = &samples_[(x + line.shift) * channels];
        for (Index k = 0; k < pixels * channels; ++k) totals[k] += row_weight * from[k];
        x += pixels - 1;
        continue;
      }
      for (Index c = 0; c < channels; ++c) {
        Real total = 0;
        for_each_source<Real>(
            line, x, [&](Index from, Real weight) { total += weight * samples_[from * channels + c]; });
        totals[c] += row_weight * total;
      }
    }
  }

  std::vector<Real> samples_, of_rows_, of_slices_;
};

}  // namespace

GatheredLine::GatheredLine(std::size_t result_count, std::vector<Share> shares, Region::Interval plain_part,
                           Index plain_shift)
    : size(result_count), plain(plain_part), shift(plain_shift), starts(result_count - plain_part.size + 1) {
  std::ranges::stable_sort(shares, {}, &Share::result);
  for (const Share& share : shares) {
    most_entries = std::max<std::size_t>(most_entries, ++starts[row_of(share.result) + 1]);
    sources.push_back(static_cast<std::int32_t>(share.source));
    weights.push_back(share.weight);
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
}

void gather_on_host(Host& host, const GatheringJob& job) {
  visit_real(job.real, [&]<class Real>(Real) {
    std::vector<RowGatherer<Real>> gatherers(most_workers(&host));
    const std::size_t rows = all_rows(job.out.shape);
    const std::size_t length = job.in.shape.row_samples();
    const std::size_t rows_each = divide_up(32 * piece_pixels, length);
    share_tasks(&host, divide_up(rows, rows_each), 64.0 * static_cast<double>(rows_each * length), 0,
                [&](std::size_t task, std::size_t worker) {
                  for (std::size_t row = task * rows_each; row < std::min(rows, (task + 1) * rows_each);
                       ++row)
                    gatherers[worker].gather(job, row);
                });
  });
}

}  // namespace clfilter::detail
