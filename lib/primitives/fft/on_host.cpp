// cl/fft/ on the host. A thread takes one block at a time.

#include <atomic>
#include <deque>

#include "primitives/bordered.hpp"
#include "primitives/fft/blocks.hpp"
#include "values/strided_copy.hpp"

namespace clfilter::detail {
namespace {

/// A tile of complex numbers. Its spectrum is transposed, so that the transforms along each axis lie side by
/// side.
template <class Real>
struct ComplexTile {
  explicit ComplexTile(std::size_t cells) : parts(2 * cells + gap) {}

  Real* re() { return parts.data(); }
  Real* im() { return parts.data() + (parts.size() + gap) / 2; }
  Transforms<Real> as(std::size_t length, std::size_t batch) { return {re(), im(), length, batch}; }

  /// It keeps the two halves out of the same sets of the cache.
  static constexpr std::size_t gap = 48;
  std::vector<Real> parts;
};

template <class Real>
void transpose(const Real* from, std::size_t rows, std::size_t columns, Real* to) {
  constexpr std::size_t block = 8;
  for (std::size_t top = 0; top < rows; top += block) {
    for (std::size_t x = 0; x < columns; ++x) {
      for (std::size_t y = top; y < std::min(top + block, rows); ++y)
        to[x * rows + y] = from[y * columns + x];
    }
  }
}

template <class Real>
class BlockTransformer {
 public:
  using Tile = ComplexTile<Real>;

  explicit BlockTransformer(const FftJob& job)
      : job_(job), width_(job.tiling.side(0)), height_(job.tiling.side(1)) {
    const std::vector<double> parts = twiddles_up_to(static_cast<int>(std::max(width_, height_)));
    twiddles_.assign(parts.begin(), parts.end());
    const auto [taps, rows] = job.fold.around.window;
    auto weight = job.fold.weights.begin();
    Tile spare = new_tile();
    while (std::ssize(weights_) < job.tiling.depth) {
      Tile& slice = weights_.emplace_back(new_tile());
      for (int k = 0; k < taps * rows; ++k)
        slice.re()[k / taps * width_ + k % taps] = static_cast<Real>(*weight++ * job.weight_gain);
      to_spectrum(slice, spare);
    }
  }

  /// One channel of the block whose first output is (left, top), in some slices of a frame. Gives whether all
  /// its samples were finite.
  bool run(ConstView in, View out, const Spot& first, Index slices, std::size_t channel) {
    const Neighbourhood& around = job_.fold.around;
    bool all_finite = true;
    std::deque<Tile> seen;
    Tile sum = new_tile();
    Tile spare = new_tile();
    for (Index z = first.z; z < first.z + slices; ++z) {
      while (seen.size() < weights_.size()) {
        const Spot corner{first.x - around.anchor.x, first.y - around.anchor.y,
                          z - around.anchor_z() + std::ssize(seen), first.frame};
        all_finite = read(in, corner, channel, seen.emplace_back(new_tile())) && all_finite;
        to_spectrum(seen.back(), spare);
      }
      const bool is_deep = seen.size() > 1;
      if (is_deep) std::ranges::fill(sum.parts, 0);
      for (std::size_t dz = 0; dz < seen.size(); ++dz)
        loops_.multiply_spectra(seen[dz].as(width_, height_), weights_[dz].as(width_, height_),
                                sum.as(width_, height_), is_deep);
      loops_.transform(sum.as(width_, height_), twiddles_.data(), true);
      turn(sum, width_, height_, spare);
      loops_.transform(sum.as(height_, width_), twiddles_.data(), true);
      write(sum, out, {first.x, first.y, z, first.frame}, channel);
      seen.pop_front();
    }
    return all_finite;
  }

 private:
  Tile new_tile() const { return Tile(width_ * height_); }

  static void turn(Tile& tile, std::size_t rows, std::size_t columns, Tile& spare) {
    transpose(tile.re(), rows, columns, spare.re());
    transpose(tile.im(), rows, columns, spare.im());
    std::swap(tile, spare);
  }

  void to_spectrum(Tile& tile, Tile& spare) const {
    loops_.transform(tile.as(height_, width_), twiddles_.data(), false);
    turn(tile, height_, width_, spare);
    loops_.transform(tile.as(width_, height_), twiddles_.data(), false);
  }

  /// Two neighbouring real tiles become one complex one.
  bool read(ConstView in, const Spot& corner, std::size_t channel, Tile& tile) const {
    const std::size_t channels = in.shape().channels;
    const std::size_t second = job_.tiling.kept[0];
    const auto gain = static_cast<Real>(job_.sample_gain);
    std::vector<Real> line((second + width_) * channels);
    bool all_finite = true;
    for (std::size_t y = 0; y < std::min<std::size_t>(height_, job_.end[1] - corner.y); ++y) {
      read_bordered(in, job_.fold.around.border,
                    {corner.x, corner.y + static_cast<Index>(y), corner.z, corner.frame},
                    std::min<std::size_t>(second + width_, job_.end[0] - corner.x), line.data());
      for (const auto& [first, row] : {std::pair(std::size_t{0}, tile.re()), std::pair(second, tile.im())}) {
        for (std::size_t x = 0; x < width_; ++x) {
          const Real sample = line[(first + x) * channels + channel];
          all_finite = all_finite && std::isfinite(sample);
          row[y * width_ + x] = std::isfinite(sample) ? sample * gain : 0;
        }
      }
    }
    return all_finite;
  }

  void write(Tile& tile, View out, const Spot& first, std::size_t channel) const {
    const Shape& shape = out.shape();
    const std::size_t kept = job_.tiling.kept[0];
    const auto [left, top, z] =
        std::array<std::size_t, 3>{static_cast<std::size_t>(first.x), static_cast<std::size_t>(first.y),
                                   static_cast<std::size_t>(first.z)};
    const Rect area{left,
                    top,
                    std::min(2 * kept, shape.width - left),
                    std::min(job_.tiling.block(1), shape.height - top),
                    z,
                    1,
                    first.frame,
                    1};
    const std::size_t size = size_of(shape.type);
    Cells<Real> cells;
    Real* line = cells.with_room_for(2 * kept);
    std::vector<std::byte> samples(area.width * size);
    const StridedCopy into_channel(
        {{area.width, static_cast<Index>(size), static_cast<Index>(shape.pixel_bytes())}}, size);
    for (std::size_t y = 0; y < area.height; ++y) {
      std::copy_n(tile.re() + y * width_, kept, line);
      std::copy_n(tile.im() + y * width_, kept, line + kept);
      loops_.scale(line, static_cast<Real>(job_.scale), static_cast<Real>(job_.fold.offset), area.width);
      loops_.write(shape.type, line, samples.data(), area.width);
      into_channel.run(samples.data(), start_of(out, area, y) + channel * size);
    }
  }

  const RealLoops<Real>& loops_ = real_loops<Real>();
  const FftJob& job_;
  std::size_t width_;
  std::size_t height_;
  std::vector<Real> twiddles_;
  std::vector<Tile> weights_;  ///< The spectrum of each slice. Threads only read them.
};

}  // namespace

bool fft_on_host(Host& host, const FftJob& job, ConstView in, View out) {
  std::atomic<bool> all_finite = true;
  visit_real(job.fold.real, [&]<class Real>(Real) {
    BlockTransformer<Real> transformer(job);
    const std::size_t channels = in.shape().channels;
    const std::size_t blocks = job.count[0] * job.count[1];
    const std::size_t columns = channels * blocks * in.shape().frames;
    // A volume with few blocks is cut along Z too, though each part then transforms its own halo.
    const std::size_t each = std::max<std::size_t>(
        divide_up(job.slices.size, divide_up(2 * host.threads(), columns)), job.tiling.depth);
    const std::size_t cells = std::size_t{1} * job.tiling.side(0) * job.tiling.side(1);
    const auto run_part = [&](std::size_t task, std::size_t) {
      const std::size_t block = task / channels % blocks;
      const Spot first{job.first[0] + static_cast<Index>(block % job.count[0] * job.tiling.block(0)),
                       job.first[1] + static_cast<Index>(block / job.count[0] * job.tiling.block(1)),
                       job.slices.begin + static_cast<Index>(task / columns * each),
                       task % columns / channels / blocks};
      if (!transformer.run(in, out, first, std::min(static_cast<Index>(each), job.slices.end() - first.z),
                           task % channels))
        all_finite = false;
    };
    share_tasks(&host, columns * divide_up(job.slices.size, each), 400.0 * static_cast<double>(cells * each),
                (job.tiling.depth + 2) * 2 * cells * sizeof(Real), run_part);
  });
  return all_finite;
}

}  // namespace clfilter::detail
