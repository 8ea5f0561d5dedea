// What the library alone needs to know of maps.
#pragma once

#include <clfilter/metadata.hpp>

#include "values/pixel_map.hpp"

namespace clfilter::detail {

/// For an image whose pixels lie at `to_source` in the image of `geo`. Nothing if no georeference can say
/// that.
std::optional<Georeference> georeference_under(const Georeference& geo, const PixelMap& to_source);

/// The metres in a unit of the map. Nothing for degrees, and where the file does not say.
std::optional<double> metres_in_unit_of(const Georeference& geo);

}  // namespace clfilter::detail
