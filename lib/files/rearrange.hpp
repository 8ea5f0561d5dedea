// Copies an array whose axes are in another order.
#pragma once

#include <cstddef>
#include <span>

namespace clfilter::detail {

/// An axis of the copy, with the items from one to the next in the original.
struct SourceAxis {
  std::size_t size;
  std::size_t step;
};

/// Fills `to` without gaps, with the last of `axes` running fastest.
void rearrange(const std::byte* from, std::span<const SourceAxis> axes, std::size_t item_bytes,
               std::byte* to);

}  // namespace clfilter::detail
