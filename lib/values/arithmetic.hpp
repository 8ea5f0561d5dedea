// The host's copy of cl/common/lanes.cl. `lanes` is a float, a double, or one of the compiler's vectors of
// those.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#if defined(__GNUC__) && defined(__FMA__)
#include <immintrin.h>
#endif

namespace clfilter::detail {

template <class Cell, std::size_t bytes>
struct VectorFor {
#ifdef __GNUC__
  using Type [[gnu::vector_size(bytes)]] = Cell;
#else
  using Type = Cell;
#endif
};

template <class lanes>
concept IsVector = !std::is_arithmetic_v<lanes>;

template <class lanes>
[[gnu::always_inline]] inline auto first_lane(lanes x) {
  if constexpr (IsVector<lanes>) {
    return x[0];
  } else {
    return x;
  }
}
template <class lanes>
using ScalarOf = decltype(first_lane(lanes{}));

/// As many lanes of `Cell`, which has the size of one of these.
template <class Cell, class lanes>
using LanesLike = std::conditional_t<IsVector<lanes>, typename VectorFor<Cell, sizeof(lanes)>::Type, Cell>;
template <class lanes>
using IntegerOf =
    LanesLike<std::conditional_t<sizeof(ScalarOf<lanes>) == 8, std::int64_t, std::int32_t>, lanes>;

template <class lanes>
[[gnu::always_inline]] inline lanes in_all_lanes(auto value) {
  return static_cast<lanes>(static_cast<ScalarOf<lanes>>(value) - lanes{});
}

template <class lanes>
[[gnu::always_inline]] inline bool is_any_positive(lanes values) {
  if constexpr (IsVector<lanes>) {
    bool found = false;
    for (std::size_t k = 0; k < sizeof values / sizeof values[0]; ++k) found |= values[k] > 0;
    return found;
  } else {
    return values > 0;
  }
}

using std::fabs;
using std::fma;

template <IsVector lanes>
[[gnu::always_inline]] inline lanes fabs(lanes x) {
  using Integers = IntegerOf<lanes>;
  return std::bit_cast<lanes>(std::bit_cast<Integers>(x) & std::numeric_limits<ScalarOf<Integers>>::max());
}

template <IsVector lanes>
[[gnu::always_inline]] inline lanes fma(lanes a, lanes b, lanes c) {
  [[maybe_unused]] constexpr bool are_floats = sizeof(a[0]) == 4;
#if defined(__GNUC__) && defined(__FMA__)
  if constexpr (sizeof a == 32 && are_floats) return _mm256_fmadd_ps(a, b, c);
  if constexpr (sizeof a == 32 && !are_floats) return _mm256_fmadd_pd(a, b, c);
#endif
#if defined(__GNUC__) && defined(__FMA__) && defined(__AVX512F__)
  if constexpr (sizeof a == 64 && are_floats) return _mm512_fmadd_ps(a, b, c);
  if constexpr (sizeof a == 64 && !are_floats) return _mm512_fmadd_pd(a, b, c);
#endif
  for (std::size_t k = 0; k < sizeof a / sizeof a[0]; ++k) a[k] = std::fma(a[k], b[k], c[k]);
  return a;
}

template <class lanes>
[[gnu::always_inline]] inline lanes reciprocal(lanes x) {
  constexpr bool are_doubles = sizeof(ScalarOf<lanes>) == 8;
  using Bits = std::conditional_t<are_doubles, std::uint64_t, std::uint32_t>;
  constexpr auto seed = static_cast<Bits>(are_doubles ? 0x7fde623822fc16e6 : 0x7ef311c7);
  auto r = std::bit_cast<lanes>(seed - std::bit_cast<LanesLike<Bits, lanes>>(x));
  for (int step = 0; step < (are_doubles ? 4 : 3); ++step) r = fma(r, fma(-x, r, in_all_lanes<lanes>(1)), r);
  return r;
}

template <class lanes>
[[gnu::always_inline]] inline lanes quotient(lanes n, lanes d) {
  const lanes r = reciprocal(d);
  const lanes q = n * r;
  return fma(fma(-q, d, n), r, q);
}

}  // namespace clfilter::detail
