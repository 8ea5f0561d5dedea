// The programs that are built for a window's size (cl/fold/walk.cl, tile.cl, strip.cl and direct.cl).
#pragma once

#include "methods/fold/source.hpp"

namespace clfilter::detail {

/// What a program does to its samples beside folding them. Only a walk can do more than that.
enum class FoldExtra { none, skips_missing, premultiplies };

Work compiled_work(const Target& target, const SumJob& job, FoldExtra extra = FoldExtra::none);

}  // namespace clfilter::detail
