#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

const std::vector<Descriptor>& descriptors();
/// Throws for a name that is no operation's.
const Descriptor& descriptor_named(std::string_view name);

/// The schedules of all operations that a device with these traits can be given.
std::span<const Schedule> known_schedules(const Traits& traits);

}  // namespace clfilter::detail
