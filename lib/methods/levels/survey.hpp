// Finds ranges and histograms (cl/levels/). Each of these waits for the device.
#pragma once

#include "primitives/survey.hpp"

namespace clfilter::detail {

/// For each channel of each frame.
std::vector<Extent> measure_extents(Lowering& lowering, SampleType real, const Plane& in);

/// Of all channels and frames together.
Extent measure_extent(Lowering& lowering, SampleType real, const Plane& in);

/// Two NaNs count as equal.
bool any_sample_differs(Lowering& lowering, SampleType real, const Plane& first, const Plane& second);

/// Counts of 32 bits, by frame, channel, tile and bin. This alone does not wait, and is not for the host.
std::shared_ptr<Buffer> histograms_on_device(Lowering& lowering, const CountingJob& job);

/// Calls `take(channel, tile, counts)` with each histogram, or with several parts of it. The channel counts
/// on through the plane's frames, and the tile through those that the survey looks at. It takes memory for
/// the histograms of one frame.
void count_samples(Lowering& lowering, const CountingJob& job,
                   const std::function<void(std::size_t, std::size_t, std::span<const std::uint32_t>)>& take);

}  // namespace clfilter::detail
