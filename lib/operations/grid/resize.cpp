// A new size, under weights that widen as the image shrinks. It is Pillow's resize of floats.

#include <numbers>
#include <numeric>

#include "operations/grid/resampling.hpp"

namespace clfilter::detail {
namespace {

/// The tables have an entry for each pixel of a side that changes.
constexpr std::size_t longest_resampled_side = std::size_t{1} << 24;

/// What the user has asked of one axis.
struct WantedSide {
  double value = 0;  ///< 0 where nothing is said.
  bool is_percent = false;
  bool is_limit = false;  ///< It is a side of a box that the picture must fit into.
};

std::vector<WantedSide> sides_in_text(const std::string& text) {
  const auto refuse = [&] {
    return InvalidArgument(
        cat(in_quotes(text),
            " is no size; write WxH or WxHxD, a single side as in 800x or x600, a percentage as in 50%, "
            "or a box as in fit:800x600"));
  };
  std::vector<WantedSide> sides;
  const std::string lower = lower_case(text);
  constexpr std::string_view box = "fit:";
  const bool is_box = lower.starts_with(box);
  for (std::string_view part : split(std::string_view(lower).substr(is_box ? box.size() : 0), 'x')) {
    part = trim(part);
    const bool is_percent = part.ends_with('%');
    const std::optional<double> value =
        part.empty() ? 0 : to_number<double>(part.substr(0, part.size() - (is_percent ? 1 : 0)));
    if (!value || (!part.empty() && !(*value > 0)) || (is_box && is_percent)) throw refuse();
    sides.push_back({*value, is_percent, is_box});
  }
  if (is_box && sides.size() != 2) throw refuse();
  if (sides.size() == 1 && !sides[0].is_percent) throw refuse();
  return sides;
}

std::vector<WantedSide> sides_in(const Settings& settings) {
  std::vector<WantedSide> sides;
  if (const auto* text = std::get_if<std::string>(&settings.at("size"))) {
    sides = sides_in_text(*text);
  } else {
    for (const double value : setting<std::vector<double>>(settings, "size")) sides.push_back({value});
  }
  const auto is_sound = [](const WantedSide& side) {
    return side.value >= 0 && std::isfinite(side.value) &&
           (side.is_percent || side.value == std::floor(side.value));
  };
  if (sides.size() > 3 || !std::ranges::all_of(sides, is_sound) ||
      std::ranges::count(sides, 0, &WantedSide::value) == std::ssize(sides))
    throw InvalidArgument("a size is a whole number of pixels above 0 for each of up to three axes");
  return sides;
}

Shape shape_for(const GraphBuilder& builder, std::vector<WantedSide> sides) {
  const Shape in = builder.shape();
  if (sides.size() == 1 && sides[0].is_percent) sides.resize(in.is_volume() ? 3 : 2, sides[0]);
  sides.resize(filtered_axes);
  PerAxis<double> sizes{};
  PerAxis<double> own{};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    own[axis] = static_cast<double>(Region::whole(in).axes[axis].size);
    sizes[axis] = sides[axis].is_percent ? own[axis] * sides[axis].value / 100 : sides[axis].value;
  }
  if (sides[0].is_limit) {
    double share = 1;
    for (const std::size_t axis : {0, 1})
      share = std::min(share, sizes[axis] == 0 ? 1 : sizes[axis] / own[axis]);
    sizes = {own[0] * share, own[1] * share, 0};
  }
  // Where only one of the width and the height is given, the other keeps the proportions.
  if (sizes[0] == 0) sizes[0] = own[0] * sizes[1] / own[1];
  if (sizes[1] == 0) sizes[1] = own[1] * sizes[0] / own[0];
  if (in.lacks_y() && (sides[1].is_percent || sides[1].value == 0)) sizes[1] = 1;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    sizes[axis] = sizes[axis] == 0 ? own[axis] : std::max(std::floor(sizes[axis] + 0.5), 1.0);
    if (sizes[axis] != own[axis] && std::max(sizes[axis], own[axis]) > longest_resampled_side)
      throw InvalidArgument(
          cat("a side of ", std::max(sizes[axis], own[axis]), " is beyond resize's limit of 2^24 pixels"));
  }
  return resized_shape(builder, sizes);
}

/// A weight for each distance below the reach, both in pixels.
struct Bell {
  double reach;
  double (*weight)(double distance);
};

double sine_over_angle(double half_turns) {
  if (half_turns == std::floor(half_turns)) return half_turns == 0 ? 1 : 0;
  const double angle = half_turns * std::numbers::pi;
  return device_code::turned_sine(angle, 0.0) / angle;
}

Bell bell_named(const std::string& name) {
  if (name == "linear") return {1, [](double x) { return 1 - x; }};
  if (name == "lanczos") return {3, [](double x) { return sine_over_angle(x) * sine_over_angle(x / 3); }};
  // Keys's cubic, with a = -1/2.
  return {2,
          [](double x) { return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (((x - 5) * x + 8) * x - 4); }};
}

std::shared_ptr<const LineResampling> weighted_line(std::size_t axis, std::size_t from, std::size_t to,
                                                    const Bell& bell) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  const double width = std::max(step, 1.0);
  const double reach = bell.reach * width;
  const auto taps_of = [&](std::size_t k, LineResampling::Taps& taps) {
    const double middle = (static_cast<double>(k) + 0.5) * step;
    taps.first = std::max<Index>(static_cast<Index>(std::floor(middle - reach + 0.5)), 0);
    for (Index x = taps.first;
         x < std::min(static_cast<Index>(std::floor(middle + reach + 0.5)), static_cast<Index>(from)); ++x) {
      const double distance = std::abs(static_cast<double>(x) + 0.5 - middle) / width;
      taps.weights.push_back(distance < bell.reach ? bell.weight(distance) : 0);
    }
    const double sum = std::accumulate(taps.weights.begin(), taps.weights.end(), 0.0);
    for (double& weight : taps.weights) weight /= sum;
  };
  return std::make_shared<LineResampling>(axis, from, to, Border::clamp, 0,
                                          std::min(static_cast<std::size_t>(2 * reach) + 2, from), taps_of);
}

std::shared_ptr<const LineResampling> nearest_line(std::size_t axis, std::size_t from, std::size_t to) {
  const double step = static_cast<double>(from) / static_cast<double>(to);
  // Pillow adds the steps up, and their rounding decides where a position lies between two samples.
  double position = step / 2;
  return std::make_shared<LineResampling>(
      axis, from, to, Border::clamp, 0, 1, [&](std::size_t, LineResampling::Taps& taps) {
        taps = {static_cast<Index>(std::exchange(position, position + step)), {1}};
      });
}

void plan_resize(GraphBuilder& builder, const Settings& settings) {
  const Region from = Region::whole(builder.shape());
  const Region to = Region::whole(shape_for(builder, sides_in(settings)));
  const auto& kind = setting<std::string>(settings, "interpolation");
  std::vector<ResampledLine> lines;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const std::size_t before = from.axes[axis].size;
    const std::size_t after = to.axes[axis].size;
    if (before == after) continue;
    lines.push_back({kind == "nearest" ? nearest_line(axis, before, after)
                                       : weighted_line(axis, before, after, bell_named(kind)),
                     static_cast<double>(before) / static_cast<double>(after), 0});
  }
  if (kind == "nearest" || lines.empty()) return add_lines(builder, "resize", lines, builder.shape().type);
  add_weighted_resampling(builder, "resize", alpha_in(settings), Border::clamp,
                          [&](const Border&, SampleType type) { add_lines(builder, "resize", lines, type); });
}

}  // namespace

Descriptor describe_resize() {
  using enum SampleType;
  const auto sized = [](const char* size, const char* kind) {
    return with({{"size", size}, {"interpolation", kind}});
  };
  return {
      {.name = "resize",
       .option = "--resize",
       .summary = "Enlarge or shrink, without aliasing",
       .effect = {Levels::picks, Effect::Grid::moves},
       .argument = Parameter{"size", Kind::size, "SIZE",
                             "WxH, WxHxD, one side as in 800x or x600, a percentage as in 50%, or fit:WxH to "
                             "shrink into a box"},
       .options = {interpolation_option("cubic", {"nearest", "linear", "cubic", "lanczos"}), alpha_option()},
       .checks = {{"larger",
                   with({{"size", "170%"}, {"interpolation", "linear"}}),
                   {layout(SampleType::f32, 3)}},
                  {"smaller",
                   sized("40%", "lanczos"),
                   {layout(u8, 3), layout(u16, 2, true), volume_layout(f64, 1, 2)}},
                  with_missing({"larger", sized("150%x230%", "cubic"), {layout(f32, 1)}}),
                  {"nearest", sized("31x", "nearest"), {layout(i32, 6)}}}},
      plan_resize,
      [](const Settings& settings) { sides_in(settings); }};
}

}  // namespace clfilter::detail
