// Contrast-limited adaptive histogram equalisation (Zuiderveld 1994), with OpenCV's tiles and rounding.

#include <numeric>

#include "methods/levels/equalise.hpp"
#include "operations/common/declaring.hpp"
#include "operations/levels/search.hpp"
#include "operations/levels/stretch.hpp"
#include "values/wide_integer.hpp"

namespace clfilter::detail {
namespace {

constexpr std::size_t most_table_entries = std::size_t{1} << 28;

/// How tiles cover an image. Unless they fit along all axes, each axis gets the next larger size, and sees
/// the image mirrored beyond its end.
struct TileLayout {
  TileLayout(const Shape& shape, const PerAxis<double>& wanted) {
    bool all_fit = true;
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      whole[axis] = Region::whole(shape).axes[axis].end();
      count[axis] = std::clamp<Index>(static_cast<Index>(wanted[axis]), 1, whole[axis]);
      all_fit = all_fit && whole[axis] % count[axis] == 0;
    }
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      size[axis] = whole[axis] / count[axis] +
                   (all_fit || whole[axis] == 1 || (axis == 2 && whole[2] % count[2] == 0) ? 0 : 1);
  }

  std::size_t all() const { return count[0] * count[1] * count[2]; }

  PerAxis<Index> whole{}, count{}, size{};
};

struct ClaheSetup {
  /// Whether each of the type's values has a bin, and not each 256th of the image's range.
  bool has_value_bins() const {
    return integers && size_of(*integers) <= 2 && integers != SampleType::boolean;
  }
  bool is_of_bytes() const { return has_value_bins() && size_of(integers.value()) == 1; }
  int all_bins() const { return has_value_bins() && !is_of_bytes() ? 65536 : 256; }
  /// The highest entry of a table.
  int top() const { return is_of_bytes() ? 255 : 65535; }
  /// The part of a tile's samples that a bin keeps at most, times 2^63. It is rounded up, so that a limit
  /// which is whole but for rounding stays so.
  std::uint64_t share() const {
    const double part = clip == 0 ? 1 : std::min(clip / all_bins() * (1 + 0x1p-50), 1.0);
    return static_cast<std::uint64_t>(std::ceil(part * 0x1p63));
  }

  SampleType real;
  Shape shape;
  TileLayout tiles;
  std::optional<SampleType> integers;
  double clip;
  Stretch stretch;
};

/// Fills a tile's table. Only the bins within the image's range are held, and the first of those is bin
/// `first` of all.
void fill_table(const ClaheSetup& setup, std::vector<std::uint64_t> counts, int first,
                std::span<std::int32_t> table) {
  counts.resize(table.size());
  const auto samples = static_cast<std::int64_t>(std::reduce(counts.begin(), counts.end()));
  const std::uint64_t limit = std::max<std::uint64_t>((WideInteger(2 * samples) * setup.share()).high, 1);
  for (std::uint64_t& count : counts) count = std::min(count, limit);
  const int bins = setup.all_bins();
  const int top = setup.top();
  const auto excess = device_code::shared_out(
      samples - static_cast<std::int64_t>(std::reduce(counts.begin(), counts.end())), bins);
  std::int64_t below = 0;
  for (int k = 0; k < std::ssize(table); ++k) {
    below += static_cast<std::int64_t>(counts[k]);
    table[k] = device_code::table_entry(first + k, bins, below, excess, samples, top);
  }
}

/// Its first round finds the range of each series, unless they are bytes. What it concludes starts with those
/// ranges, and after the last round goes on with a table for each series and tile.
class Clahe final : public Filter {
 public:
  Clahe(const ClaheSetup& setup, ImageNumber key)
      : Filter({.name = "clahe",
                .fixed_bytes = channels_at_once(setup.shape) * setup.tiles.all() * setup.all_bins() * 2 *
                               sizeof(std::uint32_t),
                .measures = Measures::when_cut,
                .measuring_rounds = setup.is_of_bytes() ? 1 : 2,
                .is_anchored = true}),
        setup_(setup),
        key_(key) {}

  Measurement measure(const MeasureCall& call) const override {
    const std::size_t first = first_series(setup_.shape, call.region);
    const std::vector<Extent> ranges = ranges_in(call.earlier);
    if (ranges.empty()) return tally_extents(call.lowering, setup_.real, call.in(), first);
    std::vector<BinRule> rules;
    for (const Extent& range :
         std::span(ranges).subspan(first, call.in().shape.frames * call.in().shape.channels))
      rules.push_back(rule_for(range));
    const TileLayout& tiles = setup_.tiles;
    const Survey survey = survey_of(call.region);
    return tally_counts(
        call.lowering, {setup_.real, call.in(), survey, rules, static_cast<int>(bins_for(ranges)), false},
        [&](std::size_t series, std::size_t tile) {
          std::uint64_t number = (first + series) * tiles.all();
          for (std::size_t axis = 0, step = 1; axis < filtered_axes; step *= tiles.count[axis++]) {
            number += step * (survey.axes[axis].first_tile + tile % survey.axes[axis].tiles);
            tile /= survey.axes[axis].tiles;
          }
          return number;
        });
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged_tallies(first, second);
  }

  Measurement conclude(Measurement merged, const Measurement& earlier) const override {
    const std::vector<Extent> ranges = ranges_in(earlier);
    if (ranges.empty()) {
      std::vector<Extent> found = extents_in(merged, series());
      if (series() * setup_.tiles.all() * bins_for(found) > most_table_entries)
        throw InvalidArgument(
            "the tables of clahe would have more than 2^28 entries; use fewer tiles or frames, or rescale "
            "the image first");
      return as_measurement(found);
    }
    const std::vector<Tally> tallies = records_in<Tally>(merged);
    const std::size_t bins = bins_for(ranges);
    std::vector<std::int32_t> tables(series() * setup_.tiles.all() * bins);
    for (std::size_t k = 0; k < series() * setup_.tiles.all(); ++k) {
      const Extent& range = ranges[k / setup_.tiles.all()];
      const double first = setup_.has_value_bins() && range.low <= range.high
                               ? range.low - lowest_of(setup_.integers.value())
                               : 0;
      fill_table(setup_, histogram_in(tallies, k), static_cast<int>(first),
                 std::span(tables).subspan(k * bins, bins));
    }
    Measurement concluded = as_measurement(ranges);
    concluded.resize(2 * series() + divide_up(tables.size(), 2));
    std::ranges::copy(std::as_bytes(std::span(tables)),
                      std::as_writable_bytes(std::span(concluded).subspan(2 * series())).begin());
    return concluded;
  }

  void run(const FilterCall& call) const override {
    if (!call.uncut) return apply_tables(call, call.measured(key_));
    if (setup_.all_bins() == 256 && makes_short_tables(call.lowering, call.in()))
      return equalise_on_device(call);
    apply_tables(
        call, measure_in_rounds([&](const Measurement& earlier) {
          return measure({call.lowering, call.inputs, call.placement.held, call.placement.held, earlier});
        }));
  }

 private:
  Survey survey_of(const Region& region) const {
    const TileLayout& tiles = setup_.tiles;
    const auto along = [&](std::size_t axis) {
      return SurveyAxis::of(region.axes[axis], tiles.whole[axis], tiles.size[axis],
                            tiles.size[axis] * tiles.count[axis]);
    };
    return {{along(0), along(1), along(2)}};
  }

  /// The histograms and the tables stay on the device, so that the host waits for the ranges at most.
  void equalise_on_device(const FilterCall& call) const {
    const Shape& shape = call.out.shape;
    const std::vector<Extent> ranges =
        setup_.is_of_bytes() ? ranges_in({}) : measure_extents(call.lowering, setup_.real, call.in());
    for (std::size_t frame = 0; frame < shape.frames; ++frame) {
      const Rect area{0, 0, shape.width, shape.height, 0, 0, frame, 1};
      const Plane in = call.in().crop(area);
      const Plane out = call.out.crop(area);
      EqualiseJob job{setup_.real, in, out, grid_for(call.placement.held, 256), scales()};
      std::vector<BinRule> rules;
      for (const Extent& range : std::span(ranges).subspan(frame * shape.channels, shape.channels))
        std::ranges::copy(rules.emplace_back(rule_for(range)).numbers, std::back_inserter(job.numbers));
      emit_equalising_anew(call.lowering, job,
                           {setup_.real, in, survey_of(call.placement.held), rules, 256, false},
                           setup_.share(), setup_.top());
    }
  }

  void apply_tables(const FilterCall& call, const Measurement& concluded) const {
    const std::vector<Extent> ranges = ranges_in(concluded);
    const std::size_t bins = bins_for(ranges);
    if (ranges.empty() ||
        concluded.size() != 2 * series() + divide_up(series() * setup_.tiles.all() * bins, 2))
      refuse_measurement();
    const std::span tables = std::as_bytes(std::span(concluded).subspan(2 * series()));
    const Shape& shape = call.out.shape;
    for (std::size_t frame = 0; frame < shape.frames; ++frame) {
      const Rect area{0, 0, shape.width, shape.height, 0, 0, frame, 1};
      const Plane in = call.in().crop(area);
      const Plane out = call.out.crop(area);
      EqualiseJob job{setup_.real, in, out, grid_for(call.placement.held, bins), scales()};
      for (int c = 0; c < shape.channels; ++c) {
        const std::size_t own = first_series(setup_.shape, call.placement.held) + frame * shape.channels + c;
        const BinRule rule = rule_for(ranges[own]);
        job.numbers.insert(job.numbers.end(), rule.numbers.begin(), rule.numbers.end());
        add_held_tables(job, tables.subspan(own * setup_.tiles.all() * bins * sizeof(std::int32_t)));
      }
      emit_equalising(call.lowering, job);
    }
  }

  std::size_t series() const { return setup_.shape.frames * setup_.shape.channels; }

  /// None before they are known.
  std::vector<Extent> ranges_in(const Measurement& concluded) const {
    if (setup_.is_of_bytes())
      return std::vector(series(),
                         Extent{lowest_of(setup_.integers.value()), full_scale(setup_.integers.value())});
    if (!concluded.empty() && concluded.size() < 2 * series()) refuse_measurement();
    return records_in<Extent>(std::span(concluded).first(concluded.empty() ? 0 : 2 * series()));
  }

  BinRule rule_for(const Extent& range) const {
    return setup_.has_value_bins() ? BinRule::of_values(range) : BinRule::over(range, 256, setup_.real);
  }

  std::size_t bins_for(std::span<const Extent> ranges) const {
    double last = 0;
    for (const Extent& range : ranges) last = std::max(last, rule_for(range).numbers[2]);
    return static_cast<std::size_t>(last) + 1;
  }

  std::vector<double> scales() const {
    const auto tiles_a_pixel = [&](std::size_t axis) {
      return 1 / static_cast<double>(setup_.tiles.size[axis]);
    };
    return {tiles_a_pixel(0), tiles_a_pixel(1), tiles_a_pixel(2), setup_.stretch.length / setup_.top(),
            setup_.stretch.lowest};
  }

  /// With the tiles that a region's pixels lie in or beside.
  device_code::TileGrid grid_for(const Region& region, std::size_t bins) const {
    const TileLayout& tiles = setup_.tiles;
    device_code::TileGrid grid{};
    grid.bins = static_cast<int>(bins);
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const Index first = std::max<Index>(region.axes[axis].begin / tiles.size[axis] - 1, 0);
      grid.first[axis] = region.axes[axis].begin;
      grid.tiles[axis] = static_cast<int>(tiles.count[axis]);
      grid.first_held[axis] = static_cast<int>(first);
      grid.held[axis] = static_cast<int>(
          std::min((region.axes[axis].end() - 1) / tiles.size[axis] + 2, tiles.count[axis]) - first);
    }
    return grid;
  }

  static void add_held_tables(EqualiseJob& job, std::span<const std::byte> all) {
    const device_code::TileGrid& grid = job.grid;
    const std::size_t each = static_cast<std::size_t>(grid.held[0]) * grid.bins;
    for (int row = 0; row < grid.held[1] * grid.held[2]; ++row) {
      const std::size_t first =
          (static_cast<std::size_t>(grid.first_held[2] + row / grid.held[1]) * grid.tiles[1] +
           grid.first_held[1] + row % grid.held[1]) *
              grid.tiles[0] +
          grid.first_held[0];
      job.tables.resize(job.tables.size() + each);
      const std::span to = std::as_writable_bytes(std::span(job.tables).last(each));
      std::ranges::copy(all.subspan(first * grid.bins * sizeof(std::int32_t), to.size()), to.begin());
    }
  }

  ClaheSetup setup_;
  ImageNumber key_;
};

/// Without a number for Z, each slice is on its own, as under a flat window. Python gives 0 for that.
std::vector<double> tiles_in(const Settings& settings) {
  std::vector<double> counts = setting<std::vector<double>>(settings, "tiles");
  if (counts.size() == 3 && counts[2] == 0) counts.pop_back();
  for (const double count : counts) {
    if (count < 1 || count > 256 || count != std::floor(count))
      throw InvalidArgument(cat("there are 1 to 256 tiles along an axis, not ", count));
  }
  return counts;
}

void plan_clahe(GraphBuilder& builder, const Settings& settings) {
  const Shape shape = builder.shape();
  const std::vector<double> given = tiles_in(settings);
  PerAxis<double> counts = along_axes_of(shape, given);
  if (given.size() == 2) counts[2] = static_cast<double>(shape.depth);
  const ClaheSetup setup{builder.real(),
                         shape,
                         {shape, counts},
                         builder.meaning.own_integers,
                         setting<double>(settings, "clip"),
                         Stretch(builder)};
  if (shape.channels * setup.tiles.all() * setup.all_bins() > most_table_entries ||
      std::max(shape.width, shape.height) > 1 << 24)
    throw InvalidArgument(
        cat("clahe takes sides of up to 2^24 pixels, and 2^28 bins in the tiles of a frame, but there are ",
            setup.tiles.all(), " tiles of ", setup.all_bins(), " bins"));
  builder.meaning.has_new_alpha |= alpha_in(settings) == Alpha::separate;
  without_hidden(builder, alpha_in(settings),
                 [&](SampleType type) { builder.add(std::make_shared<Clahe>(setup, builder.next()), type); });
}

}  // namespace

Descriptor describe_clahe() {
  using enum SampleType;
  return {{.name = "clahe",
           .option = "--clahe",
           .summary = "Even out the contrast, by a limited equalisation of each tile's histogram",
           .effect = {Levels::stretches},
           .argument = Parameter{"tiles", Kind::sigma, "TILES",
                                 "How many tiles lie along each axis, as in 8 or 8x8x2"},
           .options = {{"clip",
                        Kind::number,
                        "C",
                        "The most that CLAHE multiplies the contrast by, or 0 for no limit",
                        "2",
                        {.lowest = 0}},
                       alpha_option()},
           .checks = {{"tiles",
                       with({{"tiles", "4"}}),
                       {layout(u8, 3), layout(f32, 2, true), volume_layout(u16, 1, 2)}}}},
          plan_clahe,
          [](const Settings& settings) { tiles_in(settings); }};
}

}  // namespace clfilter::detail
