// What arithmetic needs so that its result is right in physical values, and not only in samples.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// The sample whose physical value is 0. Throws if the channels differ in that.
double zero_level(const Meaning& meaning, const char* step);

/// How a second image is added to the result so far.
struct CalibratedSum {
  /// Throws if no one weight brings all channels of the second to the scale of the first.
  CalibratedSum(const GraphBuilder& builder, const Meaning& second, double first_weight,
                double second_weight);

  double weight;  ///< For the samples of the second.
  Meaning meaning;
};

/// Of the product or the quotient of two images whose samples are counted from their zero levels.
std::vector<Calibration> calibration_of_product(const Meaning& first, const Meaning& second, bool divides);

}  // namespace clfilter::detail
