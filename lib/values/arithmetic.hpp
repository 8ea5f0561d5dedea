// The host's copy of cl/common/lanes.cl, for the references.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

// Without it, std::fma is a call into the C library on x86-64. It needs glibc's loader.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define CLFILTER_INLINE_FMA [[gnu::target_clones("fma", "default")]]
#else
#define CLFILTER_INLINE_FMA
#endif

namespace clfilter::detail {

template <class Real>
using IntegerOf = std::conditional_t<sizeof(Real) == 8, std::int64_t, std::int32_t>;

template <class Real>
[[gnu::always_inline]] inline Real reciprocal(Real x) {
  using Bits = std::make_unsigned_t<IntegerOf<Real>>;
  constexpr auto seed = static_cast<Bits>(sizeof(Real) == 8 ? 0x7fde623822fc16e6 : 0x7ef311c7);
  auto r = std::bit_cast<Real>(static_cast<Bits>(seed - std::bit_cast<Bits>(x)));
  for (int step = 0; step < (sizeof(Real) == 8 ? 4 : 3); ++step) r = std::fma(r, std::fma(-x, r, Real{1}), r);
  return r;
}

template <class Real>
[[gnu::always_inline]] inline Real quotient(Real n, Real d) {
  const Real r = reciprocal(d);
  const Real q = n * r;
  return std::fma(std::fma(-q, d, n), r, q);
}

template <class Integer>
Integer flip_negative(Integer bits) {
  return bits < 0 ? bits ^ std::numeric_limits<Integer>::max() : bits;
}

/// Integers that sort as the values do, with NaN above all.
template <class Real>
IntegerOf<Real> to_key(Real value) {
  return std::isnan(value) ? std::numeric_limits<IntegerOf<Real>>::max()
                           : flip_negative(std::bit_cast<IntegerOf<Real>>(value));
}

template <class Real>
Real from_key(IntegerOf<Real> key) {
  return std::bit_cast<Real>(flip_negative(key));
}

}  // namespace clfilter::detail
