#pragma once

#include "primitives/objects/channel.hpp"

namespace clfilter::detail {

/// A copy of one channel. Between two types, its samples are labels.
struct Copying {
  enum class Way {
    as_they_are,
    checking_labels,  ///< Each sample must be a label of at most `highest`, or be missing.
    keeping_listed,   ///< Other labels become 0.
  };

  Way way = Way::as_they_are;
  std::uint64_t highest = UINT32_MAX;
  std::span<const std::uint32_t> listed{};  ///< In order.
};

void copy_on_host(Host& host, const Copying& copying, const HostChannel& in, const HostChannel& out);

}  // namespace clfilter::detail
