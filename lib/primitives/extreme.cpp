#include "primitives/extreme.hpp"

namespace clfilter::detail {

bool Extreme::splits_slices() const {
  const Window flat = around.in_slice().window;
  return footprint.is_rectangle() && !is_line(flat) && longest_side(flat) > most_side_in_one_pass;
}

std::size_t Extreme::scratch_planes() const {
  const bool splits_along_z = footprint.is_rectangle() && around.window.depth > 1 && !is_line(around.window);
  return (splits_slices() ? 1 : 0) + (splits_along_z ? 1 : 0);
}

}  // namespace clfilter::detail
