// Minima and maxima on the host, from chords of 1, 2, 4, ... pixels (Urbach and Wilkinson 2008). A tile holds
// those of one length at a time, and doubles them in place.

#include <bit>

#include "primitives/bordered.hpp"
#include "primitives/extreme.hpp"

namespace clfilter::detail {
namespace {

/// The length of the parts that cover a chord. Taking a few more parts costs less than doubling a tile.
int part_length(int chord, int longest) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(chord, std::max(longest / 4, 1)))));
}

/// Adds the offsets of the parts of a chord. The last may overlap the one before it.
void add_parts(std::vector<Index>& offsets, Index first, Index step, int chord, int part) {
  for (int at = 0; at < chord; at += part) offsets.push_back(first + std::min(at, chord - part) * step);
}

template <class Key>
class TileExtremes {
 public:
  void find(const Extreme& extreme, std::span<const Footprint::Chord> chords, ConstView in, View out,
            const Rect& area) {
    const bool descending = extreme.kind == Fold::Kind::maximum;
    const Window window = extreme.around.window;
    const Index channels = in.shape().channels;
    tile_.read(in, extreme.around, area, AsKeys<Key>{descending});
    const std::size_t count = area.width * channels;
    const Key* results = tile_.first;
    if (extreme.is_flat_rectangle()) {
      take_line(window.width, channels);
      take_line(window.height, tile_.pitch);
    } else {
      results = take_chords(chords, window.width, channels, (area.height - 1) * tile_.pitch + count);
    }
    for (std::size_t y = 0; y < area.height; ++y)
      loops_.write(out.shape().type, results + y * tile_.pitch, start_of(out, area, y), count, descending);
  }

 private:
  /// Each cell becomes the least of those at these offsets from it, as far as the tile reaches.
  void take_in_place(std::span<const Index> offsets) {
    loops_.least(tile_.first, offsets, tile_.first, tile_.size - offsets.back(), false);
  }

  void take_line(int length, Index step) {
    // Four cells at a time need half the trips of two.
    for (int grown = 1; grown < length; grown *= 4) {
      offsets_.clear();
      add_parts(offsets_, 0, step, std::min(4 * grown, length), grown);
      take_in_place(offsets_);
    }
  }

  const Key* take_chords(std::span<const Footprint::Chord> chords, int width, Index step,
                         std::size_t extent) {
    Key* results = results_.with_room_for(extent);
    const int longest = chords.size() > 8 ? 4 * width : width;
    bool has_begun = false;
    for (int part = 1, most = part_length(width, longest); part <= most; part *= 2) {
      if (part > 1) take_in_place(std::array<Index, 2>{0, part / 2 * step});
      offsets_.clear();
      for (const auto& [x, y, length, z] : chords) {
        if (part_length(length, longest) == part)
          add_parts(offsets_, z * tile_.slice_pitch + y * tile_.pitch + x * step, step, length, part);
      }
      if (!offsets_.empty())
        loops_.least(tile_.first, offsets_, results, extent, std::exchange(has_begun, true));
    }
    return results;
  }

  const KeyLoops<Key>& loops_ = key_loops<Key>();
  BorderedTile<Key> tile_;
  Cells<Key> results_;
  std::vector<Index> offsets_;
};

}  // namespace

void extreme_on_host(Host& host, const Extreme& extreme, ConstView in, View out) {
  const std::vector<Footprint::Chord> chords =
      extreme.is_flat_rectangle() ? std::vector<Footprint::Chord>{} : extreme.footprint.chords();
  visit_key(in.shape().type, [&]<class Key>(Key) {
    const double work = sizeof(Key) * (8 + static_cast<double>(chords.size()));
    for_each_tile<TileExtremes<Key>>(
        &host, out.shape(), {extreme.around.window, (chords.empty() ? 1 : 2) * sizeof(Key), work},
        [&](TileExtremes<Key>& finder, const Rect& tile) { finder.find(extreme, chords, in, out, tile); });
  });
}

}  // namespace clfilter::detail
