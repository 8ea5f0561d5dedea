// The bordered image cut into its bits, in which large windows find their medians (cl/median/slices.cl).
#pragma once

#include "operations/common/window.hpp"

namespace clfilter::detail {

/// cl/median/median.cl's KEY_BITS.
int key_bits(SampleType real, SampleType samples);

/// At most this many words hold a window.
int slice_words(Window window);

bool is_worth_slicing(Window window);

/// Queues the work of slicing `in`, for a schedule that writes `out` in blocks of `block` samples.
Plane slice(Session& session, SampleType real, const Neighbourhood& around, const Plane& in, const Plane& out,
            std::size_t block);

}  // namespace clfilter::detail
