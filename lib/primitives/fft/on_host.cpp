// cl/fft/ in plain C++, one channel of one block at a time.

#include <deque>

#include "primitives/fft/blocks.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

/// Not std::complex, whose product rounds as the compiler likes.
template <class Real>
struct ComplexNumber {
  ComplexNumber operator+(ComplexNumber other) const { return {re + other.re, im + other.im}; }
  ComplexNumber operator-(ComplexNumber other) const { return {re - other.re, im - other.im}; }
  ComplexNumber operator*(ComplexNumber other) const {
    return {std::fma(re, other.re, -(im * other.im)), std::fma(re, other.im, im * other.re)};
  }
  ComplexNumber conjugate() const { return {re, -im}; }
  /// This plus a * conjugate(weight).
  ComplexNumber with_product(ComplexNumber a, ComplexNumber weight) const {
    return {std::fma(a.im, weight.im, std::fma(a.re, weight.re, re)),
            std::fma(-a.re, weight.im, std::fma(a.im, weight.re, im))};
  }

  Real re = 0;
  Real im = 0;
};

template <class Real>
class BlockTransformer {
 public:
  using Complex = ComplexNumber<Real>;
  using Tile = std::vector<Complex>;

  explicit BlockTransformer(const FftJob& job)
      : job_(job),
        width_(job.tiling.side(0)),
        height_(job.tiling.side(1)),
        weights_(job.tiling.depth, Tile(width_ * height_)) {
    const std::vector<double> parts = twiddles_up_to(static_cast<int>(std::max(width_, height_)));
    for (std::size_t k = 0; k < parts.size(); k += 2)
      twiddles_.push_back({static_cast<Real>(parts[k]), static_cast<Real>(parts[k + 1])});
    const auto [taps, rows] = job.fold.around.window;
    auto weight = job.fold.weights.begin();
    for (Tile& slice : weights_) {
      for (int k = 0; k < taps * rows; ++k)
        slice[k / taps * width_ + k % taps].re = static_cast<Real>(*weight++ * job.weight_gain);
      to_spectrum(slice);
    }
  }

  /// The block whose first output is (left, top), in all slices of a frame. Gives whether all its samples
  /// were finite.
  bool run(ConstView in, View out, Index left, Index top, std::size_t frame) const {
    const Neighbourhood& around = job_.fold.around;
    bool all_finite = true;
    std::deque<std::vector<Tile>> seen;
    for (Index z = job_.slices.begin; z < job_.slices.end(); ++z) {
      while (seen.size() < weights_.size()) {
        seen.push_back(read(
            in,
            {left - around.anchor.x, top - around.anchor.y, z - around.anchor_z() + std::ssize(seen), frame},
            all_finite));
        for (Tile& tile : seen.back()) to_spectrum(tile);
      }
      std::vector<Tile> tiles;
      for (std::size_t channel = 0; channel < seen[0].size(); ++channel) {
        Tile& tile = tiles.emplace_back(weighted(seen, channel));
        for (std::size_t y = 0; y < height_; ++y) inverse(std::span(tile).subspan(y * width_, width_), 1);
        inverse(tile, width_);
      }
      write(tiles, out.slice(z, frame), left, top);
      seen.pop_front();
    }
    return all_finite;
  }

 private:
  Tile weighted(const std::deque<std::vector<Tile>>& seen, std::size_t channel) const {
    Tile sum(width_ * height_);
    for (std::size_t dz = 0; dz < seen.size(); ++dz) {
      const Tile& tile = seen[dz][channel];
      for (std::size_t k = 0; k < sum.size(); ++k)
        sum[k] = seen.size() == 1 ? tile[k] * weights_[0][k].conjugate()
                                  : sum[k].with_product(tile[k], weights_[dz][k]);
    }
    return sum;
  }

  std::vector<Tile> read(ConstView in, const Spot& corner, bool& all_finite) const {
    const auto [left, top, z, frame] = corner;
    const std::size_t channels = in.shape().channels;
    const std::size_t second = job_.tiling.kept[0];
    std::vector<Tile> tiles(channels, Tile(width_ * height_));
    std::vector<Real> line((second + width_) * channels);
    for (std::size_t y = 0; y < std::min<std::size_t>(height_, job_.end[1] - top); ++y) {
      read_bordered(in, job_.fold.around.border, {left, top + static_cast<Index>(y), z, frame},
                    std::min<std::size_t>(second + width_, job_.end[0] - left), line.data());
      for (Real& sample : line) {
        all_finite = all_finite && std::isfinite(sample);
        sample = std::isfinite(sample) ? sample * static_cast<Real>(job_.sample_gain) : 0;
      }
      for (std::size_t k = 0; k < width_ * channels; ++k)
        tiles[k % channels][y * width_ + k / channels] = {line[k], line[k + second * channels]};
    }
    return tiles;
  }

  void write(const std::vector<Tile>& tiles, View out, std::size_t left, std::size_t top) const {
    const std::size_t channels = tiles.size();
    const std::size_t kept = job_.tiling.kept[0];
    const Rect area{left, top, std::min(2 * kept, out.shape().width - left),
                    std::min(job_.tiling.block(1), out.shape().height - top)};
    std::vector<Real> line(area.width * channels);
    for (std::size_t y = 0; y < area.height; ++y) {
      for (std::size_t k = 0; k < line.size(); ++k) {
        const Complex z = tiles[k % channels][y * width_ + k / channels % kept];
        line[k] = std::fma(k / channels < kept ? z.re : z.im, static_cast<Real>(job_.scale),
                           static_cast<Real>(job_.fold.offset));
      }
      write_row(out.crop(area), y, line.data());
    }
  }

  void to_spectrum(Tile& tile) const {
    forward(tile, width_);
    for (std::size_t y = 0; y < height_; ++y) forward(std::span(tile).subspan(y * width_, width_), 1);
  }

  /// Of `batch` transforms that lie side by side.
  void forward(std::span<Complex> cells, std::size_t batch) const {
    std::size_t length = cells.size() / batch;
    for (; length >= 4; length /= 4) stage_of_four(cells, batch, length / 4, false);
    if (length == 2) stage_of_two(cells, batch);
  }

  void inverse(std::span<Complex> cells, std::size_t batch) const {
    const bool is_odd = std::countr_zero(cells.size() / batch) % 2 == 1;
    if (is_odd) stage_of_two(cells, batch);
    for (std::size_t quarter = is_odd ? 2 : 1; quarter * batch < cells.size(); quarter *= 4)
      stage_of_four(cells, batch, quarter, true);
  }

  static std::array<Complex, 4> butterfly(const std::array<Complex, 4>& z, bool is_inverse) {
    const Complex odd_difference = z[1] - z[3];
    const Complex turned{odd_difference.im, -odd_difference.re};
    const Complex first = (z[0] - z[2]) + turned;
    const Complex third = (z[0] - z[2]) - turned;
    return {(z[0] + z[2]) + (z[1] + z[3]), is_inverse ? third : first, (z[0] + z[2]) - (z[1] + z[3]),
            is_inverse ? first : third};
  }

  void stage_of_four(std::span<Complex> cells, std::size_t batch, std::size_t quarter,
                     bool is_inverse) const {
    const std::size_t span = quarter * batch;
    for (std::size_t start = 0; start < cells.size(); start += 4 * span) {
      for (std::size_t k = 0; k < span; ++k) {
        Complex* const at = &cells[start + k];
        std::array<Complex, 4> z{at[0], at[span], at[2 * span], at[3 * span]};
        if (!is_inverse) z = butterfly(z, false);
        const Complex* const factors = &twiddles_[3 * (quarter + k / batch)];
        for (std::size_t m = 1; m < 4; ++m)
          z[m] = z[m] * (is_inverse ? factors[m - 1].conjugate() : factors[m - 1]);
        if (is_inverse) z = butterfly(z, true);
        for (std::size_t m = 0; m < 4; ++m) at[m * span] = z[m];
      }
    }
  }

  static void stage_of_two(std::span<Complex> cells, std::size_t batch) {
    for (std::size_t start = 0; start < cells.size(); start += 2 * batch) {
      for (std::size_t k = start; k < start + batch; ++k)
        std::tie(cells[k], cells[k + batch]) =
            std::tuple(cells[k] + cells[k + batch], cells[k] - cells[k + batch]);
    }
  }

  const FftJob& job_;
  std::size_t width_;
  std::size_t height_;
  Tile twiddles_;
  std::vector<Tile> weights_;  ///< The spectrum of each slice.
};

}  // namespace

bool fft_on_host(Progress& progress, const FftJob& job, ConstView in, View out) {
  return visit_real(job.fold.real, [&]<class Real>(Real) {
    const BlockTransformer<Real> transformer(job);
    const std::size_t blocks = job.count[0] * job.count[1];
    bool all_finite = true;
    for (std::size_t index = 0; index < blocks * in.shape().frames; ++index) {
      const std::size_t k = index % blocks;
      const Index left = job.first[0] + static_cast<Index>(k % job.count[0] * job.tiling.block(0));
      const Index top = job.first[1] + static_cast<Index>(k / job.count[0] * job.tiling.block(1));
      all_finite = transformer.run(in, out, left, top, index / blocks) && all_finite;
      progress.advance(200.0 * job.tiling.side(0) * job.tiling.side(1) * static_cast<double>(job.slices.size),
                       static_cast<double>(index + 1) / static_cast<double>(blocks * in.shape().frames));
    }
    return all_finite;
  });
}

}  // namespace clfilter::detail
