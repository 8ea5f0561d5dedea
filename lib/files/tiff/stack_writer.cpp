// Chooses how the pages of a TIFF are described: for ImageJ, as OME, or as tifffile does.

#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include "files/tiff/imagej.hpp"
#include "files/tiff/ome.hpp"
#include "files/tiff/other_stacks.hpp"
#include "files/tiff/tags.hpp"
#include "platform/text.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

/// With the pixels' size from the resolution, if it has none of its own.
Hyperstack hyperstack_for_ome(const Metadata& metadata) {
  Hyperstack stack = metadata.hyperstack.value_or(Hyperstack{});
  const std::string unit = metadata.resolution ? length_unit_of(*metadata.resolution) : "";
  if (stack.pixel_width > 0 || unit.empty()) return stack;
  if (stack.unit.empty()) stack.unit = micrometres;
  const auto size_for = [&](double count) {
    return converted_length(pixel_size_for(count), unit, stack.unit).value_or(0);
  };
  stack.pixel_width = size_for(metadata.resolution->x);
  stack.pixel_height = size_for(metadata.resolution->y);
  return stack;
}

/// For programs that read no OME.
std::optional<Resolution> resolution_in_centimetres(const Hyperstack& stack) {
  const std::array<double, 3> size = stack.pixel_size();
  const double width = converted_length(size[0], stack.unit, "cm").value_or(0);
  const double height = converted_length(size[1], stack.unit, "cm").value_or(0);
  // The tag is a ratio of two numbers of 32 bits.
  if (std::min(width, height) < 1e-9) return std::nullopt;
  return Resolution{1 / width, 1 / height, Resolution::Unit::centimetre};
}

void note_what_only_imagej_holds(const Metadata& metadata, std::vector<std::string>& losses) {
  if (!metadata.hyperstack) return;
  const Hyperstack& stack = *metadata.hyperstack;
  if (stack.imagej_keys.contains("cf") || (!metadata.calibration.empty() && stack.ome_xml.empty()))
    losses.emplace_back(stack.imagej_keys.contains("cf")
                            ? "ImageJ's calibration curve"
                            : "ImageJ's calibration, which is now in GDAL's tag alone");
  if (!stack.imagej_entries.empty() || (!stack.page_labels.empty() && stack.channel_names.empty()))
    losses.emplace_back("ImageJ's labels, notes and selections");
  if (std::ranges::any_of(std::array{"xorigin", "yorigin", "zorigin"},
                          [&](const char* key) { return stack.imagej_keys.contains(key); }))
    losses.emplace_back("ImageJ's origin");
}

}  // namespace

PagedImage::PagedImage(const Shape& whole, const Metadata& metadata) : shape(whole), order("TZC") {
  const std::string axes = axes_of(shape, metadata);
  samples = axes.ends_with('C') || shape.alpha ? shape.channels : 1;
  // The axes that the array has take, in its order, the places that they have in TZC.
  for (std::size_t next = 0; char& letter : order) {
    if (axes.find(letter) != std::string::npos)
      letter = axes[(next = axes.find_first_of("TZC", next) + 1) - 1];
  }
}

std::size_t PagedImage::size_along(char letter) const {
  return letter == 'C' ? shape.channels / samples : clfilter::size_along(shape, letter);
}

WrittenStack::WrittenStack(const Shape& shape, const Metadata& metadata)
    : image(shape, metadata), resolution(metadata.resolution) {
  const std::optional<Hyperstack>& stack = metadata.hyperstack;
  if (image.count() == 1 && !stack) return;

  if ((!stack || stack->kind == Hyperstack::Kind::imagej) && suits_imagej(image, metadata)) {
    is_for_imagej = true;
    holds_calibration = imagej_holds_calibration(shape, metadata);
    description = imagej_description(image, metadata);
    if (stack && stack->pixel_width > 0 && stack->pixel_height > 0)
      resolution = {1 / stack->pixel_width, 1 / stack->pixel_height,
                    resolution ? resolution->unit : Resolution::Unit::none};
    return;
  }
  note_what_only_imagej_holds(metadata, losses);
  if (const std::optional<Resolution> exact = stack ? resolution_in_centimetres(*stack) : std::nullopt)
    resolution = exact;
  if (suits_ome(shape.type)) {
    description = ome_description(image, hyperstack_for_ome(metadata), losses);
  } else {
    description = shaped_description(image);
    if (stack)
      losses.push_back(
          cat("the stack's spacing and names, since neither ImageJ nor OME has ", to_string(shape.type)));
  }
}

}  // namespace clfilter::detail
