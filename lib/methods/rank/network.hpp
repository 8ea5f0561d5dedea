// Selection networks whose outputs share their work (Adams 2021).
//
// What all windows of a block have in common is sorted once, and whatever can no longer have the wanted rank
// is dropped. The block is then halved, each half merges in what its own windows have in common, and so on
// down to single outputs.
#pragma once

#include "primitives/rank.hpp"

namespace clfilter::detail {

/// The outputs that one network gives. Neighbouring columns are samples, and so may be of different channels.
struct NetworkBlock {
  int columns;
  int rows;
  int channels;

  auto operator<=>(const NetworkBlock&) const = default;
};

/// As cl/rank/network.cl takes them: a step's kind, the number of its value, and two operands.
using NetworkStep = std::array<int, 4>;

enum NetworkStepKind {
  read_tap,      ///< Of a line, counted on from slice to slice, at a place in it.
  take_first,    ///< The lesser of two values.
  take_last,     ///< The greater.
  write_result,  ///< The value is the output in a row and a column.
  // The rest are for windows in which NaN takes no part.
  count_tap,   ///< 1 unless the value is NaN, and otherwise 0.
  add_counts,  ///< Of two values.
  open_gate,   ///< The last key if the count is at least a number, and otherwise the first.
};

constexpr bool has_two_values(int kind) {
  return kind == take_first || kind == take_last || kind == add_counts;
}

/// `rank` and `ranks_by_count` are as in Rank. It tries up to 8 ways of cutting, and takes the shortest.
std::vector<NetworkStep> make_network(const Footprint& footprint, int rank,
                                      std::span<const std::int32_t> ranks_by_count, const NetworkBlock& block,
                                      int ways = 8);

}  // namespace clfilter::detail
