#include "execute/result_metadata.hpp"

#include <clfilter/error.hpp>

#include "files/gdal.hpp"
#include "operations/structure/ending.hpp"
#include "values/missing.hpp"

namespace clfilter::detail {
namespace {

using Origin = std::array<std::size_t, 3>;

Georeference moved(const Georeference& geo, const Origin& origin) {
  return geo.moved_to(static_cast<double>(origin[0]), static_cast<double>(origin[1]));
}

/// Drops how the input's levels were shown, and ImageJ's calibration if that is a curve.
void drop_old_levels(Hyperstack& stack, bool is_picture, std::vector<std::string>& not_held) {
  stack.display_ranges.clear();
  for (const char* key : {"min", "max"}) stack.imagej_keys.erase(key);
  if (stack.imagej_keys.erase("cf") == 0) return;
  for (const char* key : {"c0", "c1", "c2", "c3", "c4", "vunit", "zeroclip"}) stack.imagej_keys.erase(key);
  if (is_picture) not_held.emplace_back("ImageJ's calibration curve");
}

/// For a result that is the part of `in` from `origin` on.
void crop_stack(Hyperstack& stack, const Shape& in, const Shape& out, const Origin& origin,
                std::vector<std::string>& not_held) {
  constexpr std::array keys{"xorigin", "yorigin", "zorigin"};
  for (std::size_t axis = 0; axis < keys.size(); ++axis) {
    const bool is_measured = !stack.unit.empty() && stack.kind == Hyperstack::Kind::imagej;
    if (origin[axis] == 0 || !(is_measured || stack.imagej_keys.contains(keys[axis]))) continue;
    std::string& place = stack.imagej_keys[keys[axis]];
    place = cat(to_number<double>(place).value_or(0) - static_cast<double>(origin[axis]));
  }
  if (const std::size_t each = stack.page_labels.size() / in.slices(); each > 0) {
    std::vector<std::string> labels;
    for (std::size_t page = 0; page < each * in.slices(); ++page) {
      const std::size_t z = page / each % in.depth;
      if (z >= origin[2] && z < origin[2] + out.depth) labels.push_back(stack.page_labels[page]);
    }
    stack.page_labels = std::move(labels);
  }
  if (stack.imagej_entries.erase("roi ") + stack.imagej_entries.erase("over") > 0)
    not_held.emplace_back("ImageJ's selection and overlay");
}

/// For a result whose channels are new.
void drop_old_channels(Metadata& metadata, const Shape& in, const Shape& out) {
  drop_gdal_bands(metadata);
  metadata.inner_alpha.reset();
  if (std::optional<Hyperstack>& stack = metadata.hyperstack) {
    stack->channel_names.clear();
    stack->channel_colours.clear();
    stack->page_labels.clear();
    stack->ome_xml.clear();
  }
  if (in.channels == out.channels) return;
  metadata.is_rgb.reset();
  metadata.profile.clear();
  metadata.png_chunks.clear();
  metadata.axes = 0;
  if (out.channels == 1) std::erase(metadata.axis_letters, 'C');
}

}  // namespace

Metadata metadata_of_result(Metadata metadata, const Graph& plan, const Shape& in, const Shape& out) {
  const Meaning& meaning = plan.meaning;
  clear_missing(metadata);
  if (meaning.is_unknown && !metadata.calibration.empty())
    metadata.not_held.emplace_back(
        "the scale and offset, since a program of your own may change what samples mean");
  metadata.calibration = meaning.calibration;
  metadata.zero_is_white = metadata.zero_is_white && meaning.is_picture;
  if (metadata.palette && !meaning.are_classes && (!meaning.is_picture || in.type != out.type)) {
    if (meaning.is_picture) metadata.not_held.emplace_back("the palette, which is for another type");
    metadata.palette.reset();
  }
  if (metadata.hyperstack && (!meaning.has_input_levels || in.type != out.type))
    drop_old_levels(*metadata.hyperstack, meaning.is_picture, metadata.not_held);

  if (!meaning.has_input_channels) drop_old_channels(metadata, in, out);

  if (!meaning.is_on_input_grid) {
    metadata.georeference.reset();
    metadata.hyperstack.reset();
    metadata.resolution.reset();
  } else if (Region::whole(in) != Region::whole(out)) {
    const Origin origin = plan.origin_of(plan.image_count() - 1);
    if (metadata.georeference) metadata.georeference = moved(*metadata.georeference, origin);
    if (metadata.hyperstack) crop_stack(*metadata.hyperstack, in, out, origin, metadata.not_held);
  }
  return metadata;
}

std::optional<double> nodata_of_result(const MissingInResult& missing, const Graph& plan, const Shape& out) {
  if (missing.chosen) return chosen_marker(out.type, *missing.chosen);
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
  const bool is_taken = (meaning.has_many_zeros && value == 0) || (meaning.is_mask && value == top);
  if (!is_taken || !missing.is_recorded) return value;
  if (!is_integer(out.type)) return NAN;
  return lowest_of(out.type) < 0 ? lowest_of(out.type) : meaning.is_mask ? std::floor(top / 2) : top;
}

void require_one_grid(const Metadata& first, const Steps& steps, const Graph& plan) {
  if (first.georeference && !plan.joins_two_places.empty())
    throw InvalidArgument(
        Message(cat(
            "the two maps of ", plan.joins_two_places,
            " are not on one grid: they are different parts of the input; combine them pixel by pixel with "))
        << Mention{"any_grid"});
  // The map that the others are compared with, as it would be if it started at the input's first pixel.
  std::optional<Georeference> grid = first.georeference;
  ImageNumber number = 0;
  for (const auto& step : steps) {
    for (const Operand& image : step->images) {
      const auto overlay = plan.overlays.find(++number);
      if (overlay == plan.overlays.end() || image.metadata() == nullptr) continue;
      const std::optional<Georeference>& own = image.metadata()->georeference;
      const Origin& origin = overlay->second;
      if (!own) continue;
      if (!grid) grid = own->moved_to(-static_cast<double>(origin[0]), -static_cast<double>(origin[1]));
      const std::string difference =
          moved(*grid, origin).difference_from(*own, image.shape().width, image.shape().height);
      if (!difference.empty())
        throw InvalidArgument(Message(cat("the two maps of ", step->descriptor->operation.name,
                                          " are not on one grid: ", difference,
                                          "; warp one onto the other, or combine them pixel by pixel with "))
                              << Mention{"any_grid"});
    }
  }
}

}  // namespace clfilter::detail
