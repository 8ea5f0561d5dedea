#include "execute/result_metadata.hpp"

#include <clfilter/error.hpp>

#include "files/gdal.hpp"
#include "files/png_chunks.hpp"
#include "operations/structure/ending.hpp"
#include "values/georeference.hpp"
#include "values/missing.hpp"
#include "values/scan.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

/// Drops how the input's levels were shown, and ImageJ's calibration if that is a curve.
void drop_old_levels(Hyperstack& stack, bool is_picture, std::vector<std::string>& not_held) {
  stack.display_ranges.clear();
  for (const char* key : {"min", "max"}) stack.imagej_keys.erase(key);
  if (stack.imagej_keys.erase("cf") == 0) return;
  for (const char* key : {"c0", "c1", "c2", "c3", "c4", "vunit", "zeroclip"}) stack.imagej_keys.erase(key);
  if (is_picture) not_held.emplace_back("ImageJ's calibration curve");
}

/// Keeps the labels of the pages whose slices are left, if whole slices are.
void move_page_labels(Hyperstack& stack, const Shape& in, const Shape& out, const PixelMap& to_input) {
  const std::size_t each = stack.page_labels.size() / in.slices();
  const auto [by_x, by_y, by_z, first] = to_input.rows[2];
  std::vector<std::string> labels;
  for (std::size_t page = 0; page < each * in.slices(); ++page) {
    const double z = static_cast<double>(page / each % in.depth) - first;
    if (z >= 0 && z < static_cast<double>(out.depth)) labels.push_back(stack.page_labels[page]);
  }
  const bool are_slices = by_x == 0 && by_y == 0 && by_z == 1 && in.is_volume() == out.is_volume();
  stack.page_labels =
      are_slices && labels.size() == each * out.slices() ? labels : std::vector<std::string>{};
}

void move_stack(Hyperstack& stack, const PixelMap& to_input, std::vector<std::string>& not_held) {
  // ImageJ's origin is the pixel at which the coordinates are 0.
  constexpr std::array keys{"xorigin", "yorigin", "zorigin"};
  PixelMap::Point origin{};
  for (std::size_t axis = 0; axis < keys.size(); ++axis) {
    if (stack.imagej_keys.contains(keys[axis]))
      origin[axis] = to_number<double>(stack.imagej_keys[keys[axis]]).value_or(0);
  }
  const PixelMap::Point moved = to_input.inverse().value_or(PixelMap{})(origin);
  const bool is_measured = !stack.unit.empty() && stack.kind == Hyperstack::Kind::imagej;
  for (std::size_t axis = 0; axis < keys.size(); ++axis) {
    if (moved[axis] != origin[axis] && (is_measured || stack.imagej_keys.contains(keys[axis])))
      stack.imagej_keys[keys[axis]] = with_digits(moved[axis], 15);
  }
  const PixelMap::Point sizes = stack.pixel_size();
  const std::array own{&stack.pixel_width, &stack.pixel_height, &stack.slice_spacing};
  const std::array<std::string*, 3> units{nullptr, &stack.height_unit, &stack.spacing_unit};
  for (std::size_t axis = 0; axis < own.size(); ++axis) {
    const bool is_turned =
        to_input.rows[(axis + 1) % 3][axis] != 0 || to_input.rows[(axis + 2) % 3][axis] != 0;
    *own[axis] =
        is_turned ? to_input.step_along(axis, sizes) : *own[axis] * std::abs(to_input.rows[axis][axis]);
    if (is_turned && axis > 0) units[axis]->clear();
  }
  if (stack.imagej_entries.erase("roi ") + stack.imagej_entries.erase("over") > 0)
    not_held.emplace_back("ImageJ's selection and overlay");
}

/// For a result whose pixels lie at `to_input` in the image that the metadata describes.
void move_grid(Metadata& metadata, const Shape& in, const Shape& out, const PixelMap& to_input) {
  if (metadata.georeference) {
    metadata.georeference = georeference_under(*metadata.georeference, to_input);
    if (!metadata.georeference)
      metadata.not_held.emplace_back("the georeference, which cannot follow this change of grid");
  }
  if (metadata.scan) metadata.scan = scan_under(*metadata.scan, to_input);
  if (metadata.hyperstack) {
    move_stack(*metadata.hyperstack, to_input, metadata.not_held);
    if (in.is_volume() && !out.is_volume()) metadata.hyperstack->imagej_keys.erase("zorigin");
    move_page_labels(*metadata.hyperstack, in, out, to_input);
  }
  if (auto& resolution = metadata.resolution) {
    const PixelMap::Point sizes{1 / resolution->x, 1 / resolution->y, 0};
    const double width = to_input.step_along(0, sizes);
    const double height = to_input.step_along(1, sizes);
    if (std::abs(width / sizes[0] - 1) + std::abs(height / sizes[1] - 1) < 1e-12) return;
    resolution = width > 0 && height > 0 ? std::optional(Resolution{1 / width, 1 / height, resolution->unit})
                                         : std::nullopt;
    drop_png_chunk(metadata, "pHYs");
  }
}

/// Of a list with `each` items for each of `channels`, again and again: the items of the picked ones.
template <class Item>
void pick_items(std::vector<Item>& items, std::size_t channels, std::size_t each,
                const std::vector<int>& picked) {
  std::vector<Item> kept;
  for (std::size_t first = 0; first + channels * each <= items.size(); first += channels * each) {
    for (const int channel : picked)
      std::copy_n(&items[first + channel * each], each, std::back_inserter(kept));
  }
  items = std::move(kept);
}

/// For a result whose channels are the picked ones of `in`, or without any are new.
void change_channels(Metadata& metadata, const Shape& in, const Shape& out, const std::vector<int>& picked) {
  keep_gdal_bands(metadata, picked);
  metadata.inner_alpha.reset();
  if (std::optional<Hyperstack>& stack = metadata.hyperstack) {
    pick_items(stack->channel_names, in.channels, 1, picked);
    pick_items(stack->channel_colours, in.channels, 1, picked);
    pick_items(stack->display_ranges, in.channels, 2, picked);
    pick_items(stack->page_labels, in.channels, 1, picked);
    stack->ome_xml.clear();
  }
  if (in.channels == out.channels) return;
  if (metadata.scan) metadata.scan->intent = {};
  metadata.axes = 0;
  if (out.channels == 1) std::erase(metadata.axis_letters, 'C');
  if (out.channels > 1 && !metadata.axis_letters.empty() &&
      metadata.axis_letters.find('C') == std::string::npos)
    metadata.axis_letters += 'C';
  if (colours_of(in) == colours_of(out)) return;
  // The channels of a microscope stay channels, however many they are.
  if (!metadata.hyperstack || metadata.is_rgb != false || picked.empty()) metadata.is_rgb.reset();
  metadata.profile.clear();
  metadata.png_chunks.clear();
}

/// Gives a stack the spacing that the pipeline states, if it does.
void restate_spacing(Metadata& metadata, const Steps& steps, const Shape& out) {
  const Step* step = step_in_role(steps, Descriptor::Role::sets_spacing);
  if (step == nullptr || setting<std::string>(*step->settings, "sizes") == "auto") return;
  const Spacing given = Spacing::parse(setting<std::string>(*step->settings, "sizes"));
  if (given.unit.empty() || (!metadata.hyperstack && (out.slices() == 1 || metadata.georeference))) return;
  Hyperstack& stack = metadata.hyperstack ? *metadata.hyperstack : metadata.hyperstack.emplace();
  stack.pixel_width = given.sizes[0];
  stack.pixel_height = given.sizes[1];
  if (given.sizes[2] > 0 || stack.spacing_unit.empty())
    stack.spacing_unit = given.sizes[2] > 0 ? "" : stack.unit;
  if (given.sizes[2] > 0) stack.slice_spacing = given.sizes[2];
  stack.unit = given.unit;
  stack.height_unit.clear();
  const double millimetres = converted_length(1, given.unit, "mm").value_or(0);
  if (metadata.scan)
    resize_voxels(*metadata.scan,
                  {given.sizes[0] * millimetres, given.sizes[1] * millimetres, given.sizes[2] * millimetres});
}

/// Null for a given image that has none.
const Metadata* metadata_of_input(ImageNumber input, const Metadata& first, const Steps& steps) {
  if (input == 0) return &first;
  for (const auto& step : steps) {
    if (input <= step->images.size()) return step->images[input - 1].metadata();
    input -= step->images.size();
  }
  return nullptr;
}

void require_one_scan(const Metadata& first, const Steps& steps, const Overlay& overlay, std::size_t depth) {
  const auto affine_at = [&](const Place& place) {
    const Metadata* own = metadata_of_input(place.input, first, steps);
    return own != nullptr && own->scan ? scan_under(*own->scan, place.to_input).affine() : Scan::Affine{};
  };
  const Scan::Affine below = affine_at(overlay.first);
  const Scan::Affine above = affine_at(overlay.second);
  const PixelMap::Point size{static_cast<double>(overlay.width), static_cast<double>(overlay.height),
                             static_cast<double>(depth)};
  if (below.code == 0 || above.code == 0 || overlay.first.input == overlay.second.input ||
      agree(below, above, size))
    return;
  throw InvalidArgument(
      Message(
          cat("the two scans of ", overlay.step,
              " have different affines; resample one onto the other, or combine them voxel by voxel with "))
      << Mention{"any_grid"});
}

}  // namespace

Metadata metadata_of_result(const Metadata& first, const Steps& steps, const Graph& plan,
                            const Shape& first_shape, const Shape& out) {
  const auto [input, to_input] = plan.place_of(plan.image_count() - 1);
  const Metadata* own = metadata_of_input(input, first, steps);
  Metadata metadata = own != nullptr ? *own : Metadata{};
  const Shape& in = input == 0 ? first_shape : plan.inputs[input];
  const Meaning& meaning = plan.meaning;
  clear_missing(metadata);
  if (meaning.is_unknown && !metadata.calibration.empty())
    metadata.not_held.emplace_back(
        "the scale and offset, since a program of your own may change what samples mean");
  metadata.calibration = meaning.calibration;
  metadata.holds_labels = meaning.are_labels && !meaning.may_be_labels;
  metadata.zero_is_white = metadata.zero_is_white && meaning.is_picture;
  if (metadata.palette && !meaning.are_classes && (!meaning.is_picture || in.type != out.type)) {
    if (meaning.is_picture) metadata.not_held.emplace_back("the palette, which is for another type");
    metadata.palette.reset();
  }
  if (metadata.hyperstack && (!meaning.has_input_levels || in.type != out.type))
    drop_old_levels(*metadata.hyperstack, meaning.is_picture, metadata.not_held);
  if (metadata.scan && !meaning.has_input_levels) metadata.scan->intent = {};

  if (!meaning.has_input_channels || !meaning.picked_channels.empty())
    change_channels(metadata, in, out,
                    meaning.has_input_channels ? meaning.picked_channels : std::vector<int>{});
  if (in.is_volume() && !out.is_volume()) {
    metadata.axes = 0;
    std::erase(metadata.axis_letters, 'Z');
  }

  restate_spacing(metadata, steps, out);
  if (!meaning.is_on_input_grid) {
    metadata.georeference.reset();
    metadata.hyperstack.reset();
    metadata.scan.reset();
    metadata.resolution.reset();
  } else if (Region::whole(in) != Region::whole(out) || to_input != PixelMap{}) {
    move_grid(metadata, in, out, to_input);
  }
  return metadata;
}

std::optional<double> nodata_of_result(const MissingInResult& missing, const Graph& plan, const Shape& out) {
  if (missing.chosen) return chosen_marker(out.type, *missing.chosen);
  if (plan.meaning.are_labels) return marker_among_labels(out.type);
  const double usual = missing.usual.value_or(NAN) * plan.gain;
  const bool suits_a_mask = missing.are_whole_pixels && out.slices() == 1;
  if (is_integer(out.type) && suits_a_mask && (std::isnan(usual) || out.type == SampleType::boolean))
    return std::nullopt;
  if (out.type == SampleType::boolean)
    throw InvalidArgument(Message("bool has no value to spare for missing samples; use ")
                          << Mention{"type", "u8"} << ", or make them false with "
                          << Mention{"out_nodata", "0"});
  if (!is_integer(out.type) && std::isnan(marker_in(out.type, usual))) return NAN;

  // A value that valid results are bound to have is given up, where the output can say so.
  const double value = nearest_in(out.type, usual);
  const Meaning& meaning = plan.meaning;
  const double top = full_scale(out.type);
  const bool may_use_all_bytes = out.type == SampleType::u8 && meaning.is_any_number;
  if (may_use_all_bytes && (value == 0 || value == top) && suits_a_mask && missing.is_recorded)
    return std::nullopt;
  const bool is_taken = (meaning.has_many_zeros && value == 0) || (meaning.is_mask && value == top);
  if (!is_taken || !missing.is_recorded) return value;
  if (!is_integer(out.type)) return NAN;
  return lowest_of(out.type) < 0 ? lowest_of(out.type) : meaning.is_mask ? std::floor(top / 2) : top;
}

void require_one_grid(const Metadata& first, const Steps& steps, const Graph& plan) {
  // An image without a georeference takes that of the first map that is laid over it.
  std::map<ImageNumber, Georeference> lent;
  const auto grid_at = [&](const Place& place) -> std::optional<Georeference> {
    const Metadata* own = metadata_of_input(place.input, first, steps);
    if (own != nullptr && own->georeference) return georeference_under(*own->georeference, place.to_input);
    return lent.contains(place.input) ? georeference_under(lent.at(place.input), place.to_input)
                                      : std::nullopt;
  };
  for (const Overlay& overlay : plan.overlays) {
    require_one_scan(first, steps, overlay, plan.inputs[overlay.first.input].depth);
    const std::optional<Georeference> below = grid_at(overlay.first);
    const std::optional<Georeference> above = grid_at(overlay.second);
    if (const auto back = overlay.first.to_input.inverse(); above && !below && back)
      lent.emplace(overlay.first.input, georeference_under(*above, *back).value_or(Georeference{}));
    const std::string difference =
        above && below ? below->difference_from(*above, overlay.width, overlay.height) : "";
    if (difference.empty()) continue;
    const bool are_of_one = overlay.first.input == overlay.second.input;
    throw InvalidArgument(Message(cat("the two maps of ", overlay.step, " are not on one grid: ",
                                      are_of_one ? "they are different parts of the input; "
                                                 : cat(difference, "; warp one onto the other, or "),
                                      "combine them pixel by pixel with "))
                          << Mention{"any_grid"});
  }
}

}  // namespace clfilter::detail
