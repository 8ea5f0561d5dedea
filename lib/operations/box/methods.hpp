// The two ways in which a CPU sums a box, and how each cuts an image up.
#pragma once

#include "operations/common/cpu_strips.hpp"
#include "operations/fold/fold.hpp"

namespace clfilter::detail {

struct BoxMethod {
  const char* name;
  std::vector<const char*> files;
  Constants constants;
  CpuStrips strips;
  int line_pitch;  ///< In scratch memory.
  int slot_lines;
};

/// Each gives nothing for a fold that it does not suit.
std::optional<BoxMethod> by_running_sums(const Session& session, const Fold& fold, const Shape& in,
                                         const Shape& out);
std::optional<BoxMethod> by_trees(const Session& session, const Fold& fold, const Shape& in,
                                  const Shape& out);

}  // namespace clfilter::detail
