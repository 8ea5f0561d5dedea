// A table of the size and the place of each label.

#include <unordered_map>

#include "graph/records.hpp"
#include "methods/common/pointwise.hpp"
#include "methods/objects/run_ends.hpp"
#include "operations/common/declaring.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// What is known of one label in one frame and channel. It is all whole numbers, so that no order of adding
/// can change it. A Measurement is a list of these, in the order of their keys.
struct LabelSums {
  using Axes = std::array<std::uint64_t, filtered_axes>;

  void include(const LabelSums& other) {
    count += other.count;
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      lowest[axis] = std::min(lowest[axis], other.lowest[axis]);
      highest[axis] = std::max(highest[axis], other.highest[axis]);
      total[axis] += other.total[axis];
    }
  }

  std::uint64_t
      key;  ///< The number of the channel, counting on through the frames, and then 32 bits of label.
  std::uint64_t count;
  Axes lowest, highest, total;
};

/// 0 + 1 + ... + (n - 1), modulo 2^64.
std::uint64_t sum_below(std::uint64_t n) { return n % 2 == 0 ? n / 2 * (n - 1) : (n - 1) / 2 * n; }

/// A run's last sample adds its whole row up to there, and its first takes away what lies before the run.
LabelSums sums_of(std::uint64_t key, const LabelSums::Axes& at, const RunEnd& end) {
  const auto [x, y, z] = at;
  const std::uint64_t added = end.is_last ? x + 1 : 0;
  const std::uint64_t removed = end.is_first ? x : 0;
  const std::uint64_t count = added - removed;
  return {key, count, at, at, {sum_below(added) - sum_below(removed), y * count, z * count}};
}

class MeasureLabels final : public Filter {
 public:
  MeasureLabels(const GraphBuilder& builder, std::string table)
      : Filter({.name = "measure", .scratch = 2, .measures = Measures::always}),
        real_(builder.real()),
        whole_(builder.shape()),
        unit_(builder.meaning.is_mask ? marker_in(real_, builder.full_output()) : 1),
        table_(std::move(table)) {}

  Measurement measure(Lowering& lowering, const Plane& part, const Region& region,
                      const Measurement&) const override {
    const auto start = [&](std::size_t axis) { return static_cast<std::uint64_t>(region.axes[axis].begin); };
    const std::uint64_t channels = whole_.channels;
    std::unordered_map<std::uint64_t, LabelSums> found;
    find_run_ends(lowering, real_, part, [&](const RunEnd& end) {
      // This holds too where each channel has become a frame.
      const std::uint64_t channel = start(3) * channels + end.frame * part.shape.channels + end.channel;
      if (whole_.alpha && channel % channels == channels - 1) return;
      const LabelSums sums = sums_of(channel << 32 | label_of(end.value),
                                     {start(0) + end.x, start(1) + end.y, start(2) + end.z}, end);
      if (const auto [known, is_new] = found.emplace(sums.key, sums); !is_new) known->second.include(sums);
    });
    std::vector<LabelSums> all;
    all.reserve(found.size());
    for (const auto& [key, sums] : found) all.push_back(sums);
    std::ranges::sort(all, {}, &LabelSums::key);
    return as_measurement(all);
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged_by_keys<LabelSums>(first, second);
  }

  std::optional<DataTable> table_of(const Measurement& measurement) const override {
    const std::vector<LabelSums> all = records_in<LabelSums>(measurement);
    DataTable table{table_};
    const auto add_column = [&](std::string name, const auto& value_of) {
      DataTable::Column column{std::move(name), std::is_integral_v<decltype(value_of(all[0]))>};
      for (const LabelSums& sums : all) column.values.push_back(static_cast<double>(value_of(sums)));
      table.columns.push_back(std::move(column));
    };
    add_column("frame", [&](const LabelSums& sums) { return (sums.key >> 32) / whole_.channels; });
    add_column("channel", [&](const LabelSums& sums) { return (sums.key >> 32) % whole_.channels; });
    add_column("label", [](const LabelSums& sums) { return sums.key & UINT32_MAX; });
    add_column("count", [](const LabelSums& sums) { return sums.count; });
    constexpr std::array letters{"x", "y", "z"};
    constexpr std::array sides{"width", "height", "depth"};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      add_column(letters.at(axis), [&](const LabelSums& sums) { return sums.lowest[axis]; });
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      add_column(sides.at(axis),
                 [&](const LabelSums& sums) { return sums.highest[axis] - sums.lowest[axis] + 1; });
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      add_column(cat("centroid_", letters.at(axis)), [&](const LabelSums& sums) {
        return static_cast<double>(sums.total[axis]) / static_cast<double>(sums.count);
      });
    }
    return table;
  }

  void run(const FilterCall& call) const override { convert(call.lowering, real_, call.in(), call.out); }

 private:
  std::uint64_t label_of(double sample) const {
    const double value = sample / unit_;
    if (!(value > 0 && value <= UINT32_MAX && value == std::floor(value)))
      throw InvalidArgument(cat("measure takes labels, which are whole numbers from 0 to ", UINT32_MAX,
                                ", but a sample is ", value));
    return static_cast<std::uint64_t>(value);
  }

  SampleType real_;
  Shape whole_;
  double unit_;  ///< The sample that stands for the label 1.
  std::string table_;
};

void plan_measure(GraphBuilder& builder, const Settings& settings) {
  const Shape shape = builder.shape();
  if (std::max({shape.width, shape.height, shape.depth}) >
      UINT64_MAX / (shape.width * shape.height * shape.depth))
    throw InvalidArgument(cat("the sums for a centroid could overflow in an image of ", to_string(shape)));
  const auto filter = std::make_shared<MeasureLabels>(builder, setting<std::string>(settings, "table"));
  if (!shape.alpha) return static_cast<void>(builder.add(filter, builder.result_type(shape.type)));
  beside(builder, with_hidden_as(builder, builder.current(), 0), [&] { builder.add(filter, shape.type); });
}

}  // namespace

Descriptor describe_measure() {
  using enum SampleType;
  return {{.name = "measure",
           .option = "--measure",
           .summary = "A table with the count, the box and the centroid of each label; the image passes on",
           .effect = {Levels::picks},
           .argument = Parameter{"table", Kind::table, "TABLE.csv", "The table's name"},
           .checks = {{"places",
                       with({{"table", "places"}}),
                       {layout(u8, 2, true), layout(boolean, 1), volume_layout(u8, 5, 2)}}},
           .mixes_channels = true},
          plan_measure};
}

}  // namespace clfilter::detail
