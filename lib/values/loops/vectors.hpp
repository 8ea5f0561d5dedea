// What the loops of one level share.
//
// The linker keeps one copy of an inline function, and might take that of a level that the processor lacks.
// So each level has a namespace of its own, and a loop leaves no call behind.
#pragma once

#include "values/device_code.hpp"
#include "values/loops/loops.hpp"

#ifndef CLFILTER_LEVEL
#define CLFILTER_LEVEL baseline
#endif

namespace clfilter::detail::device_code::CLFILTER_LEVEL {

#if defined(__AVX512BW__)
constexpr std::size_t vector_bytes = 64;
#elif defined(__AVX2__)
constexpr std::size_t vector_bytes = 32;
#else
constexpr std::size_t vector_bytes = 16;
#endif

template <class Cell>
using Vector = typename VectorFor<Cell, vector_bytes>::Type;
template <class Cell>
constexpr std::size_t lane_count = sizeof(Vector<Cell>) / sizeof(Cell);

template <class lanes>
[[gnu::always_inline]] inline lanes load_as(const void* cells) {
  lanes loaded;
  std::memcpy(&loaded, cells, sizeof loaded);
  return loaded;
}
template <class Cell>
[[gnu::always_inline]] inline Vector<Cell> load(const Cell* cells) {
  return load_as<Vector<Cell>>(cells);
}
template <class lanes>
[[gnu::always_inline]] inline void store(void* cells, lanes values) {
  std::memcpy(cells, &values, sizeof values);
}

/// The cells at so many steps from `cells`, as the lanes of a vector.
template <class Real, class Cell, class Offset>
[[gnu::always_inline]] inline Vector<Real> gather(const Cell* cells, const Offset* offsets) {
  return [&]<std::size_t... lane>(std::index_sequence<lane...>) {
    return __builtin_convertvector(
        (typename VectorFor<Cell, sizeof(Cell) * lane_count<Real>>::Type{cells[offsets[lane]]...}),
        Vector<Real>);
  }
  (std::make_index_sequence<lane_count<Real>>());
}

template <class lanes>
[[gnu::always_inline]] inline bool is_any_set(lanes values) {
  if constexpr (sizeof values == 16) {
    const auto [low, high] = std::bit_cast<std::array<std::uint64_t, 2>>(values);
    return (low | high) != 0;
  } else {
    const auto [low, high] =
        std::bit_cast<std::array<typename VectorFor<std::uint64_t, sizeof values / 2>::Type, 2>>(values);
    return is_any_set(low | high);
  }
}

/// Calls `body(k)` for k from 0 to below `count`, with the loop written out.
template <std::size_t count, class Body>
[[gnu::always_inline]] inline void unrolled(Body&& body) {
#pragma GCC unroll 16
  for (std::size_t k = 0; k < count; ++k) body(k);
}

}  // namespace clfilter::detail::device_code::CLFILTER_LEVEL
