// What other operations use of add.cpp.
#pragma once

#include "operations/pass.hpp"

namespace clfilter::detail {

/// out = gain * in, in the output's type.
void convert(Session& session, SampleType real, const Plane& in, const Plane& out, double gain = 1);
std::shared_ptr<Pass> make_conversion(SampleType real, double gain);

/// A part of an operand on the device.
Plane bring(Session& session, const Operand& operand, const Rect& area);

}  // namespace clfilter::detail
