#pragma once

#include <string>

#include "backends/drivers.hpp"

namespace clfilter::detail {

/// Opens the device that "auto", an id or a part of a name stands for. No match is an error that lists the
/// devices.
std::unique_ptr<Backend> open_device(const std::string& wanted);
/// All usable devices but one, in the order in which `auto` prefers them. The last is the reference.
std::vector<Candidate> devices_after(const std::string& id);

}  // namespace clfilter::detail
