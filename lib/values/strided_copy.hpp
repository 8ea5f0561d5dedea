// Copies samples between two arrangements in memory.
#pragma once

#include <clfilter/array.hpp>

namespace clfilter::detail {

/// A copy as runs of bytes, along as few axes as can be.
struct StridedCopy {
  struct Axis {
    std::size_t size;
    std::ptrdiff_t from, to;  ///< Strides, in bytes.
  };

  StridedCopy(std::vector<Axis> given, std::size_t item_bytes);
  /// Between two layouts that differ in their strides alone.
  StridedCopy(const ArrayLayout& from, const ArrayLayout& to);

  /// In host memory. The two do not overlap.
  void run(const void* from, void* to) const;

  std::vector<Axis> axes;  ///< At least one. The last has the smallest stride in the target.
  std::size_t run_bytes;
};

}  // namespace clfilter::detail
