#include "methods/common/window.hpp"
#include "methods/profile.hpp"
#include "methods/srad/srad.hpp"

namespace clfilter::detail {
namespace {

void count_on_device(Lowering& lowering, const Plane& in, PerChannel<Histogram>& histograms) {
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    const Constants constants =
        sample_constants(in, in).set("FIRST_BIN", Histogram::first_bin).set("BINS", Histogram::bins);
    return ScheduledSource{schedule, {"histogram", {"srad/histogram.cl"}, constants}};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", in.shape.type, default_schedules(lowering, &Profile::srad_histograms, {.rows = in.shape.height}),
       source_for});
  const Grid grid = Grid::over(in, program.schedule, 64);
  const std::size_t channels = in.shape.channels;
  std::vector<std::uint32_t> counts(grid.groups() * channels * Histogram::bins);
  const auto buffer = lowering.allocate(counts.size() * sizeof(std::uint32_t));
  lowering.launch(program, grid, Arguments(in.shape.type).plane(in).buffer(buffer));
  lowering.read(*buffer, std::as_writable_bytes(std::span(counts)));
  for (std::size_t k = 0; k < grid.groups() * channels; ++k) {
    auto& total = histograms[k / channels / (grid.groups() / grid.frames) * channels + k % channels].counts;
    for (std::size_t bin = 0; bin < Histogram::bins; ++bin) total[bin] += counts[k * Histogram::bins + bin];
  }
}

}  // namespace

PerChannel<Histogram> count_variations(Lowering& lowering, const Plane& variations) {
  PerChannel<Histogram> histograms(variations.shape.frames * variations.shape.channels);
  if (lowering.is_host()) {
    lowering.on_host("histogram",
                     [&](Host&) { count_variations_on_host(host_view(variations), histograms); });
  } else {
    count_on_device(lowering, variations, histograms);
  }
  return histograms;
}

}  // namespace clfilter::detail
