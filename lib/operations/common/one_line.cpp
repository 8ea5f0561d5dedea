#include "operations/common/one_line.hpp"

#include <numeric>

#include "operations/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

/// A window as it lies on a line.
struct OnLine {
  bool is_column;
  int along, across;  ///< Its sides.
  int anchor;         ///< Along the line.
};

std::optional<OnLine> on_line(Window window, Anchor anchor, const Border& border, const Shape& image) {
  const bool is_column = is_long_column(image);
  if (window.depth > 1 || !(is_column || (image.height == 1 && image.width >= long_line)))
    return std::nullopt;
  const OnLine line = is_column ? OnLine{true, window.height, window.width, anchor.y}
                                : OnLine{false, window.width, window.height, anchor.x};
  const Border::Mode mode = border.mode();
  const bool repeats_pixels = mode != Border::zero && mode != Border::valid && mode != Border::keep;
  return line.across == 1 || repeats_pixels ? std::optional(line) : std::nullopt;
}

/// Weights of both signs would make NaN of an infinity, which their sum does not.
std::optional<double> sum_of_one_sign(const std::vector<double>& weights) {
  const auto [least, most] = std::ranges::minmax(weights);
  if (least < 0 && most > 0) return std::nullopt;
  return std::accumulate(weights.begin(), weights.end(), 0.0);
}

std::optional<std::vector<double>> summed_across(const Kernel& kernel, const OnLine& line) {
  if (const auto factors = kernel.factors()) {
    const auto& [column, row] = *factors;
    const std::optional<double> sum = sum_of_one_sign(line.is_column ? row : column);
    if (!sum) return std::nullopt;
    std::vector<double> sums = line.is_column ? column : row;
    for (double& weight : sums) weight *= *sum;
    return sums;
  }
  std::vector<double> sums;
  std::vector<double> across(line.across);
  for (int i = 0; i < line.along; ++i) {
    for (int k = 0; k < line.across; ++k) across[k] = line.is_column ? kernel.at(k, i) : kernel.at(i, k);
    const std::optional<double> sum = sum_of_one_sign(across);
    if (!sum) return std::nullopt;
    sums.push_back(*sum);
  }
  return sums;
}

class DownColumn final : public Filter {
 public:
  explicit DownColumn(std::shared_ptr<const Filter> for_rows)
      : Filter(turned(for_rows->properties)), for_rows_(std::move(for_rows)) {}

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    std::shared_ptr<const Filter> joined = for_rows_->followed_by(more);
    return joined ? std::make_shared<DownColumn>(std::move(joined)) : nullptr;
  }

  /// A column with gaps between its pixels goes through a copy.
  void run(const FilterCall& call) const override {
    Session& session = call.session;
    std::vector<Plane> rows;
    for (const Plane& given : call.inputs) {
      const Plane column = given.is_gapless_column() ? given : session.allocate_column(given.shape);
      if (!given.is_gapless_column()) copy_plane(session, given, column);
      rows.push_back(column.as_row());
    }
    const Plane out = call.out.is_gapless_column() ? call.out : session.allocate_column(call.out.shape);
    for_rows_->run({session, rows, out.as_row(), call.placement, call.iteration, call.iterations, call.uncut,
                    call.measurements, call.state, call.warn, call.note});
    if (!call.out.is_gapless_column()) copy_plane(session, out, call.out);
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

std::optional<Kernel> row_for_line(const Kernel& kernel, const Border& border, const Shape& image) {
  const std::optional<OnLine> line = on_line(kernel.size(), kernel.anchor(), border, image);
  std::optional<std::vector<double>> weights = line ? summed_across(kernel, *line) : std::nullopt;
  if (!weights) return std::nullopt;
  return Kernel({line->along, 1}, std::move(*weights))
      .with_anchor({line->anchor, 0})
      .with_scale(kernel.scale())
      .with_offset(kernel.offset());
}

std::optional<Footprint> row_for_line(const Footprint& footprint, const Border& border, const Shape& image) {
  const std::optional<OnLine> line = on_line(footprint.size(), footprint.anchor(), border, image);
  if (!line || !footprint.is_rectangle()) return std::nullopt;
  return Footprint(line->along, 1).with_anchor({line->anchor, 0});
}

std::shared_ptr<const Filter> along_line(std::shared_ptr<const Filter> for_rows, const Shape& image) {
  return is_long_column(image) ? std::make_shared<DownColumn>(std::move(for_rows)) : std::move(for_rows);
}

}  // namespace clfilter::detail
