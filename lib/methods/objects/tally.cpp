// The launches that add up a record for each label (cl/objects/tally.cl).

#include "graph/records.hpp"
#include "methods/objects/launching.hpp"

namespace clfilter::detail {
namespace {

static_assert(sizeof(SumRule) == 32);

/// A slot of the device's table.
template <std::size_t maxima_count, std::size_t sum_count>
struct TallySlot {
  std::uint64_t sum(std::size_t k) const { return std::uint64_t{halves[2 * k + 1]} << 32 | halves[2 * k]; }

  std::uint32_t key;
  std::array<std::uint32_t, maxima_count> maxima;
  std::array<std::uint32_t, 2 * sum_count> halves;
};

/// As in cl/objects/places.cl.
struct Places {
  using Record = LabelPlace;
  using Found = TallySlot<8, 4>;
  static constexpr const char* file = "objects/places.cl";

  static LabelPlace record_of(const Found& slot, const TallyArea& area, const Shape&,
                              std::span<const SumRule>) {
    LabelPlace place{.key = area.key_for(slot.key),
                     .count = slot.sum(0),
                     .least = ~slot.maxima[6],
                     .greatest = slot.maxima[7]};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      place.lowest[axis] = area.corner[axis] + ~slot.maxima[2 * axis];
      place.highest[axis] = area.corner[axis] + slot.maxima[2 * axis + 1];
      place.total[axis] = area.corner[axis] * place.count + slot.sum(1 + axis);
    }
    return place;
  }
};

/// As in cl/objects/values.cl.
struct Values {
  using Record = LabelValues;
  using Found = TallySlot<4, 5>;
  static constexpr const char* file = "objects/values.cl";

  static LabelValues record_of(const Found& slot, const TallyArea& area, const Shape& box,
                               std::span<const SumRule> rules) {
    const SumRule& rule = rules[slot.key - 1];
    const auto pixel = [&](std::uint32_t inverted) {
      const std::uint32_t own = ~inverted;
      return inverted == 0
                 ? UINT64_MAX
                 : area.pixel_at(own % box.width, own / box.width % box.height, own / box.width / box.height);
    };
    return {area.key_for(rule.label),
            slot.sum(0),
            slot.sum(1),
            slot.sum(2),
            WideInteger(slot.sum(4) << 32, slot.sum(4) >> 32) + slot.sum(3),
            rule.least_key >> 32 << 32 | ~slot.maxima[0],
            rule.greatest_key >> 32 << 32 | slot.maxima[1],
            pixel(slot.maxima[2]),
            pixel(slot.maxima[3])};
  }
};

/// `Trip` is one of the two above.
template <class Trip>
class Tallying {
 public:
  using Records = std::vector<typename Trip::Record>;

  Tallying(Lowering& lowering, std::span<const SumRule> rules, const Shape& shape)
      : lowering_(lowering),
        rules_(rules),
        rule_list_(lowering.allocate(std::max(rules.size_bytes(), sizeof(SumRule)))),
        // The largest table takes about as much memory as a plane of floats.
        most_slots_(std::bit_floor(std::max(pixels_of(shape) / 16, fewest_tally_slots))),
        slots_(std::clamp(std::bit_ceil(rules.empty() ? pixels_of(shape) / 1024 : rules.size() + 1),
                          fewest_tally_slots,
                          rules.empty() ? std::min<std::size_t>(most_slots_, 1 << 14) : most_slots_)) {
    if (!rules.empty()) lowering.write(*rule_list_, std::as_bytes(rules));
  }

  /// Nothing if the device gives up. The table grows while it is too small, and then the image is halved.
  std::optional<Records> of(const TallyArea& area, const Channel& labels, const Channel& values) {
    while (pixels_of(labels.shape()) <= INT32_MAX) {
      Trouble trouble(lowering_, true);
      const auto table = launch(labels, values, trouble);
      if (!trouble.has_come()) return records_in_table(*table, area, labels.shape());
      if (trouble.words[2] == 0 || pixels_of(labels.shape()) == 1) return std::nullopt;
      if (slots_ == most_slots_) break;
      slots_ = std::min(4 * slots_, most_slots_);
    }
    return of_halves(area, labels, values);
  }

 private:
  std::shared_ptr<Buffer> launch(const Channel& labels, const Channel& values, const Trouble& trouble) {
    auto table = filled_words(lowering_, slots_ * sizeof(typename Trip::Found) / sizeof(std::uint32_t), 0);
    const ScheduledProgram program = program_for_any_image(
        lowering_,
        object_source(lowering_, "tally_labels", {"objects/sum_rule.cl", Trip::file, "objects/tally.cl"},
                      std::array{labels, values}),
        &Profile::tallies);
    Arguments arguments = sides_of(labels.shape());
    add_channel(add_channel(arguments, labels), values)
        .buffer(rule_list_)
        .value_of("uint", static_cast<std::uint32_t>(rules_.size()));
    lowering_.launch(program, Grid::over_pixels(labels.plane, program.schedule, 256),
                     arguments.buffer(table).int32(std::countr_zero(slots_)).buffer(trouble.buffer));
    return table;
  }

  Records records_in_table(const Buffer& table, const TallyArea& area, const Shape& box) {
    // The keys of values count up to that of the last rule.
    std::vector<typename Trip::Found> slots(rules_.empty() ? slots_ : std::min(slots_, rules_.size() + 1));
    lowering_.read(table, std::as_writable_bytes(std::span(slots)));
    Records records;
    records.reserve(std::ranges::count_if(slots, [](const auto& slot) { return slot.key != 0; }));
    for (const auto& slot : slots) {
      if (slot.key != 0) records.push_back(Trip::record_of(slot, area, box, rules_));
    }
    if (!std::ranges::is_sorted(records, {}, &Trip::Record::key))
      std::ranges::sort(records, {}, &Trip::Record::key);
    return records;
  }

  std::optional<Records> of_halves(TallyArea area, const Channel& labels, const Channel& values) {
    const Shape& shape = labels.shape();
    const std::size_t axis = shape.depth > 1 ? 2 : shape.height > 1 ? 1 : 0;
    const auto start = std::array{&Rect::x, &Rect::y, &Rect::z}.at(axis);
    const auto size = std::array{&Rect::width, &Rect::height, &Rect::depth}.at(axis);
    Rect first = frame_of(shape, 0);
    Rect second = first;
    second.*start = first.*size /= 2;
    second.*size -= first.*size;
    const std::optional<Records> before = of(area, labels.crop(first), values.crop(first));
    if (!before) return std::nullopt;
    area.corner[axis] += first.*size;
    const std::optional<Records> after = of(area, labels.crop(second), values.crop(second));
    if (!after) return std::nullopt;
    return merged_records<typename Trip::Record>(*before, *after);
  }

  Lowering& lowering_;
  std::span<const SumRule> rules_;
  std::shared_ptr<Buffer> rule_list_;
  std::size_t most_slots_, slots_;
};

template <class Trip, class OnHost>
auto tally(Lowering& lowering, const TallyArea& area, std::span<const SumRule> rules,
           std::span<const Channel> channels, const OnHost& on_host) {
  const Shape& shape = channels[0].shape();
  std::optional<typename Tallying<Trip>::Records> found;
  if (suits_programs(lowering, shape))
    found = Tallying<Trip>(lowering, rules, shape).of(area, channels[0], channels.back());
  if (!found)
    on_host_with(lowering, "runs", channels, false,
                 [&](Host& host, std::span<const HostChannel> views) { found = on_host(host, views); });
  return std::move(found).value_or(typename Tallying<Trip>::Records{});
}

}  // namespace

std::vector<LabelPlace> tally_places(Lowering& lowering, const TallyArea& area,
                                     std::span<const Channel> channels) {
  return tally<Places>(lowering, area, {}, channels, [&](Host& host, std::span<const HostChannel> views) {
    return places_on_host(host, area, views[0], views.size() > 1 ? &views[1] : nullptr);
  });
}

std::vector<LabelValues> tally_values(Lowering& lowering, const TallyArea& area,
                                      std::span<const SumRule> rules, std::span<const Channel> channels) {
  // A run that is only explained has found no labels, and still shows the launch.
  if (rules.empty() && !lowering.explains()) return {};
  return tally<Values>(lowering, area, rules, channels, [&](Host& host, std::span<const HostChannel> views) {
    return values_on_host(host, area, rules, views[0], views[1]);
  });
}

}  // namespace clfilter::detail
