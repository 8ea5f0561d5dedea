#include "operations/common/one_line.hpp"

#include "methods/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

/// A window as it lies on a line.
struct OnLine {
  bool is_column;
  Window size;  ///< Its width is along the line.
  Anchor anchor;
  /// Whether the anchor's row alone sees the image. Under `keep`, a second row makes all pixels rim.
  bool leaves_image;
};

std::optional<OnLine> on_line(Window window, Anchor anchor, const Border& border, const Shape& image) {
  const bool is_column = is_long_column(image);
  if (window.depth > 1 || !(is_column || is_long_row(image))) return std::nullopt;
  if (is_column) {
    window = {window.height, window.width};
    anchor = {anchor.y, anchor.x};
  }
  const Border::Mode mode = border.mode();
  if (mode == Border::valid && window.height > 1) return std::nullopt;
  return OnLine{is_column, window, anchor,
                window.height > 1 && (mode == Border::zero || mode == Border::keep)};
}

/// The weights across the line add up to three: for the pixel of the image, and two for the other taps. Those
/// of both signs stay apart, because they make NaN of an infinity, which their sum does not.
using Summed = std::array<double, 3>;

Summed summed(const std::vector<double>& across, const OnLine& line, bool are_finite) {
  Summed sums{};
  for (int k = 0; k < line.size.height; ++k) {
    const bool is_own = line.leaves_image && k == line.anchor.y;
    sums[is_own ? 0 : across[k] > 0 || are_finite ? 1 : 2] += across[k];
  }
  if (sums[1] == 0) std::swap(sums[1], sums[2]);
  return sums;
}

/// Those of the three that are needed, from the first up to the end.
std::pair<int, int> rows_needed(const std::vector<Summed>& sums, const OnLine& line,
                                bool is_outside_nothing) {
  if (line.leaves_image && is_outside_nothing) return {0, 1};
  const bool has_both_signs = std::ranges::any_of(sums, [](const Summed& each) { return each[2] != 0; });
  return {line.leaves_image ? 0 : 1, has_both_signs ? 3 : 2};
}

Kernel summed_across(const Kernel& kernel, const OnLine& line, bool are_finite, bool is_outside_nothing) {
  if (const auto factors = kernel.factors()) {
    const auto& [column, row] = *factors;
    const Summed sums = summed(line.is_column ? row : column, line, are_finite);
    const auto [first, end] = rows_needed({sums}, line, is_outside_nothing);
    return Kernel::outer_product({sums.begin() + first, sums.begin() + end}, line.is_column ? column : row);
  }
  std::vector<Summed> sums;
  std::vector<double> across(line.size.height);
  for (int i = 0; i < line.size.width; ++i) {
    for (int k = 0; k < line.size.height; ++k) across[k] = line.is_column ? kernel.at(k, i) : kernel.at(i, k);
    sums.push_back(summed(across, line, are_finite));
  }
  const auto [first, end] = rows_needed(sums, line, is_outside_nothing);
  std::vector<double> weights;
  for (int k = first; k < end; ++k) {
    for (const Summed& each : sums) weights.push_back(each[k]);
  }
  return {{line.size.width, end - first}, std::move(weights)};
}

/// The footprint with so many rows, in which row k of the line's window has gone to `row_for(k)`.
template <class RowFor>
Footprint with_rows_moved(const Footprint& footprint, const OnLine& line, int rows, RowFor row_for) {
  const Window size{line.size.width, rows};
  const Anchor anchor{line.anchor.x, row_for(line.anchor.y)};
  if (footprint.is_rectangle()) return Footprint(size).with_anchor(anchor);
  std::vector<double> mask(area_of(size));
  for (const Footprint::Chord& chord : footprint.chords()) {
    for (int x = chord.x; x < chord.x + chord.length; ++x)
      mask[static_cast<std::size_t>(row_for(line.is_column ? x : chord.y)) * size.width +
           (line.is_column ? chord.y : x)] = 1;
  }
  return Footprint(Kernel(size, std::move(mask))).with_anchor(anchor);
}

Footprint as_one_row(const Footprint& footprint, const OnLine& line) {
  return with_rows_moved(footprint, line, 1, [](int) { return 0; });
}

class DownColumn final : public Filter {
 public:
  explicit DownColumn(std::shared_ptr<const Filter> for_rows)
      : Filter(turned(for_rows->properties)), for_rows_(std::move(for_rows)) {}

  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    std::shared_ptr<const Filter> joined = for_rows_->followed_by(more);
    return joined ? std::make_shared<DownColumn>(std::move(joined)) : nullptr;
  }

  /// A column with gaps between its pixels goes through a copy.
  void run(const FilterCall& call) const override {
    Lowering& lowering = call.lowering;
    std::vector<Plane> rows;
    for (const Plane& given : call.inputs) {
      const Plane column = given.is_gapless_column() ? given : lowering.allocate_column(given.shape);
      if (!given.is_gapless_column()) copy_plane(lowering, given, column);
      rows.push_back(column.as_row());
    }
    const Plane out = call.out.is_gapless_column() ? call.out : lowering.allocate_column(call.out.shape);
    for_rows_->run({lowering, rows, out.as_row(), call.placement, call.iteration, call.iterations, call.uncut,
                    call.measurements, call.state, call.warn, call.note});
    if (!call.out.is_gapless_column()) copy_plane(lowering, out, call.out);
  }

 private:
  static Properties turned(Properties properties) {
    if (properties.is_anchored || properties.measures != Measures::never)
      throw std::logic_error("a filter that knows its place in the image cannot be turned");
    for (auto* sizes : {&properties.halo.reach, &properties.halo.shrink, &properties.halo.origin})
      std::swap((*sizes)[0], (*sizes)[1]);
    properties.is_turned = true;
    return properties;
  }

  std::shared_ptr<const Filter> for_rows_;
};

}  // namespace

std::optional<Kernel> weights_for_line(const Kernel& kernel, const Border& border, const Shape& image,
                                       SamplesOnLine samples) {
  const std::optional<OnLine> line = on_line(kernel.size(), kernel.anchor(), border, image);
  if (!line) return std::nullopt;
  const bool are_finite = line->leaves_image ? std::isfinite(border.value()) : samples.are_finite;
  // Beside missing samples, even a constant of 0 has its weight.
  const bool is_outside_nothing =
      border.mode() == Border::zero && border.value() == 0 && !samples.may_be_missing;
  return summed_across(kernel, *line, are_finite, is_outside_nothing)
      .with_anchor({line->anchor.x, 0})
      .with_scale(kernel.scale())
      .with_offset(kernel.offset());
}

std::optional<Footprint> extreme_for_line(const Footprint& footprint, const Border& border,
                                          const Shape& image) {
  const std::optional<OnLine> line = on_line(footprint.size(), footprint.anchor(), border, image);
  if (!line) return std::nullopt;
  if (!line->leaves_image) return as_one_row(footprint, *line);
  return with_rows_moved(footprint, *line, 2, [&](int k) { return k == line->anchor.y ? 0 : 1; });
}

std::optional<Footprint> rank_for_line(const Footprint& footprint, const Border& border, const Shape& image) {
  const std::optional<OnLine> line = on_line(footprint.size(), footprint.anchor(), border, image);
  if (!line) return std::nullopt;
  if (footprint.is_rectangle() && !line->leaves_image) return as_one_row(footprint, *line);
  return footprint_for_line(footprint, border, image);
}

std::optional<Footprint> footprint_for_line(const Footprint& footprint, const Border& border,
                                            const Shape& image) {
  const std::optional<OnLine> line = on_line(footprint.size(), footprint.anchor(), border, image);
  if (!line) return std::nullopt;
  return with_rows_moved(footprint, *line, line->size.height, [](int k) { return k; });
}

std::shared_ptr<const Filter> along_line(std::shared_ptr<const Filter> for_rows, const Shape& image) {
  return is_long_column(image) ? std::make_shared<DownColumn>(std::move(for_rows)) : std::move(for_rows);
}

}  // namespace clfilter::detail
