#include "primitives/warp.hpp"

#include <clfilter/error.hpp>

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

/// No position of a result of this shape is larger.
double largest_position(const PixelMap& matrix, const Shape& out) {
  double largest = 0;
  for (const auto& [by_x, by_y, by_z, start] : matrix.rows) {
    const auto reach = [](double step, std::size_t size) {
      return std::abs(step) * static_cast<double>(size);
    };
    largest = std::max(
        largest, std::abs(start) + reach(by_x, out.width) + reach(by_y, out.height) + reach(by_z, out.depth));
  }
  return largest;
}

/// The samples that the indices from `low` to `high` stand for, on an axis of this size.
Region::Interval samples_between(Index low, Index high, Index size, const Spline& spline) {
  const Border::Mode mode = spline.border.mode();
  const bool is_inside = low >= 0 && high < size;
  const bool may_fold = mode != Border::zero && mode != Border::clamp;
  if (!is_inside && may_fold) {
    const Index length = high - low;
    const Index a = remap(low, size, mode);
    const Index b = remap(high, size, mode);
    low = std::min(a, b);
    high = std::max(a, b);
    const bool crosses_edge = mode == Border::wrap ? a > b : high - low != length;
    if (spline.beyond == Spline::Beyond::wrapped || length >= size - 1 ||
        (crosses_edge && mode == Border::wrap))
      return {0, static_cast<std::size_t>(size)};
    // There is one mirror between the two.
    if (crosses_edge && a + b <= length) low = 0;
    if (crosses_edge && a + b > length) high = size - 1;
  }
  // The taps of a position near an edge may be mirrored there.
  low = std::max<Index>(std::min(low, size - 1 - spline.order), 0);
  high = std::min(std::max<Index>(high, spline.order), size - 1);
  return {low, static_cast<std::size_t>(high - low + 1)};
}

template <class Real>
void warp_tile(const WarpJob& job, WarpedRow<Real> row, std::span<const View> positions, View out,
               const Rect& tile, std::array<Cells<Real>, 4>& cells) {
  const RealLoops<Real>& loops = real_loops<Real>();
  row.image += tile.frame * job.in.frame_pitch + (row.axes < 3 ? tile.z * job.in.slice_pitch : 0);
  Real* results = cells[3].with_room_for(tile.width * row.channels);
  for (std::size_t y = 0; y < tile.height; ++y) {
    for (std::size_t axis = 0; axis < positions.size(); ++axis) {
      Real* numbers = cells[axis].with_room_for(tile.width);
      loops.read(positions[axis].shape().type, start_of(positions[axis], {tile.x, tile.y, 0, 0, tile.z}, y),
                 numbers, tile.width);
      row.numbers[axis] = numbers;
    }
    row.first = {static_cast<Index>(tile.x), static_cast<Index>(tile.y + y), static_cast<Index>(tile.z)};
    loops.warp(row, results, tile.width);
    loops.write(out.shape().type, results, start_of(out, tile, y), tile.width * row.channels);
  }
}

}  // namespace

void WarpSetup::require_in_range() const {
  const double longest = static_cast<double>(std::max({whole.width, whole.height, whole.depth}));
  if (!(std::max(longest, largest_position(matrix, result)) < farthest_position))
    throw InvalidArgument("the image or a position in it reaches beyond the limit of 2^29 pixels");
}

Region WarpSetup::needs(const Region& results) const {
  Region needed = Region::whole(whole);
  needed.axes[3] = results.axes[3];
  if (axes < 3) needed.axes[2] = results.axes[2];
  for (int axis = 0; !reads_positions && axis < axes; ++axis) {
    const std::array<double, 4>& row = matrix.rows[axis];
    double low = row[3];
    double high = row[3];
    for (std::size_t k = 0; k < filtered_axes; ++k) {
      const double at_first = row[k] * static_cast<double>(results.axes[k].begin);
      const double at_last = row[k] * static_cast<double>(results.axes[k].end() - 1);
      low += std::min(at_first, at_last);
      high += std::max(at_first, at_last);
    }
    const Index reach = spline.order / 2 + 2;
    needed.axes[axis] =
        samples_between(static_cast<Index>(std::floor(low)) - reach,
                        static_cast<Index>(std::ceil(high)) + reach, needed.axes[axis].end(), spline);
  }
  return needed;
}

device_code::Warp WarpJob::parameters() const {
  device_code::Warp warp{};
  warp.border = setup.spline.tap_border();
  warp.beyond = static_cast<int>(setup.spline.beyond);
  const PixelMap& matrix = setup.matrix;
  // All bits that the largest position leaves go to the fraction, so that the errors of many steps do not add
  // up.
  warp.spare_bits = std::max(28 - std::ilogb(largest_position(matrix, setup.result) + 1), 0);
  const auto fixed = [&](double value) { return std::llround(std::ldexp(value, 32 + warp.spare_bits)); };
  const std::array pitches{in.shape.pixel_bytes(), in.pitch, in.slice_pitch};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    warp.start[axis] = fixed(matrix.rows[axis][3]) + (std::int64_t{1} << warp.spare_bits) / 2;
    for (std::size_t k = 0; k < filtered_axes; ++k) {
      warp.steps[3 * axis + k] = fixed(matrix.rows[axis][k]);
      warp.start[axis] += warp.steps[3 * axis + k] * placement.wanted.axes[k].begin;
    }
    warp.whole[axis] = Region::whole(setup.whole).axes[axis].end();
    warp.held_first[axis] = placement.held.axes[axis].begin;
    warp.held_last[axis] = placement.held.axes[axis].end() - 1;
    warp.pitches[axis] = static_cast<std::int64_t>(pitches[axis]);
  }
  return warp;
}

void warp_on_host(Host& host, const WarpJob& job) {
  const device_code::Warp warp = job.parameters();
  const Spline& spline = job.setup.spline;
  std::vector<View> positions;
  std::ranges::transform(job.positions, std::back_inserter(positions), host_view);
  const View out = host_view(job.out);
  const TileNeeds needs{.work = job.setup.work(), .size = Window(128, 64)};
  visit_real(job.real, [&]<class Real>(Real) {
    const WarpedRow<Real> row{&warp,
                              host_view(job.in).row(0),
                              spline.order,
                              job.setup.axes,
                              out.shape().channels,
                              static_cast<Real>(spline.border.value()),
                              {},
                              {}};
    for_each_tile<std::array<Cells<Real>, 4>>(&host, out.shape(), needs, [&](auto& cells, const Rect& tile) {
      warp_tile<Real>(job, row, positions, out, tile, cells);
    });
  });
}

}  // namespace clfilter::detail
