// Ranges and histograms of each channel of each frame. Only finite samples count.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// Without any samples, `low` is above `high`.
struct Extent {
  void include(const Extent& other) { *this = {std::min(low, other.low), std::max(high, other.high)}; }

  double low = INFINITY;
  double high = -INFINITY;
};

/// Which bin a sample falls in.
struct BinRule {
  /// A bin for each whole number of a range.
  static BinRule of_values(const Extent& range);
  /// So many bins of one width.
  static BinRule over(const Extent& range, int bins, SampleType real);

  std::array<double, 3> numbers{};  ///< As in cl/levels/bins.cl.
  /// Where bins go by keys: the first one of bin 0, and the bits of a key that a bin does not tell apart.
  std::int64_t first_key = 0, shift = 0;
};

/// An integer that sorts as the values of `real` do, and back.
std::int64_t key_of_value(double value, SampleType real);
double value_of_key(std::int64_t key, SampleType real);

/// As in cl/levels/cells.cl.
struct SurveyAxis {
  /// For the samples in `held`, under tiles of `tile_size` that cover the image and its mirror up to
  /// `padded`.
  static SurveyAxis of(const Region::Interval& held, Index whole, Index tile_size, Index padded);

  void cut_into_cells_of(Index size);
  std::size_t cells() const;
  /// The positions of one of those.
  Region::Interval stretch(std::size_t index) const;

  std::int64_t begin, end, held_begin, held_end, whole, tile, first_tile, tiles, cell = 1, cells_in_tile = 1,
                                                                                 first_cell = 0;
};

struct Survey {
  /// All of a plane, as one tile.
  static Survey of_plane(const Shape& shape);

  /// Into cells of about so many pixels.
  Survey in_cells_of(Index pixels) const;
  std::size_t tiles() const { return axes[0].tiles * axes[1].tiles * axes[2].tiles; }

  std::array<SurveyAxis, filtered_axes> axes;
};

struct CountingJob {
  SampleType real;
  const Plane& in;
  Survey survey;
  std::span<const BinRule> rules;  ///< For each channel of each frame.
  int bins;
  bool is_by_keys;
};

/// For each channel of each frame.
std::vector<Extent> extents_on_host(Host& host, ConstView image);

/// Adds to `counts`, which go by frame, channel, tile and bin.
void count_on_host(Host& host, const CountingJob& job, std::span<std::uint32_t> counts);

}  // namespace clfilter::detail
