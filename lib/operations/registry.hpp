#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

const std::vector<Descriptor>& descriptors();
/// Throws for a name that is no operation's.
const Descriptor& descriptor_named(std::string_view name);

/// Adds the nodes of another operation, as a part of the step that is being planned.
void plan_as(GraphBuilder& builder, std::string_view operation, const Settings& settings);

}  // namespace clfilter::detail
