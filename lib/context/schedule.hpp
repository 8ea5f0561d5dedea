// How work is laid out on a device. A schedule never changes a result.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "context/plane.hpp"
#include "context/sources.hpp"

namespace clfilter::detail {

enum class Method {
  direct,  ///< Reads each tap from global memory.
  walk,    ///< Keeps a block's windows in registers.
  tile,    ///< Stages a group's input in local memory.
  strip,   ///< Keeps a ring of rows in a CPU's cache.
};

/// Named METHOD-COLSxROWS-GROUP_XxGROUP_Y or, where a work-item uses vectors, METHOD-vxROWS-SWEEP.
/// cl/plane.cl says what the numbers mean.
struct Schedule {
  std::string_view name;
  Method method = Method::direct;
  int lanes = 1;
  int cols = 1;
  int rows = 1;
  int group_x = 1;
  int group_y = 1;
  int sweep = 1;

  /// One of catalogue(), for a device with these traits and arithmetic of `real_size` bytes.
  static Schedule named(std::string_view name, const Traits& traits, std::size_t real_size);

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
};

/// Every schedule that a device with these traits can be given.
std::vector<std::string_view> catalogue(const Traits& traits);

}  // namespace clfilter::detail
