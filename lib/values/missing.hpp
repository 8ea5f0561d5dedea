// Missing samples outside a plan, where a value or a mask marks them. Inside a plan they are NaN.
#pragma once

#include <clfilter/missing.hpp>

#include "values/samples.hpp"

namespace clfilter::detail {

/// As with_missing_as_nan(), into the caller's floats.
void mark_missing(ConstView rows, const Metadata& metadata, std::size_t first_row, View floats);

/// The value that marks missing samples of a type, as they hold it. NaN if none can have it.
double marker_in(SampleType type, double value);
/// The sample of a type that is nearest to a value. For NaN, that of an integer is 0.
double nearest_in(SampleType type, double value);

/// The nearest samples on both sides of a marker that no program takes for it. One that the type lacks is
/// infinite. A valid result between the two becomes the nearer.
struct BesideMarker {
  BesideMarker(SampleType type, double marker);

  double below, above;
};

}  // namespace clfilter::detail
