// Decides how a run from host memory is cut up: whole, or into passes, strips and bands. It touches no
// device.
#pragma once

#include <clfilter/error.hpp>

#include "execute/bands.hpp"
#include "graph/passes.hpp"

namespace clfilter::detail {

/// A band of this size stays in a CPU's cache, and on a GPU hides its transfers behind those of others.
constexpr std::size_t comfortable_bytes = std::size_t{8} << 20;

/// What a pass needs on the device while it measures: its first node.
inline Graph measuring_part(const Pass& pass) {
  return {pass.graph.real, pass.graph.inputs, {pass.graph.nodes[0]}};
}

/// The part of the output that a run reserves memory for.
Region reserved_region(const Backend& backend, const Graph& plan, bool is_streamed);

class Cutting {
 public:
  /// For a run that has reserved so many bytes. One whose rows pass by keeps its bands small where the
  /// device's memory is the host's.
  Cutting(const Backend& backend, std::size_t reserved, bool is_streamed);

  std::size_t budget() const { return budget_; }
  /// Whether all of a plan fits at once, its rows need not pass by, and bands would not be faster.
  bool runs_uncut(const Graph& plan) const;
  /// Throws at once, and not in a late pass, if a node needs whole frames and one does not fit.
  void require_room_for_frames(const Graph& plan) const;
  /// The overlap of bands that a pass should keep to: a quarter of each side of a band.
  PerAxis<std::size_t> affordable_overlap(const Graph& plan) const;
  /// The parts of a pass's output that are computed one after another: all of it, unless rows pass by.
  std::vector<Region> strips_of_pass(const Graph& pass) const;
  /// The bytes that a device can spare for the input of these strips, where it pays to keep that there.
  std::size_t room_beside(const Graph& pass, const std::vector<Region>& strips) const;
  /// The largest that fit. It throws if none do.
  Bands largest_bands(const Graph& graph, const Region& region) const;
  /// Smaller ones pay where they overlap transfers, or keep the images in between out of main memory.
  std::optional<Bands> faster_bands(const Graph& graph, const Region& region) const;

  /// Halves the budget, after a driver has refused a band of so many bytes. It throws after a few times.
  void note_failure(const OutOfMemory& error, std::size_t bytes);

 private:
  const Backend& backend_;
  std::size_t budget_;
  bool is_streamed_, shares_memory_;
  int failures_ = 0;
  std::string first_failure_;
};

}  // namespace clfilter::detail
