#include "operations/levels/rules.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "values/device_code.hpp"

namespace clfilter::detail {
namespace {

/// Sums over the bins on one side of a threshold.
struct Side {
  void include(std::size_t bin, std::uint64_t samples) {
    const auto more = static_cast<double>(samples);
    count += more;
    total += more * static_cast<double>(bin);
    squares += more * more;
  }
  double mean() const { return total / count; }

  double count = 0, total = 0, squares = 0;
};

/// For each bin but the last: the bins up to it, and those above it.
std::vector<std::pair<Side, Side>> splits_of(std::span<const std::uint64_t> counts) {
  std::vector<std::pair<Side, Side>> splits(counts.size() - 1);
  Side below;
  Side above;
  for (std::size_t bin = 0; bin < splits.size(); ++bin) {
    const std::size_t from_top = splits.size() - bin;
    below.include(bin, counts[bin]);
    above.include(from_top, counts[from_top]);
    splits[bin].first = below;
    splits[from_top - 1].second = above;
  }
  return splits;
}

template <class Merit>
double best_split(std::span<const std::uint64_t> counts, Merit&& merit) {
  const auto splits = splits_of(counts);
  return static_cast<double>(
      std::ranges::max_element(splits, {},
                               [&](const auto& split) { return merit(split.first, split.second); }) -
      splits.begin());
}

/// The least cross entropy, by the iteration of Li and Tam (1998). Values count from the lowest sample.
double li_threshold(std::span<const std::uint64_t> counts, bool are_values) {
  const auto splits = splits_of(counts);
  const double middle = are_values ? 0 : 0.5;
  const double tolerance = are_values ? 0.5 : 0x1p-10;
  double level =
      (splits[0].first.total + splits[0].second.total) / (splits[0].first.count + splits[0].second.count);
  for (int round = 0; round < 1000; ++round) {
    const auto& [below, above] = splits[std::min(static_cast<std::size_t>(level), splits.size() - 1)];
    const double dark = below.mean() + middle;
    const double bright = above.mean() + middle;
    if (dark == 0) break;
    const double next =
        (dark - bright) / (device_code::logarithm(dark) - device_code::logarithm(bright)) - middle;
    if (std::abs(next - std::exchange(level, next)) <= tolerance) break;
  }
  return level;
}

/// The bin that lies farthest below the line from the peak to the end of the longer tail (Zack et al. 1977).
double triangle_threshold(std::span<const std::uint64_t> counts) {
  const auto peak = static_cast<std::size_t>(std::ranges::max_element(counts) - counts.begin());
  const std::size_t last = counts.size() - 1;
  const bool has_bright_tail = peak < last - peak;
  const std::size_t width = has_bright_tail ? last - peak : peak;
  const auto bin_at = [&](std::size_t step) { return has_bright_tail ? last - step : step; };
  const auto depth_at = [&](std::size_t step) {
    return static_cast<double>(counts[peak]) * static_cast<double>(step) -
           static_cast<double>(width) * static_cast<double>(counts[bin_at(step)]);
  };
  std::size_t best = 0;
  for (std::size_t step = 1; step < width; ++step) best = depth_at(step) > depth_at(best) ? step : best;
  return static_cast<double>(bin_at(best));
}

}  // namespace

double threshold_by(std::string_view rule, std::span<const std::uint64_t> counts, bool are_values) {
  if (rule == "li") return li_threshold(counts, are_values);
  if (rule == "triangle") return triangle_threshold(counts);
  if (rule == "yen") {
    // The greatest entropic correlation (Yen et al. 1995).
    return best_split(counts, [](const Side& below, const Side& above) {
      return below.count * below.count / below.squares * (above.count * above.count / above.squares);
    });
  }
  // The greatest variance between the two sides (Otsu 1979).
  return best_split(counts, [](const Side& below, const Side& above) {
    const double distance = below.mean() - above.mean();
    return below.count * above.count * distance * distance;
  });
}

}  // namespace clfilter::detail
