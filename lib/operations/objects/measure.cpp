// A table of the size, the place and the values of each label.

#include "methods/objects/objects.hpp"
#include "operations/objects/label_survey.hpp"
#include "operations/pointwise/adding.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

constexpr std::array axis_letters{"x", "y", "z"};

/// The number is signed.
double as_double(WideInteger number) {
  if (number.high >> 63 != 0) return -as_double(WideInteger() - number);
  if (number.high == 0) return static_cast<double>(number.low);
  return static_cast<double>(number.leading_word()) * 2 *
         static_cast<double>(std::uint64_t{1} << (number.bit_width() - 65));
}

struct ValueStatistics {
  /// Of the samples as they are stored. Without any, all but the sum are NaN.
  ValueStatistics(const LabelPlace& place, const LabelValues& sums, SampleType type,
                  const SampleFormat& format) {
    if (sums.count == 0) return;
    minimum = value_of_sample(device_code::bits_of_key(sums.least, &format), type);
    maximum = value_of_sample(device_code::bits_of_key(sums.greatest, &format), type);
    sum = mean = minimum + maximum;
    if (!place.has_sums(format)) return;
    const SumRule rule = place.sum_rule(format);
    const WideInteger origin(static_cast<std::uint64_t>(rule.origin), rule.origin < 0 ? UINT64_MAX : 0);
    const double total =
        as_double(origin * sums.count + sums.highs * (std::uint64_t{1} << rule.spare_bits) + sums.lows);
    const auto count = static_cast<double>(sums.count);
    sum = std::ldexp(total, -rule.power);
    mean = std::clamp(std::ldexp(total / count, -rule.power), minimum, maximum);
    // The squares are taken about a whole number near the mean, in integers, so that nothing cancels later.
    const WideInteger middle = static_cast<std::uint64_t>(std::rint(as_double(sums.highs) / count));
    const WideInteger rest = sums.highs - middle * sums.count;
    const double off = as_double(rest) / count;
    const double squared =
        std::max(as_double(sums.squares - middle * (sums.highs + rest)) / count - off * off, 0.0);
    variance = std::ldexp(squared, 2 * (rule.spare_bits - rule.power));
    deviation = std::ldexp(std::sqrt(squared), rule.spare_bits - rule.power);
  }

  void calibrate(const Calibration& calibration, double count) {
    const auto physical = [&](double value) { return value * calibration.scale + calibration.offset; };
    sum = sum * calibration.scale + calibration.offset * count;
    mean = physical(mean);
    variance *= calibration.scale * calibration.scale;
    deviation *= std::abs(calibration.scale);
    minimum = physical(minimum);
    maximum = physical(maximum);
    if (calibration.scale < 0) std::swap(minimum, maximum);
  }

  double sum = 0, mean = NAN, deviation = NAN, variance = NAN, minimum = NAN, maximum = NAN;
};

/// What is known of the image of values.
struct MeasuredValues {
  SampleType type;
  std::vector<Calibration> calibrations;  ///< For each channel that is surveyed.
  bool wants_positions;
};

/// For the names of columns, in plain letters.
std::string name_of_unit(const std::string& unit) {
  const std::string symbol = length_symbol(unit);
  return symbol.empty()                        ? "units"
         : symbol == micrometres               ? "um"
         : symbol == length_symbol("angstrom") ? "angstrom"
                                               : symbol;
}

class MeasureLabels final : public LabelSurvey {
 public:
  MeasureLabels(const GraphBuilder& builder, std::string table, const std::vector<Image>& inputs,
                std::optional<MeasuredValues> values)
      : LabelSurvey("measure", builder, inputs,
                    !values                                                      ? 1
                    : values->wants_positions && values->type == SampleType::f64 ? 3
                                                                                 : 2),
        table_(std::move(table)),
        spacing_(builder.spacing()),
        pixel_size_(spacing_.size_of_pixel(axis_count_of(builder.shape()))),
        values_(std::move(values)) {}

  std::optional<DataTable> table_of(const Measurement& measurement) const override {
    const Records records(measurement);
    DataTable table{table_};
    add_places(table, records.places);
    add_sizes_in_units(table, records.places);
    if (values_) add_values(table, records, *values_);
    return table;
  }

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    emit_copying(call.lowering, {}, channels.front(), channels.back());
  }

  template <class Record, class ValueOf>
  static void add_column(DataTable& table, std::string name, std::span<const Record> records,
                         const ValueOf& value_of) {
    DataTable::Column column{std::move(name),
                             std::is_integral_v<std::remove_cvref_t<std::invoke_result_t<ValueOf, Record>>>,
                             std::vector<double>(records.size())};
    std::ranges::transform(records, column.values.begin(), [&](const Record& each) {
      return static_cast<double>(std::invoke(value_of, each));
    });
    table.columns.push_back(std::move(column));
  }

  static double centroid_of(const LabelPlace& place, std::size_t axis) {
    return static_cast<double>(place.total[axis]) / static_cast<double>(place.count);
  }

  void add_places(DataTable& table, std::span<const LabelPlace> all) const {
    add_column(table, "frame", all,
               [&](const LabelPlace& place) { return (place.key >> 32) / surveyed_channels(); });
    add_column(table, "channel", all,
               [&](const LabelPlace& place) { return (place.key >> 32) % surveyed_channels(); });
    add_column(table, "label", all, [](const LabelPlace& place) { return place.key & UINT32_MAX; });
    add_column(table, "count", all, &LabelPlace::count);
    constexpr std::array sides{"width", "height", "depth"};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      add_column(table, axis_letters.at(axis), all,
                 [&](const LabelPlace& place) { return place.lowest[axis]; });
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      add_column(table, sides.at(axis), all,
                 [&](const LabelPlace& place) { return place.highest[axis] - place.lowest[axis] + 1; });
    for (std::size_t axis = 0; axis < filtered_axes; ++axis)
      add_column(table, cat("centroid_", axis_letters.at(axis)), all,
                 [&](const LabelPlace& place) { return centroid_of(place, axis); });
  }

  void add_sizes_in_units(DataTable& table, std::span<const LabelPlace> all) const {
    const std::size_t axes = axis_count_of(whole());
    const std::string unit = name_of_unit(spacing_.unit);
    if (pixel_size_ > 0)
      add_column(table, axes == 1 ? cat("length_", unit) : cat(axes == 2 ? "area_" : "volume_", unit, axes),
                 all,
                 [&](const LabelPlace& place) { return static_cast<double>(place.count) * pixel_size_; });
    for (std::size_t axis = 0; axis < axes && spacing_.sizes[axis] > 0; ++axis)
      add_column(table, cat("centroid_", axis_letters.at(axis), "_", unit), all,
                 [&](const LabelPlace& place) { return centroid_of(place, axis) * spacing_.sizes[axis]; });
  }

  void add_values(DataTable& table, const Records& records, const MeasuredValues& values) const {
    const SampleFormat format = sample_format(values.type);
    const auto calibration_of = [&](const LabelValues& sums) {
      return values.calibrations[(sums.key >> 32) % surveyed_channels()];
    };
    std::vector<ValueStatistics> statistics;
    statistics.reserve(records.values.size());
    for (std::size_t k = 0; k < std::min(records.places.size(), records.values.size()); ++k) {
      const LabelValues& sums = records.values[k];
      statistics.emplace_back(records.places[k], sums, values.type, format)
          .calibrate(calibration_of(sums), static_cast<double>(sums.count));
    }
    add_column(table, "valid", records.values, &LabelValues::count);
    for (const auto& [name, member] : {std::pair("sum", &ValueStatistics::sum),
                                       {"mean", &ValueStatistics::mean},
                                       {"deviation", &ValueStatistics::deviation},
                                       {"variance", &ValueStatistics::variance},
                                       {"minimum", &ValueStatistics::minimum},
                                       {"maximum", &ValueStatistics::maximum}})
      add_column<ValueStatistics>(table, name, statistics, member);
    for (std::size_t k = 0; values.wants_positions && k < 2 * filtered_axes; ++k) {
      const bool is_minimum = k < filtered_axes;
      add_column(table, cat(is_minimum ? "minimum_" : "maximum_", axis_letters.at(k % filtered_axes)),
                 records.values, [&](const LabelValues& sums) {
                   const std::uint64_t at =
                       is_minimum == (calibration_of(sums).scale >= 0) ? sums.least_at : sums.greatest_at;
                   const std::array pixel{at % whole().width, at / whole().width % whole().height,
                                          at / whole().width / whole().height};
                   return sums.count == 0 ? -1 : static_cast<std::int64_t>(pixel.at(k % filtered_axes));
                 });
    }
  }

  std::string table_;
  Spacing spacing_;
  double pixel_size_;
  std::optional<MeasuredValues> values_;
};

/// Adds the image of values to the inputs. Unlike other second images, it may have more channels than the
/// first.
MeasuredValues take_values(GraphBuilder& builder, const Settings& settings,
                           std::vector<ChannelFilter::Image>& inputs) {
  const Meaning meaning = builder.meaning_of("values");
  const Shape labels = builder.shape();
  builder.meaning = meaning;
  inputs.push_back({beside(builder, as_steps_take(builder, "values"), [&] { drop_alpha(builder, NAN); })});
  const Shape own = builder.shape_of(inputs.back().number);
  if (Region::whole(own) != Region::whole(labels) ||
      (own.channels != labels.channels && std::min(own.channels, labels.channels) != 1))
    throw InvalidArgument(
        cat("the values must have the size of the labels, and their channels unless either has one, but they "
            "are ",
            to_string(own), " and ", to_string(labels)));
  MeasuredValues values{own.type, {}, setting<bool>(settings, "positions")};
  for (int channel = 0; channel < std::max(own.channels, labels.channels); ++channel)
    values.calibrations.push_back(meaning.is_mask ? Calibration{1 / builder.full_output()}
                                                  : meaning.calibration_of(own.channels > 1 ? channel : 0));
  return values;
}

/// For an image that has a scale of some kind, so that a user would expect sizes in its unit.
void warn_of_unknown_sizes(GraphBuilder& builder) {
  const auto [width, height, depth] = builder.spacing().sizes;
  if (width > 0 && builder.shape().is_volume() && depth == 0)
    builder.warn(Message("the table has no volumes, as the distance between slices is not known; give ")
                 << Mention{"spacing"} << " for all three axes");
  if (width == 0 && builder.meaning.is_map)
    builder.warn(Message("the table has no areas, as the map names no unit of length; give ")
                 << Mention{"spacing"});
}

void plan_measure(GraphBuilder& builder, const Settings& settings) {
  const ImageNumber image = builder.current();
  const Meaning meaning = builder.meaning;
  const bool has_alpha = builder.shape().alpha;
  builder.keep_for_later(image);
  drop_alpha(builder, 0);
  std::vector<ChannelFilter::Image> inputs{{builder.current(), yes_of(builder, meaning)}};
  const std::optional<MeasuredValues> values =
      settings.contains("values") ? std::optional(take_values(builder, settings, inputs)) : std::nullopt;
  builder.meaning = meaning;
  add_node(builder,
           std::make_shared<MeasureLabels>(builder, setting<std::string>(settings, "table"), inputs, values),
           builder.shape().type);
  if (has_alpha) builder.go_on_from(image);
  note_possible_labels(builder);
  warn_of_unknown_sizes(builder);
}

void check_measure(const Settings& settings) {
  if (setting<bool>(settings, "positions") && !settings.contains("values"))
    throw InvalidArgument(Message() << Mention{"positions"}
                                    << " are those of the least and the greatest value; give "
                                    << Mention{"values"});
}

}  // namespace

Descriptor describe_measure() {
  using enum SampleType;
  const auto with_values = [](const Operand& like_the_input) {
    return Settings{{"table", "values"}, {"values", like_the_input}, {"positions", true}};
  };
  return on_objects(
      {{.name = "measure",
        .option = "--measure",
        .summary =
            "Write a table with the size, the place and the values of each label. The image is unchanged",
        .effect = {Levels::picks},
        .uses_scale = true,
        .argument = Parameter{"table", Kind::table, "TABLE.csv", "The table's name"},
        .options = {{"values", Kind::image, "IMAGE",
                     "Add the sum, mean, deviation, minimum and maximum of this image under each label"},
                    {"positions", Kind::flag, "", "Add where the minimum and the maximum lie"}},
        .checks = {{"places",
                    with({{"table", "places"}}),
                    {layout(u8, 2, true), layout(boolean, 1), volume_layout(u8, 5, 2)}},
                   {"values", with_values, {layout(u16, 2), volume_layout(u8)}}},
        .mixes_channels = true},
       plan_measure,
       check_measure});
}

}  // namespace clfilter::detail
