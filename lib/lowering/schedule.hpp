// How work is laid out on a device. A schedule never changes a result.
#pragma once

#include <string>
#include <vector>

#include "lowering/plane.hpp"
#include "lowering/program_source.hpp"

namespace clfilter::detail {

/// Where the samples of a window wait while they are used.
enum class Pattern {
  direct,  ///< In global memory: each tap is read from there.
  walk,    ///< In registers, while a work-item moves down its block.
  tile,    ///< In local memory, which a group fills together.
  strip,   ///< In a ring of rows that stays in a CPU's cache.
};

/// cl/common/grid.cl says what the numbers mean.
struct Schedule {
  struct Size {
    int x, y;
  };

  /// For devices whose work-items are the lanes, as on a GPU.
  static constexpr Schedule scalar(Pattern pattern, Size block, Size group) {
    return {.pattern = pattern, .cols = block.x, .rows = block.y, .group_x = group.x, .group_y = group.y};
  }
  /// For CPUs: a group is one work-item, which takes `sweep` vectors side by side.
  static constexpr Schedule vector(Pattern pattern, int rows, int sweep) {
    return {.pattern = pattern, .uses_vectors = true, .rows = rows, .sweep = sweep};
  }

  /// As tuning files and reports have it: "tile-4x4-32x8" for a block and a group, "strip-vx4-128" for
  /// vectors.
  std::string name() const;
  bool operator==(const Schedule&) const = default;

  std::size_t group() const { return static_cast<std::size_t>(group_x) * group_y; }
  std::size_t block() const { return static_cast<std::size_t>(cols) * lanes; }
  /// The samples and the rows that a group covers.
  std::size_t group_length() const { return block() * group_x * sweep; }
  std::size_t group_rows() const { return static_cast<std::size_t>(rows) * group_y; }
  /// The samples of `size` bytes that one aligned access moves.
  int pack(std::size_t size) const;
  /// Whether the planes are as aligned as its accesses.
  bool suits(std::initializer_list<std::reference_wrapper<const Plane>> planes) const;

  /// For work that shares nothing between rows: one row a group.
  Schedule flattened() const;
  /// With at most `limit` work-items a group.
  Schedule shrunk(std::size_t limit) const;
  Constants constants() const;

  Pattern pattern = Pattern::direct;
  bool uses_vectors = false;
  int lanes = 1;  ///< Of a vector. Target fills it in, for its device and the type of the arithmetic.
  int cols = 1;
  int rows = 1;
  int group_x = 1;
  int group_y = 1;
  int sweep = 1;
};

using Schedules = std::vector<Schedule>;

}  // namespace clfilter::detail
