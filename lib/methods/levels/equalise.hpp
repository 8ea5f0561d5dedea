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

/// Whether the device can make tables of 256 bins for this image itself, and gains by that.
bool makes_short_tables(const Target& target, const Plane& in);
/// For a job without tables. They come from the histograms of `counting`, as in cl/levels/short_tables.cl.
void emit_equalising_anew(Lowering& lowering, const EqualiseJob& job, const CountingJob& counting,
                          std::uint64_t share, int top);

}  // namespace clfilter::detail
