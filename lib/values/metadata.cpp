#include <clfilter/metadata.hpp>

#include "values/units.hpp"

namespace clfilter {

std::array<double, 3> Hyperstack::pixel_size() const {
  const auto in_unit = [&](double length, const std::string& own) {
    return own.empty() ? length : detail::converted_length(length, own, unit).value_or(0);
  };
  return {pixel_width, in_unit(pixel_height, height_unit), in_unit(slice_spacing, spacing_unit)};
}

Metadata Metadata::stripped() const {
  Metadata rest = *this;
  rest.png_chunks = rest.profile = rest.exif = {};
  rest.xmp = rest.iptc = "";
  rest.png_texts = rest.not_held = {};
  rest.tiff_texts.clear();
  rest.resolution.reset();
  if (rest.scan) {
    rest.scan->description = rest.scan->auxiliary_file = "";
    rest.scan->extensions.clear();
  }
  return rest;
}

}  // namespace clfilter
