#include "files/rearrange.hpp"

#include <cstring>
#include <vector>

namespace clfilter::detail {
namespace {

/// Gives the end of what it has written.
template <std::size_t item_bytes>
std::byte* copy_axes(const std::byte* from, std::span<const SourceAxis> axes, std::byte* to) {
  const auto [size, step] = axes[0];
  if (axes.size() == 1 && step == 1)
    return static_cast<std::byte*>(std::memcpy(to, from, size * item_bytes)) + size * item_bytes;
  for (std::size_t k = 0; k < size; ++k, from += step * item_bytes) {
    to = axes.size() > 1 ? copy_axes<item_bytes>(from, axes.subspan(1), to)
                         : static_cast<std::byte*>(std::memcpy(to, from, item_bytes)) + item_bytes;
  }
  return to;
}

}  // namespace

void rearrange(const std::byte* from, std::span<const SourceAxis> axes, std::size_t item_bytes,
               std::byte* to) {
  // Neighbours that are in the same order in both become one axis.
  std::vector<SourceAxis> joined{{1, 1}};
  for (const SourceAxis& axis : axes) {
    if (axis.size == 1) continue;
    SourceAxis& last = joined.back();
    if (last.size == 1 || last.step == axis.size * axis.step) {
      last = {last.size * axis.size, axis.step};
    } else {
      joined.push_back(axis);
    }
  }
  const auto copy = item_bytes == 1   ? copy_axes<1>
                    : item_bytes == 2 ? copy_axes<2>
                    : item_bytes == 4 ? copy_axes<4>
                                      : copy_axes<8>;
  copy(from, joined, to);
}

}  // namespace clfilter::detail
