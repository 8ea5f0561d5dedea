// The .cl files that are plain C, compiled for the host. Each of their functions becomes a template over
// `lanes`, which is a float, a double or a vector of those. Weights take their exponential from here too,
// because those of C libraries differ in the last bit.
#pragma once

#include "values/arithmetic.hpp"

namespace clfilter::detail::device_code {

using int64 = std::int64_t;
using uint64 = std::uint64_t;

template <class lanes>
constexpr auto by_size([[maybe_unused]] auto for_float, [[maybe_unused]] auto for_double) {
  if constexpr (sizeof(ScalarOf<lanes>) == 8) {
    return for_double;
  } else {
    return for_float;
  }
}

#include "values/enter_device_code.hpp"

#include "common/functions.cl"
#include "pointwise/functions.cl"

#include "values/leave_device_code.hpp"

}  // namespace clfilter::detail::device_code
