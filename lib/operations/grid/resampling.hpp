// How steps add resampling to a plan.
#pragma once

#include "operations/common/declaring.hpp"
#include "primitives/line_resampling.hpp"
#include "primitives/warp.hpp"

namespace clfilter::detail {

/// The result so far with other sides. Throws if no image can be so large.
Shape resized_shape(const GraphBuilder& builder, const PerAxis<double>& sides);

struct ResampledLine {
  std::shared_ptr<const LineResampling> table;
  double step, start;  ///< Its row of the PixelMap.
};

/// Resamples along each of these axes in turn, in the order that is cheapest.
void add_lines(GraphBuilder& builder, const char* name, std::vector<ResampledLine> lines, SampleType type);

struct WarpOptions {
  const char* name;
  Spline spline;
  Shape result;
  PixelMap matrix{};  ///< From the index of a result to a position in the input.
  /// Whether the spline goes through the samples. Otherwise they are its coefficients.
  bool prefilters = true;
  std::vector<ImageNumber> positions{};  ///< In place of the matrix: an image for each axis.
};

/// Whether each result is one of the samples, or the border's constant.
bool picks_samples(const WarpOptions& options);
void add_warp(GraphBuilder& builder, WarpOptions options, SampleType type);

/// Makes the samples the coefficients of the spline that goes through them, along the chosen axes.
void add_spline_filter(GraphBuilder& builder, const char* name, int order, const PerAxis<bool>& axes,
                       const Border& border, SampleType type);

/// Adds the nodes for one image, with this border, and gives the last this type.
using Resample = std::function<void(const Border&, SampleType)>;

/// A step's resampling, with colours weighted by alpha and without missing samples.
void add_weighted_resampling(GraphBuilder& builder, const char* name, Alpha alpha, const Border& border,
                             const Resample& resample);

inline Parameter interpolation_option(const char* usual, std::vector<std::string> choices) {
  return {"interpolation",   Kind::choice, "KIND", "How to find a value between samples", usual, {},
          std::move(choices)};
}

}  // namespace clfilter::detail
