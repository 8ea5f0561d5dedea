// The rules that choose a threshold from a histogram, as scikit-image has them.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace clfilter::detail {

/// Where the threshold lies, counted in bins from the middle of the first. `rule` is otsu, li, yen or
/// triangle. There are at least two bins, and neither the first nor the last is empty. `are_values` says that
/// each has one whole number.
double threshold_by(std::string_view rule, std::span<const std::uint64_t> counts, bool are_values);

}  // namespace clfilter::detail
