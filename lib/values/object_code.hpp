// The host's copy of the devices' code for objects. See device_code.hpp.
#pragma once

#include "values/device_code.hpp"

namespace clfilter::detail::device_code {

#define COST_FUNCTION   \
  template <class Cost> \
  [[gnu::always_inline]] inline

#include "values/enter_device_code.hpp"

#include "objects/samples.cl"
//
#include "distance/envelope.cl"
#include "edges/canny.cl"
#include "objects/sum_rule.cl"

#include "values/leave_device_code.hpp"

#undef COST_FUNCTION

}  // namespace clfilter::detail::device_code
