// The minimum or the maximum under a footprint. NaN is passed over, unless the window holds nothing else.
#pragma once

#include "primitives/fold.hpp"

namespace clfilter::detail {

struct Extreme {
  /// A rectangle with a longer side always takes a pass along each axis. Up to here, a tile's halo may cost
  /// less than a second trip through memory.
  static constexpr int most_side_in_one_pass = 33;

  static Extreme under(Fold::Kind kind, const Footprint& footprint, const Border& border) {
    return {kind, footprint, Neighbourhood::of(footprint.size(), footprint.anchor(), border)};
  }
  /// For a box: the same under a part of it.
  Extreme part(const Neighbourhood& smaller) const { return {kind, smaller.window, smaller, tables, true}; }

  bool is_flat_rectangle() const { return footprint.is_rectangle() && around.window.depth == 1; }
  /// Whether every GPU takes it in one launch, which an expression can then join.
  bool takes_ending() const { return is_flat_rectangle() && longest_side(around.window) <= 9; }
  /// Whether it is a rectangle whose rows and columns always take a pass each.
  bool splits_slices() const;
  /// The planes between its passes.
  std::size_t scratch_planes() const;

  Fold::Kind kind;
  Footprint footprint;
  Neighbourhood around;
  TableOwner tables = new_table_owner();
  bool is_part = false;
};

void extreme_on_host(Host& host, const Extreme& extreme, ConstView in, View out);

}  // namespace clfilter::detail
