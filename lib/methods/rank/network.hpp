// Selection networks whose outputs share their work (Adams 2021).
//
// What all windows of a block have in common is sorted once, and whatever can no longer have the wanted rank
// is dropped. The block is then halved, each half merges in what its own windows have in common, and so on
// down to single outputs.
#pragma once

#include <clfilter/footprint.hpp>

#include <array>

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
};

/// `rank` counts from 0, among the footprint's samples.
std::vector<NetworkStep> make_network(const Footprint& footprint, int rank, const NetworkBlock& block);

}  // namespace clfilter::detail
