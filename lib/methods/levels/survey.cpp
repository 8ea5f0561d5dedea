#include "methods/levels/survey.hpp"

#include "graph/region.hpp"
#include "methods/common/lists.hpp"
#include "methods/common/pointwise.hpp"
#include "methods/pointwise/expression.hpp"

namespace clfilter::detail {
namespace {

static_assert(sizeof(Survey) == 264);

/// As in cl/levels/count.cl.
template <class Real>
struct DeviceBinRule {
  std::array<Real, 4> numbers;
  std::int64_t first_key, shift;
};

struct SurveyLaunch {
  SurveyLaunch(const Target& target, SampleType real, const Plane& in, const Survey& uncut, const char* entry,
               const char* file, Constants constants)
      : program(pixel_program(target, real,
                              {entry,
                               {"common/border.cl", "levels/bins.cl", "levels/cells.cl", file},
                               constants.set("CHANNELS", in.shape.channels).set("IN_TYPE", in.shape.type)},
                              &Profile::counting, {})),
        arguments(real) {
    const Schedule& schedule = program.schedule;
    // A GPU's work-items each go along a row too.
    const std::size_t pixels =
        schedule.group_length() * schedule.group_rows() * (schedule.sweep == 1 ? 4 : 1);
    const Survey survey = uncut.in_cells_of(static_cast<Index>(pixels));
    grid = {survey.axes[0].cells() * in.shape.channels,
            survey.axes[1].cells(),
            64.0 * static_cast<double>(in.shape.row_samples() * in.shape.height),
            SIZE_MAX,
            survey.axes[2].cells(),
            in.shape.frames};
    arguments.plane(in).value_of("Survey", survey);
  }

  ScheduledProgram program;
  Arguments arguments;
  Grid grid{};
};

template <class Real>
void find_extents(Lowering& lowering, SampleType real, const Plane& in, std::span<Extent> extents) {
  SurveyLaunch launch(lowering, real, in, Survey::of_plane(in.shape), "find_range", "levels/range.cl", {});
  std::vector<std::array<Real, 2>> ends(launch.grid.groups());
  const auto buffer = lowering.allocate(std::span(ends).size_bytes());
  lowering.launch(launch.program, launch.grid, launch.arguments.buffer(buffer));
  lowering.read(*buffer, std::as_writable_bytes(std::span(ends)));
  const std::size_t channels = in.shape.channels;
  for (std::size_t k = 0; k < ends.size(); ++k)
    extents[k / (ends.size() / in.shape.frames) * channels + k % channels].include({ends[k][0], ends[k][1]});
}

template <class Real>
std::shared_ptr<Buffer> launch_counting(Lowering& lowering, const CountingJob& job) {
  const std::size_t local_bins = std::min<std::size_t>(4096, lowering.local_memory() / sizeof(std::uint32_t));
  SurveyLaunch launch(lowering, job.real, job.in, job.survey, "count_samples", "levels/count.cl",
                      Constants().set("BY_KEYS", job.is_by_keys).set("LOCAL_BINS", local_bins));
  std::vector<DeviceBinRule<Real>> rules(job.rules.size());
  std::ranges::transform(job.rules, rules.begin(), [](const BinRule& rule) {
    const auto [half_low, factor, last] = rule.numbers;
    return DeviceBinRule<Real>{
        {static_cast<Real>(half_low), static_cast<Real>(factor), static_cast<Real>(last), 0},
        rule.first_key,
        rule.shift};
  });
  const auto rules_buffer = lowering.allocate(std::span(rules).size_bytes());
  lowering.write(*rules_buffer, std::as_bytes(std::span(rules)));
  auto counts = filled_words(lowering, job.rules.size() * job.survey.tiles() * job.bins, 0);
  lowering.launch(launch.program, launch.grid,
                  launch.arguments.buffer(rules_buffer).int32(job.bins).buffer(counts));
  return counts;
}

}  // namespace

std::vector<Extent> measure_extents(Lowering& lowering, SampleType real, const Plane& in) {
  std::vector<Extent> extents(in.shape.frames * in.shape.channels);
  if (lowering.is_host()) {
    lowering.on_host("range", [&](Host& host) { extents = extents_on_host(host, host_view(in)); });
  } else {
    visit_real(real, [&]<class Real>(Real) { find_extents<Real>(lowering, real, in, extents); });
  }
  // Devices differ on which zero is the lesser.
  for (Extent& each : extents) each = {each.low + 0.0, each.high + 0.0};
  return extents;
}

Extent measure_extent(Lowering& lowering, SampleType real, const Plane& in) {
  Extent all;
  for (const Extent& each : measure_extents(lowering, real, in)) all.include(each);
  return all;
}

bool any_sample_differs(Lowering& lowering, SampleType real, const Plane& first, const Plane& second) {
  const Expression a = first_sample();
  const Expression b = second_sample();
  const Expression differs = choose(is_nan(a), is_equal(b, b), Expression(Operator::unequal, {a, b}));
  const Plane differences = lowering.allocate_image(with_type(first.shape, SampleType::boolean));
  emit_expression(lowering, {differs, real, std::array{first, second}, differences});
  return measure_extent(lowering, real, differences).high > 0;
}

std::shared_ptr<Buffer> histograms_on_device(Lowering& lowering, const CountingJob& job) {
  return job.real == SampleType::f64 ? launch_counting<double>(lowering, job)
                                     : launch_counting<float>(lowering, job);
}

void count_samples(
    Lowering& lowering, const CountingJob& job,
    const std::function<void(std::size_t, std::size_t, std::span<const std::uint32_t>)>& take) {
  const Shape& shape = job.in.shape;
  const std::size_t channels = shape.channels;
  const std::size_t tiles = job.survey.tiles();
  const std::size_t bins_each = channels * tiles * job.bins;
  constexpr std::size_t most_bins_at_once = std::size_t{1} << 22;
  const std::size_t frames_at_once = lowering.how_many_to_spare(
      std::clamp<std::size_t>(most_bins_at_once / bins_each, 1, shape.frames), 4 * bins_each);
  // A bin holds less than 2^32, so a larger frame is counted in slabs, along its longest axis.
  const auto size_of_axis = [](const SurveyAxis& axis) { return axis.held_end - axis.held_begin; };
  const auto longest = static_cast<std::size_t>(std::ranges::max_element(job.survey.axes, {}, size_of_axis) -
                                                job.survey.axes.begin());
  const SurveyAxis& cut = job.survey.axes[longest];
  const auto slab = static_cast<Index>(divide_up(
      size_of_axis(cut), divide_up(shape.width * shape.height * shape.depth, std::size_t{1} << 30)));
  for (std::size_t frame = 0; frame < shape.frames; frame += frames_at_once) {
    const std::size_t frames = std::min(frames_at_once, shape.frames - frame);
    for (Index first = 0; first < size_of_axis(cut); first += slab) {
      Region part = Region::whole(shape);
      part.axes[3] = {static_cast<Index>(frame), frames};
      part.axes[longest] = {first,
                            static_cast<std::size_t>(std::min<Index>(slab, size_of_axis(cut) - first))};
      const Plane in = job.in.crop(rect_within(Region::whole(shape), part));
      CountingJob some{job.real,   in,
                       job.survey, job.rules.subspan(frame * channels, frames * channels),
                       job.bins,   job.is_by_keys};
      some.survey.axes[longest].held_begin = cut.held_begin + first;
      some.survey.axes[longest].held_end = cut.held_begin + part.axes[longest].end();
      std::vector<std::uint32_t> counts(frames * bins_each);
      if (lowering.is_host()) {
        lowering.on_host("histogram", [&](Host& host) { count_on_host(host, some, counts); });
      } else {
        lowering.read(*histograms_on_device(lowering, some), std::as_writable_bytes(std::span(counts)));
      }
      for (std::size_t k = 0; k < frames * channels * tiles; ++k)
        take(frame * channels + k / tiles, k % tiles, std::span(counts).subspan(k * job.bins, job.bins));
    }
  }
}

}  // namespace clfilter::detail
