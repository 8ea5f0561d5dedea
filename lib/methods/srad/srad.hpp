// Launches the programs of cl/srad/.
#pragma once

#include "primitives/srad/histogram.hpp"
#include "primitives/srad/phases.hpp"

namespace clfilter::detail {

/// They emit to the lowering, on any device.
std::unique_ptr<SradPhases> make_srad_phases(Lowering& lowering, const SradSetup& setup);

/// It waits for the device.
PerChannel<Histogram> count_variations(Lowering& lowering, const Plane& variations);

}  // namespace clfilter::detail
