#include "values/strided_copy.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// `known_bytes` are those of a run, or 0 if the compiler is not to know them.
template <std::size_t known_bytes>
void copy_runs(const std::byte* from, std::byte* to, std::span<const StridedCopy::Axis> axes,
               std::size_t bytes) {
  const auto [size, from_stride, to_stride] = axes[0];
  for (Index k = 0; k < static_cast<Index>(size); ++k) {
    if (axes.size() > 1) {
      copy_runs<known_bytes>(from + k * from_stride, to + k * to_stride, axes.subspan(1), bytes);
    } else {
      std::memcpy(to + k * to_stride, from + k * from_stride, known_bytes != 0 ? known_bytes : bytes);
    }
  }
}

std::vector<StridedCopy::Axis> axes_between(const ArrayLayout& from, const ArrayLayout& to) {
  std::vector<StridedCopy::Axis> axes(from.axes.size());
  std::ranges::transform(from.axes, to.axes, axes.begin(), [](const auto& source, const auto& target) {
    return StridedCopy::Axis{source.size, source.stride, target.stride};
  });
  return axes;
}

}  // namespace

StridedCopy::StridedCopy(std::vector<Axis> given, std::size_t item_bytes) {
  std::erase_if(given, [](const Axis& axis) { return axis.size == 1; });
  std::ranges::sort(given, {}, [](const Axis& axis) { return std::abs(axis.to); });
  // From the bytes of a sample outwards, an axis joins the one before if it goes on where that ends.
  axes = {{item_bytes, 1, 1}};
  for (const Axis& axis : given) {
    Axis& inner = axes.back();
    if (const auto size = static_cast<Index>(inner.size);
        axis.from == size * inner.from && axis.to == size * inner.to) {
      inner.size *= axis.size;
    } else {
      axes.push_back(axis);
    }
  }
  run_bytes = std::exchange(axes[0], {1, 0, 0}).size;
  if (axes.size() > 1) axes.erase(axes.begin());
  std::ranges::reverse(axes);
}

StridedCopy::StridedCopy(const ArrayLayout& from, const ArrayLayout& to)
    : StridedCopy(axes_between(from, to), size_of(from.type)) {}

void StridedCopy::run(const void* from, void* to) const {
  std::vector<Axis> loops = axes;
  // A few channels would make too short an inner loop.
  if (loops.size() > 1 && loops.back().size <= 4) std::swap(loops.back(), loops[loops.size() - 2]);
  const auto copy = run_bytes == 1   ? copy_runs<1>
                    : run_bytes == 2 ? copy_runs<2>
                    : run_bytes == 4 ? copy_runs<4>
                    : run_bytes == 8 ? copy_runs<8>
                                     : copy_runs<0>;
  copy(static_cast<const std::byte*>(from), static_cast<std::byte*>(to), loops, run_bytes);
}

}  // namespace clfilter::detail
