#include "operations/srad/histogram.hpp"

#include <numeric>

#include "operations/common/window.hpp"

namespace clfilter::detail {
namespace {

/// A float's bits below these tell the values of a bin apart.
constexpr int bits_within_bin = 19;

void count_on_reference(ConstView image, PerChannel<Histogram>& histograms) {
  const std::size_t channels = image.shape().channels;
  std::vector<float> values(piece_pixels * channels);
  for_each_piece(image.shape(), [&](const Rect& piece, double) {
    read_row(image.crop(piece), 0, values.data());
    for (std::size_t x = 0; x < piece.width * channels; ++x) {
      const std::uint32_t bin =
          (std::bit_cast<std::uint32_t>(values[x]) >> bits_within_bin) - Histogram::first_bin;
      if (bin < Histogram::bins) ++histograms[piece.frame * channels + x % channels].counts[bin];
    }
  });
}

void count_on_device(Session& session, const Plane& in, PerChannel<Histogram>& histograms) {
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    const Constants constants =
        sample_constants(in, in).set("FIRST_BIN", Histogram::first_bin).set("BINS", Histogram::bins);
    return ScheduledSource{schedule, {"histogram", {"srad/histogram.cl"}, constants}};
  };
  const bool is_low = in.shape.height < 64;
  const ScheduledProgram program = session.choose(
      {"",
       in.shape.type,
       {is_low ? Schedule::vector(Method::direct, 64, 65536) : Schedule::vector(Method::direct, 128, 4096)},
       {},
       {{.rows = is_low ? 64 : 256, .group_x = 256, .sweep = is_low ? 256 : 1}},
       source_for});
  const Grid grid = Grid::over(in, program.schedule, 64);
  const std::size_t channels = in.shape.channels;
  std::vector<std::uint32_t> counts(grid.groups() * channels * Histogram::bins);
  const auto buffer = session.allocate(counts.size() * sizeof(std::uint32_t));
  session.launch(program, grid, Arguments(in.shape.type).plane(in).buffer(buffer));
  session.queue().read(*buffer, 0, std::as_writable_bytes(std::span(counts)));
  for (std::size_t k = 0; k < grid.groups() * channels; ++k) {
    auto& total = histograms[k / channels / (grid.groups() / grid.frames) * channels + k % channels].counts;
    for (std::size_t bin = 0; bin < Histogram::bins; ++bin) total[bin] += counts[k * Histogram::bins + bin];
  }
}

}  // namespace

void Histogram::include(const Histogram& other) {
  for (std::size_t bin = 0; bin < bins; ++bin) counts[bin] += other.counts[bin];
}

double Histogram::median() const {
  double left = static_cast<double>(std::reduce(counts.begin(), counts.end())) / 2;
  for (std::uint32_t bin = 0; bin < bins && left > 0; left -= static_cast<double>(counts[bin++])) {
    const auto count = static_cast<double>(counts[bin]);
    if (left <= count)
      return std::bit_cast<float>(((first_bin + bin) << bits_within_bin) +
                                  static_cast<std::uint32_t>(std::ldexp(left / count, bits_within_bin)));
  }
  return 0;
}

PerChannel<Histogram> count_variations(Session& session, const Plane& variations) {
  PerChannel<Histogram> histograms(variations.shape.frames * variations.shape.channels);
  if (session.on_reference()) {
    count_on_reference(host_view(variations), histograms);
  } else {
    count_on_device(session, variations, histograms);
  }
  return histograms;
}

}  // namespace clfilter::detail
