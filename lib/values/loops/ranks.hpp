// Minima, selection networks, and windows that slide over a sorted tile.
#pragma once

#include "values/loops/vectors.hpp"

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

template <class lanes>
[[gnu::always_inline]] inline lanes lesser(lanes a, lanes b) {
  return b < a ? b : a;
}

template <class Key>
[[gnu::flatten]] void least_of(const Key* first, std::span<const std::ptrdiff_t> offsets, Key* results,
                               std::size_t count, bool includes_results) {
  constexpr std::size_t lanes = lane_count<Key>;
  constexpr std::size_t vectors = 4;
  for (std::size_t x = 0; x < count; x += vectors * lanes) {
    std::array<Vector<Key>, vectors> least{};
    const Key* start = includes_results ? results + x : first + x + offsets[0];
    unrolled<vectors>([&](std::size_t k) { least[k] = load(start + k * lanes); });
    for (const std::ptrdiff_t offset : offsets.subspan(includes_results ? 0 : 1))
      unrolled<vectors>(
          [&](std::size_t k) { least[k] = lesser(least[k], load(first + x + offset + k * lanes)); });
    unrolled<vectors>([&](std::size_t k) { store(results + x + k * lanes, least[k]); });
  }
}

/// The kinds are those of NetworkStepKind, in its order.
template <class Key>
[[gnu::always_inline]] inline void take_step(const SlotStep& step, const Key* first, Key* slots,
                                             Key* results) {
  using lanes = Vector<Key>;
  constexpr std::ptrdiff_t slot_keys = network_slot_bytes / sizeof(Key);
  const auto fill = [&](Key* to, const auto& value_at) {
    for (std::ptrdiff_t x = 0; x < slot_keys; x += lane_count<Key>) store<lanes>(to + x, value_at(x));
  };
  const std::ptrdiff_t one = step.a;
  const std::ptrdiff_t other = step.b;
  const auto a = [&](std::ptrdiff_t x) { return load(slots + one * slot_keys + x); };
  const auto b = [&](std::ptrdiff_t x) { return load(slots + other * slot_keys + x); };
  const auto last = in_all_lanes<lanes>(std::numeric_limits<Key>::max());
  Key* own = slots + step.slot * slot_keys;
  switch (step.kind) {
    case 0:
      return fill(own, [&](std::ptrdiff_t x) { return load(first + one + x); });
    case 1:
      return fill(own, [&](std::ptrdiff_t x) { return lesser(a(x), b(x)); });
    case 2:
      return fill(own, [&](std::ptrdiff_t x) {
        const lanes left = a(x);
        const lanes right = b(x);
        return right < left ? left : right;
      });
    case 3:
      return fill(results + other, a);
    case 4:
      return fill(own, [&](std::ptrdiff_t x) { return a(x) != last ? in_all_lanes<lanes>(1) : lanes{}; });
    case 5:
      return fill(own, [&](std::ptrdiff_t x) { return a(x) + b(x); });
    default:
      return fill(own, [&](std::ptrdiff_t x) { return a(x) >= in_all_lanes<lanes>(other) ? last : ~last; });
  }
}

template <class Key>
[[gnu::flatten]] void run_network(std::span<const SlotStep> steps, const Key* first, Key* slots, Key* results,
                                  std::size_t count) {
  for (std::size_t x = 0; x < count; x += network_slot_bytes / sizeof(Key)) {
    for (const SlotStep& step : steps) take_step(step, first + x, slots, results + x);
  }
}

/// The window is a set of bits, one for each place in the sorted tile. It keeps the word in which its last
/// result lay, and the number of its bits before that word.
[[gnu::flatten]] inline void slide_window(const SlidingWindow& window, const std::uint32_t* first,
                                          std::uint32_t* results, std::size_t count) {
  std::uint64_t* const bits = window.bits.data();
  std::memset(bits, 0, window.bits.size_bytes());
  const std::uint32_t first_missing = window.present;
  std::size_t word = window.bits.size() / 2;
  std::int64_t below = 0;
  std::int64_t present = 0;
  const auto flip = [&](std::uint32_t place, int change) {
    bits[place / 64] ^= std::uint64_t{1} << place % 64;
    below += change * static_cast<std::int64_t>(place / 64 < word);
    present += change * static_cast<std::int64_t>(place < first_missing);
  };
  for (const auto& [begin, end] : window.chords) {
    for (std::ptrdiff_t at = begin; at < end; at += window.step) flip(first[at], 1);
  }
  for (std::size_t x = 0;; first += window.step) {
    const std::int64_t rank =
        window.ranks_by_count != nullptr ? window.ranks_by_count[present] : std::int64_t{window.rank};
    while (below > rank) below -= std::popcount(bits[--word]);
    while (below + std::popcount(bits[word]) <= rank) below += std::popcount(bits[word++]);
    std::uint64_t rest = bits[word];
    for (std::int64_t passed = below; passed < rank; ++passed) rest &= rest - 1;
    results[x] = static_cast<std::uint32_t>(64 * word + std::countr_zero(rest));
    if (++x == count) return;
    for (const auto& [begin, end] : window.chords) {
      flip(first[begin], -1);
      flip(first[end], 1);
    }
  }
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
