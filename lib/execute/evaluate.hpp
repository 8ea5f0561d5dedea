// Lowers one region of a graph's output: it calls each filter in turn, and those emit their launches.
#pragma once

#include "execute/inputs.hpp"
#include "execute/monitor.hpp"

namespace clfilter::detail {

/// A plane that holds a region of an image.
struct ImagePart {
  Plane plane;
  Region region;
};

/// What an evaluation takes from outside its graph. A run and an explanation each have their own.
class Surroundings : public Interface {
 public:
  /// A region of one of the graph's inputs. It is asked for when a node first reads it.
  virtual Plane fetch(Lowering& lowering, ImageNumber input, const Region& region) = 0;
  /// The plane to compute a region of the output in, or nothing to have one allocated. It is asked for as
  /// late as can be, so that it does not add to the memory of earlier nodes.
  virtual std::optional<Plane> output(Lowering& lowering, const Region& region) = 0;
  /// Calls `lower`, which emits all of a node.
  virtual void around_node(Lowering& lowering, const Node& node, const std::function<void()>& lower) = 0;
};

/// The surroundings of a run on a device.
class RunSurroundings final : public Surroundings {
 public:
  using Output = std::function<std::optional<Plane>(Lowering&, const Region&)>;

  RunSurroundings(Session& session, Monitor& monitor, std::span<const InputImage> inputs, Output output)
      : session_(session), monitor_(monitor), inputs_(inputs), output_(std::move(output)) {}

  Plane fetch(Lowering& lowering, ImageNumber input, const Region& region) override;
  std::optional<Plane> output(Lowering& lowering, const Region& region) override {
    return output_(lowering, region);
  }
  void around_node(Lowering& lowering, const Node& node, const std::function<void()>& lower) override;

 private:
  Session& session_;
  Monitor& monitor_;
  std::span<const InputImage> inputs_;
  Output output_;
};

/// A plane of one of the graph's inputs, as its filters take it.
Plane as_filters_take(Lowering& lowering, const Plane& input);

struct Evaluation {
  /// The result holds `region`, and may hold spoilt pixels around it.
  ImagePart lower(const Region& region) const;

  Lowering& lowering;
  const Graph& graph;
  Surroundings& surroundings;
  Monitor& monitor;
  /// Those that the graph needs. Null if it is a whole plan on a whole image, which is then measured on the
  /// way.
  const Measurements* measurements;
};

}  // namespace clfilter::detail
