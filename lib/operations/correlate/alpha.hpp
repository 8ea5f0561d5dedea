#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

/// The work before or after a weighted sum on an image with alpha, as cl/correlate/alpha.cl describes it.
struct AlphaWork {
  enum class Action { premultiply, unpremultiply, copy_alpha };

  Action action;
  SampleType real;
  double unit = 1;
  double offset = 0;
};

void run_alpha(Session& session, const AlphaWork& work, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
