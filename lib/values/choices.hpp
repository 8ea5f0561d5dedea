// The names of the typed API's choices.
#pragma once

#include <clfilter/options.hpp>

namespace clfilter::detail {

std::string name_of(Alpha alpha);
std::string name_of(Domain domain);
std::string name_of(SumMethod method);

}  // namespace clfilter::detail
