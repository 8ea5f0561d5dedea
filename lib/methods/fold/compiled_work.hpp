// The programs that are built for a window's size (cl/fold/walk.cl, tile.cl, strip.cl and direct.cl).
#pragma once

#include "methods/fold/source.hpp"

namespace clfilter::detail {

/// The job's fold may be a minimum or a maximum. It and the planes must outlive the work.
Work compiled_work(const Target& target, const SumJob& job, bool skips_missing);

}  // namespace clfilter::detail
