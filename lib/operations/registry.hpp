#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

const std::vector<Descriptor>& descriptors();
/// Throws for a name that is no operation's.
const Descriptor& descriptor_named(std::string_view name);

}  // namespace clfilter::detail
