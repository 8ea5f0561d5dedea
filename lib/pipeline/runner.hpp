#pragma once

#include "pipeline/monitor.hpp"
#include "pipeline/segment.hpp"

namespace clfilter::detail {

/// Runs a segment on planes.
struct Runner {
  /// Gives the plane for the result, or nothing to have one allocated. It is asked as late as can be.
  using Target = std::function<std::optional<Plane>()>;

  /// `in` is let go of as soon as it has been read.
  Plane run(Plane in, const Target& target) const;

  Session& session;
  const Plan& plan;
  const Segment& segment;
  Monitor& monitor;
  Placement placement;
  double share;   ///< Of the image, that the planes stand for.
  bool inspects;  ///< Whether the planes are the whole image, so that passes can inspect them on the way.
};

}  // namespace clfilter::detail
