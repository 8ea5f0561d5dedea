// Once a window's rows and columns are sorted, only a band along its antidiagonal can hold the median.
// The network sorts that band, and then loses every exchange that it can do without.

#include "operations/median/network.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

namespace clfilter::detail {
namespace {

/// Batcher's merge exchange.
void append_sort(std::vector<int>& exchanges, const std::vector<int>& places) {
  const std::size_t top = std::bit_ceil(places.size()) / 2;
  for (std::size_t p = top; p > 0; p /= 2) {
    for (std::size_t q = top, r = 0, apart = p;; apart = q - p, q /= 2, r = p) {
      for (std::size_t i = 0; i + apart < places.size(); ++i) {
        if ((i & p) == r) exchanges.insert(exchanges.end(), {places[i], places[i + apart]});
      }
      if (q == p) break;
    }
  }
}

/// Every window of zeros and ones whose rows and columns are sorted, a bit a place, and whose median a single
/// value decides. A network that is right for these is right for all sorted windows.
std::vector<std::uint64_t> deciding_windows(Window window) {
  const int area = window.width * window.height;
  std::vector<std::uint64_t> all;
  const std::function<void(int, int, std::uint64_t)> extend = [&](int row, int most_zeros,
                                                                  std::uint64_t ones) {
    if (row == window.height) {
      const int zeros = area - std::popcount(ones);
      if (zeros == area / 2 || zeros == area / 2 + 1) all.push_back(ones);
      return;
    }
    for (int zeros = window.width; zeros >= 0; --zeros) {
      if (zeros < window.width) ones |= std::uint64_t{1} << (row * window.width + zeros);
      if (zeros <= most_zeros) extend(row + 1, zeros, ones);
    }
  };
  extend(0, window.width, 0);
  return all;
}

bool selects_median(const std::vector<int>& exchanges, int result, int area, std::uint64_t ones) {
  const bool median = area - std::popcount(ones) <= area / 2;
  for (std::size_t k = 0; k < exchanges.size(); k += 2) {
    const std::uint64_t low = std::uint64_t{1} << exchanges[k];
    const std::uint64_t high = std::uint64_t{1} << exchanges[k + 1];
    if ((ones & (low | high)) == low) ones ^= low | high;
  }
  return ((ones >> result & 1) != 0) == median;
}

std::vector<int> series(int first, int count, int step) {
  std::vector<int> places(count);
  for (int k = 0; k < count; ++k) places[k] = first + k * step;
  return places;
}

}  // namespace

std::shared_ptr<const MedianNetwork> MedianNetwork::kept_for(Window window) {
  static std::mutex mutex;
  static auto& networks = *new std::map<std::pair<int, int>, std::shared_ptr<const MedianNetwork>>;
  const std::scoped_lock lock(mutex);
  auto& network = networks[{window.width, window.height}];
  if (!network) network = std::make_shared<MedianNetwork>(window);
  return network;
}

MedianNetwork::MedianNetwork(const Footprint& footprint, std::int64_t rank) {
  std::vector<int> places;
  for (const Footprint::Chord& chord : footprint.chords())
    std::ranges::copy(series(chord.y * footprint.size().width + chord.x, chord.length, 1),
                      std::back_inserter(places));
  append_sort(exchanges, places);
  result = places.at(rank);
}

MedianNetwork::MedianNetwork(Window window) {
  const auto [width, height] = window;
  const int area = width * height;
  for (int j = 0; j < height; ++j) append_sort(exchanges, series(j * width, width, 1));
  for (int i = 0; i < width; ++i) append_sort(exchanges, series(i, height, width));

  std::vector<int> band;
  int rank = area / 2;
  const auto known_below = [&](int place) {
    return (place % window.width + 1) * (place / window.width + 1) - 1;
  };
  const auto known_above = [&](int place) { return known_below(area - 1 - place); };
  for (int place = 0; place < area; ++place) {
    if (known_above(place) > area - 1 - area / 2) {
      --rank;
    } else if (known_below(place) <= area / 2) {
      band.push_back(place);
    }
  }
  std::ranges::stable_sort(band, {}, [&](int place) { return known_below(place) - known_above(place); });
  result = band.at(rank);

  std::vector<int> selection;
  append_sort(selection, band);
  const std::vector<std::uint64_t> windows = deciding_windows(window);
  for (auto k = std::ssize(selection) - 2; k >= 0; k -= 2) {
    std::vector<int> fewer = selection;
    fewer.erase(fewer.begin() + k, fewer.begin() + k + 2);
    const auto right = [&](std::uint64_t ones) { return selects_median(fewer, result, area, ones); };
    if (std::ranges::all_of(windows, right)) selection = std::move(fewer);
  }
  exchanges.insert(exchanges.end(), selection.begin(), selection.end());
}

}  // namespace clfilter::detail
