// Reconstruction and the watershed. Both raise keys to the highest that can reach each pixel
// (cl/flood/keys.cl). That has one result, in whichever order it is worked out.
#pragma once

#include "primitives/objects/adjacency.hpp"
#include "primitives/objects/channel.hpp"

namespace clfilter::detail {

/// Its channels are the image and what bounds it, of one type; or the image, the seeds and perhaps a mask.
/// The result comes last.
struct Flood {
  /// The bytes of a key. A watershed needs a key to spare, for what it does not reach.
  std::size_t key_size(SampleType image) const {
    return size_of(image) == 8 || (is_watershed && is_wide_integer(image)) ? 8 : 4;
  }

  bool is_watershed;
  Adjacency neighbours;
  std::uint64_t highest_label = INT32_MAX;
};

void flood_on_host(Host& host, const Flood& flood, std::span<const HostChannel> channels);

}  // namespace clfilter::detail
