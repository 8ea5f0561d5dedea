// Cuts a region of a graph's output into bands, which are computed one at a time.
#pragma once

#include "graph/graph.hpp"

namespace clfilter::detail {

class Bands {
 public:
  /// One band, which is all of the region.
  explicit Bands(const Region& region);
  /// As large as fit in `bytes` of device memory. Nothing, where not even a single pixel does.
  /// With `keeps_rows`, no row is cut.
  static std::optional<Bands> within(const Graph& graph, const Region& region, std::size_t bytes,
                                     bool keeps_rows = false);

  /// The device memory that a band of a single pixel takes.
  static std::size_t least_bytes(const Graph& graph, const Region& region);

  std::size_t count() const;
  /// X runs fastest, and the frames slowest.
  Region operator[](std::size_t index) const;

  /// The device memory that a band takes.
  std::size_t bytes(const Graph& graph) const;
  /// The same for each of its pixels. It rises as halos take a greater share.
  double bytes_per_pixel(const Graph& graph) const;

 private:
  std::optional<Bands> smaller(const Graph& graph, bool keeps_rows) const;

  Region region_;
  PerAxis<std::size_t> size_{};
};

}  // namespace clfilter::detail
