// The benchmark's report as text.
#pragma once

#include "common/json.hpp"
#include "common/table.hpp"

namespace clfilter::apps {

Table device_table(const Json& results, const Json& device);
/// Each point of a sweep beside what its neighbours predict.
Table sweep_table(const Json& results, const Json& device);
Table side_by_side(const Json& report);

}  // namespace clfilter::apps
