#pragma once

#include <string>

#include "backends/drivers.hpp"

namespace clfilter::detail {

/// Opens the device that "auto", an id or a part of a name stands for. No match is an error that lists the
/// devices.
std::unique_ptr<Backend> open_device(const std::string& wanted);

}  // namespace clfilter::detail
