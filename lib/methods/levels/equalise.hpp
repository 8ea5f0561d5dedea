// Applies the tables of CLAHE to one frame. cl/levels/tiles.cl has the arithmetic, and the words.
#pragma once

#include "primitives/survey.hpp"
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

/// Whether the device can make the tables for this image itself, and gains by that.
bool makes_byte_tables(const Target& target, const Plane& in);
/// For a job without tables. They come from the histograms of `counting`, whose bins keep at most `limit`.
void emit_equalising_bytes(Lowering& lowering, const EqualiseJob& job, const CountingJob& counting, std::int64_t limit);

}  // namespace clfilter::detail
