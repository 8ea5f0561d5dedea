// The .cl files that are plain C, compiled for the references. Each of their functions becomes a template
// over `lanes`, which here is one float or one double.
#pragma once

#include "operations/common/arithmetic.hpp"

namespace clfilter::detail::device_code {

using std::fabs;
using std::floor;
using std::fma;

template <class Real>
constexpr auto by_size([[maybe_unused]] auto for_float, [[maybe_unused]] auto for_double) {
  if constexpr (sizeof(Real) == 8) {
    return for_double;
  } else {
    return for_float;
  }
}

#include "operations/common/enter_device_code.hpp"

#include "common/functions.cl"
#include "pointwise/formulas.cl"

#include "operations/common/leave_device_code.hpp"

}  // namespace clfilter::detail::device_code
