#include "methods/rank/network.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <span>

namespace clfilter::detail {
namespace {

/// A sample along X, a row and a slice, from where the block's first window starts.
using Tap = std::array<int, 3>;
/// In order.
using Taps = std::vector<Tap>;
/// The numbers of values that are sorted.
using Run = std::vector<int>;

/// How sets are cut in two. Which way shares the most depends on the footprint, so all are tried.
struct Cuts {
  bool rows_first;  ///< Taps are cut into rows before columns, or the reverse. Slices come last.
  bool on_grid;     ///< At round positions, which neighbouring sets have in common, and not in the middle.
  bool block_rows_first;  ///< For a block that is as high as it is wide.
};

class NetworkMaker {
 public:
  NetworkMaker(const Footprint& footprint, int rank, std::span<const std::int32_t> ranks_by_count,
               const NetworkBlock& block, const Cuts& cuts)
      : rank_(rank),
        ranks_by_count_(ranks_by_count),
        count_(static_cast<int>(footprint.count())),
        lines_(block.rows + footprint.size().height - 1),
        cuts_(cuts) {
    for (const Footprint::Chord& chord : footprint.chords()) {
      for (int x = chord.x; x < chord.x + chord.length; ++x)
        window_.push_back({x * block.channels, chord.y, chord.z});
    }
    std::ranges::sort(window_);
    for (int channel = 0; channel < std::min(block.channels, block.columns); ++channel) {
      Taps outputs;
      for (int x = channel; x < block.columns; x += block.channels) {
        for (int y = 0; y < block.rows; ++y) outputs.push_back({x, y, 0});
      }
      select(outputs, {}, {}, 0, none);
    }
  }

  /// Without those that lead to no output.
  std::vector<NetworkStep> steps() const {
    std::vector<bool> is_needed(steps_.size());
    std::vector<NetworkStep> needed;
    for (std::size_t k = steps_.size(); k-- > 0;) {
      const auto [kind, value, a, b] = steps_[k];
      if (kind == write_result) is_needed[value] = true;
      if (!is_needed[value]) continue;
      if (kind != read_tap && kind != write_result) is_needed[a] = true;
      if (has_two_values(kind)) is_needed[b] = true;
      needed.push_back(steps_[k]);
    }
    std::ranges::reverse(needed);
    return needed;
  }

 private:
  static constexpr int none = -1;

  /// `candidates` are what is left of the `used` taps, after the `dropped` least and some of the greatest.
  /// `present` is the count of those taps that are not NaN.
  void select(const Taps& outputs, const Taps& used, const Run& candidates, int dropped, int present) {
    const Taps common = common_taps(outputs);
    Taps fresh;
    std::ranges::set_difference(common, used, std::back_inserter(fresh));
    const Run merged = merge(candidates, sorted(fresh));
    const int unseen = count_ - static_cast<int>(common.size());
    const bool skips_nan = !ranks_by_count_.empty();
    if (skips_nan) present = added(present, counted(fresh));
    const int first = skips_nan ? 0 : std::max(0, rank_ - dropped - unseen);
    const int end = std::min(static_cast<int>(merged.size()), rank_ - dropped + 1);
    if (outputs.size() == 1)
      return steps_.push_back(
          {write_result, skips_nan ? picked(merged, present) : merged[first], outputs[0][1], outputs[0][0]});
    const std::size_t across = places_along(outputs, 0).size();
    const std::size_t down = places_along(outputs, 1).size();
    const std::size_t axis = down > across || (down == across && cuts_.block_rows_first) ? 1 : 0;
    for (const Taps& half : halves(outputs, axis, false))
      select(half, common, {merged.begin() + first, merged.begin() + end}, dropped + first, present);
  }

  /// Of the sorted values, the last whose rank the count has reached.
  int picked(const Run& values, int present) {
    int result = values[0];
    for (int rank = 1; rank <= rank_; ++rank) {
      const auto fewest = std::ranges::lower_bound(ranks_by_count_, rank) - ranks_by_count_.begin();
      const int gate = value_of(open_gate, present, static_cast<int>(fewest));
      result = value_of(take_last, result, value_of(take_first, values[rank], gate));
    }
    return result;
  }

  int added(int a, int b) { return a == none || b == none ? std::max(a, b) : value_of(add_counts, a, b); }

  int counted(const Taps& taps) {
    if (taps.size() <= 1) return taps.empty() ? none : value_of(count_tap, sorted(taps)[0], 0);
    const auto [near, far] = cut_in_two(taps);
    const int first = counted(near);
    return added(first, counted(far));
  }

  Taps common_taps(const Taps& outputs) const {
    Taps common;
    for (const Tap& output : outputs) {
      Taps own = window_;
      for (Tap& tap : own) tap = {tap[0] + output[0], tap[1] + output[1], tap[2]};
      if (output != outputs[0])
        std::erase_if(own, [&](const Tap& tap) { return !std::ranges::binary_search(common, tap); });
      common = std::move(own);
    }
    return common;
  }

  static std::vector<int> places_along(const Taps& taps, std::size_t axis) {
    std::vector<int> places;
    for (const Tap& tap : taps) places.push_back(tap[axis]);
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  }

  static std::array<Taps, 2> halves(const Taps& taps, std::size_t axis, bool on_grid) {
    const std::vector<int> places = places_along(taps, axis);
    const auto roundness = [](int place) { return std::countr_zero(static_cast<unsigned>(place)); };
    const int cut =
        on_grid ? std::ranges::max(std::span(places).subspan(1), {}, roundness) : places[places.size() / 2];
    std::array<Taps, 2> both;
    for (const Tap& tap : taps) both[tap[axis] < cut ? 0 : 1].push_back(tap);
    return both;
  }

  std::array<Taps, 2> cut_in_two(const Taps& taps) const {
    const std::array<std::size_t, 3> axes{cuts_.rows_first ? 1U : 0U, cuts_.rows_first ? 0U : 1U, 2};
    const std::size_t axis =
        *std::ranges::find_if(axes, [&](std::size_t each) { return places_along(taps, each).size() > 1; });
    return halves(taps, axis, cuts_.on_grid);
  }

  Run sorted(const Taps& taps) {
    if (taps.empty()) return {};
    if (taps.size() == 1) return {value_of(read_tap, taps[0][2] * lines_ + taps[0][1], taps[0][0])};
    if (const auto known = runs_.find(taps); known != runs_.end()) return known->second;
    const auto [near, far] = cut_in_two(taps);
    const Run first = sorted(near);
    return runs_[taps] = merge(first, sorted(far));
  }

  /// Batcher's odd-even merge, for runs of any length.
  Run merge(const Run& a, const Run& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() == 1 && b.size() == 1)
      return {value_of(take_first, a[0], b[0]), value_of(take_last, a[0], b[0])};
    const auto every_other = [](const Run& run, std::size_t from) {
      Run some;
      for (std::size_t k = from; k < run.size(); k += 2) some.push_back(run[k]);
      return some;
    };
    const Run even = merge(every_other(a, 0), every_other(b, 0));
    const Run odd = merge(every_other(a, 1), every_other(b, 1));
    Run all{even[0]};
    for (std::size_t k = 0; k < odd.size(); ++k) {
      if (k + 1 == even.size()) {
        all.push_back(odd[k]);
      } else {
        all.insert(all.end(),
                   {value_of(take_first, odd[k], even[k + 1]), value_of(take_last, odd[k], even[k + 1])});
      }
    }
    if (even.size() > odd.size() + 1) all.push_back(even.back());
    return all;
  }

  /// A step that has been taken before is not taken again.
  int value_of(NetworkStepKind kind, int a, int b) {
    if (has_two_values(kind) && b < a) std::swap(a, b);
    const auto [entry, is_new] = values_.try_emplace({kind, a, b}, static_cast<int>(steps_.size()));
    if (is_new) steps_.push_back({kind, entry->second, a, b});
    return entry->second;
  }

  int rank_;
  std::span<const std::int32_t> ranks_by_count_;
  int count_;
  int lines_;  ///< Of a slice, that the block's windows reach.
  Cuts cuts_;
  Taps window_;
  std::vector<NetworkStep> steps_;
  std::map<std::array<int, 3>, int> values_;
  std::map<Taps, Run> runs_;
};

}  // namespace

std::vector<NetworkStep> make_network(const Footprint& footprint, int rank,
                                      std::span<const std::int32_t> ranks_by_count, const NetworkBlock& block,
                                      int ways) {
  std::vector<NetworkStep> shortest;
  for (int way = 0; way < ways; ++way) {
    std::vector<NetworkStep> steps =
        NetworkMaker(footprint, rank, ranks_by_count, block, {(way & 1) != 0, (way & 2) != 0, (way & 4) != 0})
            .steps();
    if (shortest.empty() || steps.size() < shortest.size()) shortest = std::move(steps);
  }
  return shortest;
}

}  // namespace clfilter::detail
