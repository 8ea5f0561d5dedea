// Computes one region of a graph's output on a device.
#pragma once

#include "execute/inputs.hpp"
#include "execute/monitor.hpp"

namespace clfilter::detail {

/// A plane that holds a region of an image.
struct ImagePart {
  Plane plane;
  Region region;
};

/// A region of one of the graph's inputs, as its filters take it.
Plane fetch_for_filters(Session& session, const Graph& graph, const InputImage& input, const Region& region);

struct Evaluation {
  /// Gives the plane to compute a region of the output in, or nothing to have one allocated. It is asked as
  /// late as can be, so that the plane does not add to the memory of earlier nodes.
  using Target = std::function<std::optional<Plane>(const Region&)>;

  /// The result holds `region`, and may hold spoilt pixels around it.
  ImagePart run(const Region& region, const Target& target) const;

  Session& session;
  const Graph& graph;
  std::span<const InputImage> inputs;
  Monitor& monitor;
  /// Those that the graph needs. Null if it is a whole plan on a whole image, which is then measured on the
  /// way.
  const Measurements* measurements;
};

}  // namespace clfilter::detail
