#include <numeric>

#include "primitives/bordered.hpp"
#include "primitives/rank.hpp"

namespace clfilter::detail {
namespace {

template <class Key>
class TileRanker {
 public:
  /// `chords` run down if the window is higher than wide, and otherwise across. It slides the same way.
  void rank(const Rank& rank, std::span<const Footprint::Chord> chords, ConstView in, View out,
            const Rect& area) {
    const Window window = rank.around.window;
    const Index channels = in.shape().channels;
    const bool goes_down = window.height > window.width;
    tile_.read(in, rank.around, area, AsKeys<Key>{});
    const Index pitch = static_cast<Index>(area.width) + window.width - 1;
    const Index step = goes_down ? pitch : 1;
    chords_.clear();
    for (const auto& [x, y, length, z] : chords) {
      const Index first = (z * tile_.rows + y) * pitch + x;
      chords_.push_back({first, first + length * step});
    }
    const std::size_t along = goes_down ? area.height : area.width;
    const std::size_t count = area.width * channels;
    found_.resize(along);
    results_.resize(count * area.height);
    const std::vector<std::int32_t>& by_count = rank.ranks_by_count();
    for (Index c = 0; c < channels; ++c) {
      sort_channel(c, channels, pitch, tile_.rows * window.depth);
      const auto present =
          std::ranges::lower_bound(entries_, std::numeric_limits<Key>::max(), {}, &Entry::key) -
          entries_.begin();
      const SlidingWindow sliding{chords_,
                                  step,
                                  static_cast<std::uint32_t>(rank.rank),
                                  by_count.empty() ? nullptr : by_count.data(),
                                  static_cast<std::uint32_t>(present),
                                  bits_};
      for (std::size_t line = 0; line < (goes_down ? area.width : area.height); ++line) {
        host_loops().slide(sliding, &places_[line * (goes_down ? 1 : pitch)], found_.data(), along);
        Key* result = &results_[line * (goes_down ? channels : count) + c];
        for (std::size_t k = 0; k < along; ++k)
          result[k * (goes_down ? count : channels)] = entries_[found_[k]].key;
      }
    }
    for (std::size_t y = 0; y < area.height; ++y)
      key_loops<Key>().write(out.shape().type, &results_[y * count], start_of(out, area, y), count, false);
  }

 private:
  struct Entry {
    Key key;
    std::uint32_t cell;
  };

  /// A radix sort of the tile's keys, which leaves each cell's place in `places_`.
  void sort_channel(Index channel, Index channels, Index pitch, Index rows) {
    entries_.resize(pitch * rows);
    sorted_.resize(entries_.size());
    for (Index y = 0; y < rows; ++y) {
      for (Index x = 0; x < pitch; ++x)
        entries_[y * pitch + x] = {tile_.row(y)[x * channels + channel],
                                   static_cast<std::uint32_t>(y * pitch + x)};
    }
    constexpr int digit_bits = sizeof(Key) < 4 ? 8 : 11;
    for (int shift = 0; shift < 8 * static_cast<int>(sizeof(Key)); shift += digit_bits) {
      const auto digit_of = [shift](Key key) {
        return static_cast<std::make_unsigned_t<Key>>(key ^ std::numeric_limits<Key>::min()) >> shift &
               ((1U << digit_bits) - 1);
      };
      std::array<std::uint32_t, 1 << digit_bits> starts{};
      for (const Entry& entry : entries_) ++starts[digit_of(entry.key)];
      if (starts[digit_of(entries_[0].key)] == entries_.size()) continue;
      std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0U);
      for (const Entry& entry : entries_) sorted_[starts[digit_of(entry.key)]++] = entry;
      entries_.swap(sorted_);
    }
    places_.resize(entries_.size());
    for (std::uint32_t place = 0; const Entry& entry : entries_) places_[entry.cell] = place++;
    bits_.resize(divide_up(entries_.size(), 64));
  }

  BorderedTile<Key> tile_;
  std::vector<Entry> entries_, sorted_;
  std::vector<std::uint32_t> places_, found_;
  std::vector<std::uint64_t> bits_;
  std::vector<std::array<Index, 2>> chords_;
  std::vector<Key> results_;
};

}  // namespace

void rank_on_host(Host& host, const Rank& rank, ConstView in, View out) {
  const Window window = rank.around.window;
  const bool goes_down = window.height > window.width;
  const std::vector<Footprint::Chord> chords =
      goes_down ? columns_of(rank.footprint) : rank.footprint.chords();
  // A larger tile sorts less halo, and searches longer for each result.
  const int along = std::max(4 * std::max(window.width, window.height), 64);
  const int beside = std::max(2 * (std::min(window.width, window.height) - 1), 8);
  const Window size = goes_down ? Window(beside, along) : Window(along, beside);
  visit_key(in.shape().type, [&]<class Key>(Key) {
    const TileNeeds needs{window, 4 * sizeof(Key) + 20, 64.0 * static_cast<double>(chords.size()) + 1000,
                          size};
    for_each_tile<TileRanker<Key>>(&host, out.shape(), needs, [&](TileRanker<Key>& ranker, const Rect& tile) {
      ranker.rank(rank, chords, in, out, tile);
    });
  });
}

}  // namespace clfilter::detail
