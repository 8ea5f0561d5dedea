#include "primitives/survey.hpp"

#include <mutex>

#include "primitives/host_tiles.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

template <class Bits>
Bits with_negatives_turned(Bits bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Bits>::max() : bits;
}

template <class Real>
std::int64_t key_of_real(Real value) {
  return with_negatives_turned(std::bit_cast<IntegerOf<Real>>(value + 0));  // -0 becomes 0.
}

/// In the plane, or -1 if it does not hold the sample.
Index place_in_plane(const SurveyAxis& axis, Index position) {
  position = remap(position, axis.whole, Border::reflect101);
  return position >= axis.held_begin && position < axis.held_end ? position - axis.held_begin : -1;
}

template <class Real>
class CellCounter {
 public:
  /// Gives a histogram for each channel.
  std::span<const std::uint32_t> count(const CountingJob& job, ConstView image, std::size_t frame,
                                       const std::array<Region::Interval, 3>& cell) {
    const auto& [across, down, deep] = job.survey.axes;
    const Shape& shape = image.shape();
    counts_.assign(static_cast<std::size_t>(shape.channels) * job.bins, 0);
    const bool are_bytes = size_of(shape.type) == 1;
    for (int c = 0; are_bytes && c < shape.channels; ++c) of_bytes_[c].fill(0);
    const Index z = place_in_plane(deep, cell[2].begin);
    for (Index y = cell[1].begin; z >= 0 && y < cell[1].end(); ++y) {
      const Index row = place_in_plane(down, y);
      for (Index x = cell[0].begin, pixels = 0; row >= 0 && x < cell[0].end(); x += pixels) {
        const Index place = place_in_plane(across, x);
        pixels = place >= 0 && x < across.held_end
                     ? std::min<Index>({cell[0].end() - x, across.held_end - x, piece_pixels})
                     : 1;
        if (place < 0) continue;
        const Rect piece{static_cast<std::size_t>(place),
                         static_cast<std::size_t>(row),
                         0,
                         0,
                         static_cast<std::size_t>(z),
                         1,
                         frame};
        if (are_bytes) {
          count_bytes(start_of(image, piece), pixels, shape.channels);
          continue;
        }
        Real* values = values_.with_room_for(pixels * shape.channels);
        real_loops<Real>().read(shape.type, start_of(image, piece), values, pixels * shape.channels);
        for (int c = 0; c < shape.channels; ++c)
          count_channel(job, job.rules[frame * shape.channels + c], values + c, pixels,
                        &counts_[c * job.bins]);
      }
    }
    if (are_bytes) bring_bytes_to_bins(job, frame);
    return counts_;
  }

 private:
  void count_bytes(const std::byte* samples, Index pixels, int channels) {
    for (int c = 0; c < channels; ++c) {
      for (Index x = 0; x < pixels; ++x) ++of_bytes_[c][static_cast<std::size_t>(samples[x * channels + c])];
    }
  }

  /// So each of the 256 values goes through the rule once.
  void bring_bytes_to_bins(const CountingJob& job, std::size_t frame) {
    const int channels = job.in.shape.channels;
    std::array<std::byte, 256> bytes{};
    for (std::size_t k = 0; k < bytes.size(); ++k) bytes[k] = static_cast<std::byte>(k);
    Real* values = values_.with_room_for(bytes.size());
    real_loops<Real>().read(job.in.shape.type, bytes.data(), values, bytes.size());
    for (int c = 0; c < channels; ++c) {
      for (std::size_t k = 0; k < bytes.size(); ++k)
        count_channel(job, job.rules[frame * channels + c], values + k, 1, &counts_[c * job.bins],
                      of_bytes_[c][k]);
    }
  }

  static void count_channel(const CountingJob& job, const BinRule& rule, const Real* values, Index pixels,
                            std::uint32_t* counts, std::uint32_t times = 1) {
    const Index step = job.in.shape.channels;
    const Real half_low = static_cast<Real>(rule.numbers[0]);
    const Real factor = static_cast<Real>(rule.numbers[1]);
    const Real last = static_cast<Real>(rule.numbers[2]);
    for (Index x = 0; x < pixels; ++x) {
      const Real value = values[x * step];
      if (!std::isfinite(value)) continue;
      if (!job.is_by_keys) {
        // As bin_of(). Half of a sample is exact, and so needs no fused multiply-add.
        counts[static_cast<int>(std::clamp<Real>((value / 2 - half_low) * factor, 0, last))] += times;
      } else if (const std::int64_t key = key_of_real(value); key >= rule.first_key) {
        const std::uint64_t bin = (static_cast<std::uint64_t>(key) - rule.first_key) >> rule.shift;
        if (std::cmp_less(bin, job.bins)) counts[bin] += times;
      }
    }
  }

  Cells<Real> values_;
  std::vector<std::uint32_t> counts_;
  std::array<std::array<std::uint32_t, 256>, 4> of_bytes_{};
};

}  // namespace

BinRule BinRule::of_values(const Extent& range) {
  return range.low <= range.high ? BinRule{{range.low / 2, 2, range.high - range.low}} : BinRule{};
}

BinRule BinRule::over(const Extent& range, int bins, SampleType real) {
  if (!(range.low < range.high)) return {};
  const double factor = bins / (range.high / 2 - range.low / 2);
  return {{range.low / 2, std::min(factor, real == SampleType::f64 ? 0x1p1023 : 0x1p127), bins - 1.0}};
}

std::int64_t key_of_value(double value, SampleType real) {
  return real == SampleType::f64 ? key_of_real(value) : key_of_real(static_cast<float>(value));
}

double value_of_key(std::int64_t key, SampleType real) {
  if (real == SampleType::f64) return std::bit_cast<double>(with_negatives_turned(key));
  return std::bit_cast<float>(with_negatives_turned(static_cast<std::int32_t>(key)));
}

SurveyAxis SurveyAxis::of(const Region::Interval& held, Index whole, Index tile_size, Index padded) {
  // The samples that are mirrored lie within this distance of the far end.
  const bool may_be_mirrored = padded > whole && held.end() >= whole - 1 - (padded - whole);
  const Index end = may_be_mirrored ? padded : held.end();
  const Index first_tile = held.begin / tile_size;
  return {held.begin, end,       held.begin, held.end(),
          whole,      tile_size, first_tile, (end - 1) / tile_size + 1 - first_tile};
}

void SurveyAxis::cut_into_cells_of(Index size) {
  cells_in_tile = (tile + size - 1) / size;
  cell = (tile + cells_in_tile - 1) / cells_in_tile;
  first_cell = first_tile * cells_in_tile + begin % tile / cell;
}

std::size_t SurveyAxis::cells() const {
  return (end - 1) / tile * cells_in_tile + (end - 1) % tile / cell + 1 - first_cell;
}

Region::Interval SurveyAxis::stretch(std::size_t index) const {
  const Index own = first_cell + static_cast<Index>(index);
  const Index start = own / cells_in_tile * tile + own % cells_in_tile * cell;
  const Index first = std::max<Index>(start, begin);
  return {first, static_cast<std::size_t>(
                     std::max(std::min<Index>({start + cell, (own / cells_in_tile + 1) * tile, end}), first) -
                     first)};
}

Survey Survey::of_plane(const Shape& shape) {
  const auto along = [&](std::size_t axis) {
    const Region::Interval all = Region::whole(shape).axes[axis];
    return SurveyAxis::of(all, all.end(), all.end(), all.end());
  };
  return {{along(0), along(1), along(2)}};
}

Survey Survey::in_cells_of(Index pixels) const {
  Survey cut = *this;
  const Index rows = std::min(axes[1].tile, axes[1].end - axes[1].begin);
  cut.axes[0].cut_into_cells_of(std::max<Index>(pixels / rows, pixels / 64));
  cut.axes[1].cut_into_cells_of(std::max<Index>(pixels / cut.axes[0].cell, 1));
  cut.axes[2].cut_into_cells_of(1);
  return cut;
}

std::vector<Extent> extents_on_host(Host& host, ConstView image) {
  const Shape& shape = image.shape();
  const std::size_t channels = shape.channels;
  std::vector<Extent> extents(shape.frames * channels);
  std::mutex mutex;
  for_each_tile<Cells<double>>(
      &host, shape, {.work = 32, .size = Window(piece_pixels, 64)},
      [&](Cells<double>& cells, const Rect& tile) {
        std::array<Extent, 4> found{};
        double* values = cells.with_room_for(tile.width * channels);
        for (std::size_t y = 0; y < tile.height; ++y) {
          real_loops<double>().read(shape.type, start_of(image, tile, y), values, tile.width * channels);
          for (std::size_t c = 0; c < channels; ++c) {
            Extent own = found[c];
            for (std::size_t x = c; x < tile.width * channels; x += channels) {
              if ((values[x] < own.low || values[x] > own.high) && std::isfinite(values[x]))
                own.include({values[x], values[x]});
            }
            found[c] = own;
          }
        }
        const std::scoped_lock lock(mutex);
        for (std::size_t c = 0; c < channels; ++c) extents[tile.frame * channels + c].include(found[c]);
      });
  return extents;
}

void count_on_host(Host& host, const CountingJob& job, std::span<std::uint32_t> counts) {
  constexpr Index cell_pixels = Index{1} << 18;
  const View image = host_view(job.in);
  const Survey survey = job.survey.in_cells_of(cell_pixels);
  const std::size_t channels = image.shape().channels;
  const std::size_t cells = survey.axes[0].cells() * survey.axes[1].cells() * survey.axes[2].cells();
  std::mutex mutex;
  visit_real(job.real, [&]<class Real>(Real) {
    std::vector<CellCounter<Real>> counters(host.threads());
    const auto count_cell = [&](std::size_t task, std::size_t worker) {
      std::array<Region::Interval, 3> cell;
      std::size_t tile = 0;
      for (std::size_t axis = 0, tiles = 1; axis < filtered_axes; tiles *= survey.axes[axis++].tiles) {
        const SurveyAxis& along = survey.axes[axis];
        cell[axis] = along.stretch(task % along.cells());
        tile += tiles * ((along.first_cell + task % along.cells()) / along.cells_in_tile - along.first_tile);
        task /= along.cells();
      }
      const std::span found = counters[worker].count(job, image, task, cell);
      const std::scoped_lock lock(mutex);
      for (std::size_t c = 0; c < channels; ++c) {
        std::uint32_t* total = &counts[((task * channels + c) * survey.tiles() + tile) * job.bins];
        for (int bin = 0; bin < job.bins; ++bin) total[bin] += found[c * job.bins + bin];
      }
    };
    share_tasks(&host, cells * image.shape().frames,
                64.0 * static_cast<double>(survey.axes[0].cell * survey.axes[1].cell),
                channels * job.bins * sizeof(std::uint32_t), count_cell);
  });
}

}  // namespace clfilter::detail
