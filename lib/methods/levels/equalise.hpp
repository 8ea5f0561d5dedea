// Applies the tables of CLAHE to one frame. cl/levels/tiles.cl has the arithmetic, and the words.
#pragma once

#include "lowering/lowering.hpp"
#include "values/resampling_code.hpp"

namespace clfilter::detail {

struct EqualiseJob {
  static constexpr std::size_t scale_count = 5, rule_size = 3;

  SampleType real;
  const Plane& in;
  const Plane& out;
  device_code::TileGrid grid;
  std::vector<double> numbers;         ///< The scales, and then the rule of each channel.
  std::vector<std::int32_t> tables{};  ///< By channel, tile and bin.
};

void emit_equalising(Lowering& lowering, const EqualiseJob& job);

}  // namespace clfilter::detail
