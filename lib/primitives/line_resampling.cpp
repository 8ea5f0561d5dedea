#include "primitives/line_resampling.hpp"

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
class LineResampler {
 public:
  void across(const LineJob& job, const LineJob* down_first, ConstView in, View out, const Rect& piece) {
    const LineResampling& line = job.line;
    const std::size_t first = job.wanted_first + piece.x;
    const std::span taps = std::span(line.taps).subspan(first, piece.width);
    Index begin = PTRDIFF_MAX;
    Index end = PTRDIFF_MIN;
    for (const LineTaps& each : taps) {
      if (each.count == 0) continue;
      begin = std::min<Index>(begin, each.first);
      end = std::max<Index>(end, each.first + each.count);
    }
    if (begin > end) begin = end = 0;
    // Each channel of each row is a line, and a vector takes one pixel of several lines.
    constexpr std::size_t lines = lines_side_by_side;
    const std::size_t channels = out.shape().channels;
    Real* cells = lines_.with_room_for((end - begin) * lines);
    Real* mixed = mixed_.with_room_for(piece.width * lines);
    Real* results = results_.with_room_for(piece.width * channels);
    for (std::size_t top = 0, rows = 0; top < piece.height; top += rows) {
      rows = std::min(lines / channels, piece.height - top);
      for (std::size_t y = 0; y < rows; ++y) {
        const auto read_pixels = [&](std::size_t x, std::size_t count, Real* to) {
          const Rect pixels{x, piece.y + top + y, count, 1, piece.z, 1, piece.frame};
          if (down_first != nullptr) return mix_rows(*down_first, in, pixels, to);
          loops_.read(in.shape().type, start_of(in, pixels, 0), to, count * channels);
        };
        const Real* row = read_row(job, in.shape(), begin, end, read_pixels);
        copy_pixels_apart(channels, row, channels, cells + y * channels, lines, end - begin);
      }
      loops_.mix_across(cells, begin, taps, &line.weights[first * line.most_taps], line.most_taps,
                        static_cast<Real>(line.outside), mixed);
      for (std::size_t y = 0; y < rows; ++y) {
        copy_pixels_apart(channels, mixed + y * channels, lines, results, channels, piece.width);
        loops_.write(out.shape().type, results, start_of(out, piece, top + y), piece.width * channels);
      }
    }
  }

  void down(const LineJob& job, ConstView in, View out, const Rect& piece) {
    const std::size_t count = piece.width * out.shape().channels;
    Real* results = results_.with_room_for(count);
    for (std::size_t y = 0; y < piece.height; ++y) {
      mix_rows(job, in, {piece.x, piece.y + y, piece.width, 1, piece.z, 1, piece.frame}, results);
      loops_.write(out.shape().type, results, start_of(out, piece, y), count);
    }
  }

 private:
  /// Some pixels in one row of the result of a job along Y.
  void mix_rows(const LineJob& job, ConstView in, const Rect& pixels, Real* results) {
    const LineResampling& line = job.line;
    const std::size_t result = job.wanted_first + pixels.y;
    const LineTaps& taps = line.taps[result];
    rows_.resize(taps.count);
    for (Index k = 0; k < taps.count; ++k) {
      const Index row = remap(taps.first + k, static_cast<Index>(line.size), line.border);
      rows_[k] = row < 0 ? nullptr
                         : start_of(in, {pixels.x, 0, 0, 0, pixels.z, 1, pixels.frame}, row - job.held_first);
    }
    loops_.mix_rows(in.shape().type, rows_, &line.weights[result * line.most_taps], taps.origin,
                    static_cast<Real>(line.outside), results, pixels.width * in.shape().channels);
  }

  static void copy_pixels_apart(std::size_t channels, const Real* from, std::size_t from_step, Real* to,
                                std::size_t to_step, std::size_t pixels) {
    const auto copy = [&](auto count) {
      for (std::size_t x = 0; x < pixels; ++x)
        std::memcpy(to + x * to_step, from + x * from_step, count * sizeof(Real));
    };
    if (channels == 1) copy(std::integral_constant<int, 1>());
    if (channels == 2) copy(std::integral_constant<int, 2>());
    if (channels == 3) copy(std::integral_constant<int, 3>());
    if (channels == 4) copy(std::integral_constant<int, 4>());
  }

  /// The pixels of the whole row from `begin` up to `end`, with its border. Those that no tap reads may be
  /// anything. `read_pixels(x, count, to)` gives some that the plane of this shape holds.
  const Real* read_row(const LineJob& job, const Shape& shape, Index begin, Index end,
                       const auto& read_pixels) {
    const Index channels = shape.channels;
    const Index held_end = job.held_first + static_cast<Index>(shape.width);
    Real* cells = row_.with_room_for((end - begin) * channels);
    for (Index x = begin, count = 0; x < end; x += count) {
      const Index from = remap(x, static_cast<Index>(job.line.size), job.line.border);
      const bool is_held = from >= job.held_first && from < held_end;
      count = is_held && from == x ? std::min(end, held_end) - x : 1;
      Real* to = cells + (x - begin) * channels;
      if (is_held) read_pixels(from - job.held_first, count, to);
      if (from < 0) std::fill_n(to, channels, static_cast<Real>(job.line.outside));
    }
    return cells;
  }

  const RealLoops<Real>& loops_ = real_loops<Real>();
  Cells<Real> row_, lines_, mixed_, results_;
  std::vector<const std::byte*> rows_;
};

}  // namespace

LineResampling::LineResampling(std::size_t along, std::size_t from_size, std::size_t to_size,
                               Border::Mode beyond, double constant, std::size_t most,
                               const std::function<void(std::size_t, Taps&)>& taps_of)
    : axis(along),
      size(from_size),
      border(beyond),
      outside(constant),
      most_taps(std::min<std::size_t>(most, 2)),
      taps(to_size),
      weights(to_size * most),
      reach_(to_size, {INT32_MAX, 0}) {
  Taps given;
  for (std::size_t k = 0; k < to_size; ++k) {
    given.weights.clear();
    taps_of(k, given);
    // Without the weights of 0 at its ends, so that a NaN under one does not spread.
    std::span<const double> kept = given.weights;
    for (; !kept.empty() && kept.front() == 0; ++given.first) kept = kept.subspan(1);
    while (!kept.empty() && kept.back() == 0) kept = kept.first(kept.size() - 1);
    std::ranges::copy(kept, &weights[k * most]);
    bool reads_samples = false;
    for (Index tap = given.first; tap < given.first + std::ssize(kept); ++tap) {
      const auto place = static_cast<std::int32_t>(remap(tap, static_cast<Index>(size), border));
      if (place >= 0) reach_[k] = {std::min(reach_[k][0], place), std::max(reach_[k][1], place)};
      reads_samples = reads_samples || place >= 0;
    }
    if (!reads_samples) continue;
    taps[k] = {kept.size() == 1 ? reach_[k][0] : static_cast<std::int32_t>(given.first),
               static_cast<std::int32_t>(kept.size()),
               static_cast<std::int32_t>(std::ranges::max_element(kept) - kept.begin())};
  }
  // Without those weights of 0, fewer taps may do for all. Two remain, so that picks() does not depend on the
  // weights.
  for (const LineTaps& each : taps) most_taps = std::max<std::size_t>(most_taps, each.count);
  for (std::size_t k = 1; k < to_size; ++k)
    std::memmove(&weights[k * most_taps], &weights[k * most], most_taps * sizeof(double));
  weights.resize(to_size * most_taps);
  // A small step back, as at a mirror, only makes the results before it need more.
  constexpr std::int32_t longest_step_back = 1024;
  auto lowest = static_cast<std::int32_t>(size) - 1;
  std::vector<std::array<std::int32_t, 2>> in_order = reach_;
  for (std::size_t k = to_size; k-- > 0;) {
    is_in_order = is_in_order && (taps[k].count == 0 || reach_[k][0] - lowest <= longest_step_back);
    lowest = std::min(lowest, reach_[k][0]);
    in_order[k] = {lowest, std::max(lowest, reach_[k][1])};
  }
  if (is_in_order) reach_ = std::move(in_order);
}

Region::Interval LineResampling::needs(const Region::Interval& results) const {
  std::int32_t lowest = INT32_MAX;
  std::int32_t highest = 0;
  for (const auto& [low, high] : std::span(reach_).subspan(results.begin, results.size)) {
    lowest = std::min(lowest, low);
    highest = std::max(highest, high);
  }
  lowest = std::min(lowest, highest);
  return {lowest, static_cast<std::size_t>(highest - lowest) + 1};
}

void resample_line_on_host(Host& host, const LineJob& job, const LineJob* down_first) {
  const View in = host_view(job.in);
  const View out = host_view(job.out);
  const bool is_across = job.line.axis == 0;
  const TileNeeds needs{.work = (is_across ? 16.0 : 2.0) * static_cast<double>(job.line.most_taps + 4),
                        .size = is_across ? Window(256, 80) : Window(piece_pixels, 32)};
  visit_real(job.real, [&]<class Real>(Real) {
    for_each_tile<LineResampler<Real>>(
        &host, out.shape(), needs, [&](LineResampler<Real>& room, const Rect& tile) {
          is_across ? room.across(job, down_first, in, out, tile) : room.down(job, in, out, tile);
        });
  });
}

}  // namespace clfilter::detail
