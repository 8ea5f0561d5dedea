#include "operations/grid/resampling.hpp"

#include <numeric>

#include "methods/resample/resample.hpp"
#include "operations/alpha/hiding.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"

namespace clfilter::detail {
namespace {

/// Resamples along one axis, or enlarges linearly along X and Y, or shrinks along Y and then resamples along
/// X.
class LineFilter final : public Filter {
 public:
  LineFilter(const char* name, SampleType real, std::span<const ResampledLine> lines)
      : Filter({.name = name,
                .halo = {.edge = Halo::Edge::bounded},
                .scratch = lines[0].table->axis == 0 ? lines.size() - 1 : 0,
                .shrinks_rows_first = lines[0].table->axis == 1 && lines.size() == 2,
                .fixed_bytes = table_bytes(lines, real),
                .moves_pixels = true,
                .reads_out_of_order = std::ranges::any_of(lines, reads_rows_out_of_order)}),
        real_(real),
        lines_(lines.begin(), lines.end()) {}

  Shape whole_shape(std::span<const Shape> inputs, std::int64_t) const override {
    Region region = Region::whole(inputs[0]);
    for (const ResampledLine& line : lines_) region.axes[line.table->axis].size = line.table->taps.size();
    return with_size(inputs[0], region);
  }

  Region needs(std::size_t, const Region&, const Region& region, std::int64_t) const override {
    Region needed = region;
    for (const ResampledLine& line : lines_)
      needed.axes[line.table->axis] = line.table->needs(region.axes[line.table->axis]);
    return needed;
  }

  PixelMap source_of_pixels(std::int64_t) const override {
    PixelMap map;
    for (const ResampledLine& line : lines_) {
      map.rows[line.table->axis][line.table->axis] = line.step;
      map.rows[line.table->axis][3] = line.start;
    }
    return map;
  }

  void run(const FilterCall& call) const override {
    const auto job_for = [&](const LineResampling& table) {
      const SampleType type = call.in().shape.type;
      const SampleType real =
          table.picks() && type == call.out.shape.type ? call.lowering.carrier_of(type) : real_;
      return LineJob{table,
                     real,
                     call.in(),
                     call.out,
                     call.placement.held.axes[table.axis].begin,
                     call.placement.wanted.axes[table.axis].begin};
    };
    if (lines_.size() == 1) return emit_line_resampling(call.lowering, job_for(*lines_[0].table));
    const auto emit = lines_[0].table->axis == 0 ? emit_enlarging : emit_shrinking;
    emit(call.lowering, job_for(*lines_[0].table), job_for(*lines_[1].table));
  }

 private:
  static bool reads_rows_out_of_order(const ResampledLine& line) {
    return line.table->axis > 0 && !line.table->is_in_order;
  }

  static std::size_t table_bytes(std::span<const ResampledLine> lines, SampleType real) {
    std::size_t bytes = 0;
    for (const ResampledLine& line : lines)
      bytes += line.table->taps.size() * sizeof(LineTaps) + line.table->weights.size() * size_of(real);
    return std::min<std::size_t>(bytes, 1 << 20);
  }

  SampleType real_;
  std::vector<ResampledLine> lines_;
};

class WarpFilter final : public Filter {
 public:
  WarpFilter(const char* name, SampleType real, const WarpSetup& setup)
      : Filter({.name = name,
                .halo = {.edge = Halo::Edge::bounded},
                .scratch = 1,
                .moves_pixels = true,
                .reads_out_of_order = true}),
        real_(real),
        setup_(setup) {}

  Shape whole_shape(std::span<const Shape>, std::int64_t) const override { return setup_.result; }

  Region needs(std::size_t input, const Region& whole, const Region& region, std::int64_t) const override {
    if (input == 0) return setup_.needs(region);
    // All frames have the same positions.
    Region of_positions = region;
    of_positions.axes[3] = whole.axes[3];
    return of_positions;
  }

  PixelMap source_of_pixels(std::int64_t) const override { return PixelMap::of_indices(setup_.matrix); }

  void run(const FilterCall& call) const override {
    const SampleType type = call.in().shape.type;
    const bool only_moves =
        setup_.spline.order == 0 && !setup_.reads_positions && type == call.out.shape.type;
    emit_warp(call.lowering, {setup_, only_moves ? call.lowering.carrier_of(type) : real_, call.in(),
                              call.inputs.subspan(1), call.out, call.placement});
  }

 private:
  SampleType real_;
  WarpSetup setup_;
};

/// The inverse of the spline's weights at whole positions. It is endless, but falls off so fast that a short
/// sum is as accurate as the arithmetic.
std::vector<double> inverse_spline(int order, SampleType real) {
  using std::sqrt;
  const std::array<std::vector<double>, 4> all_poles{
      {{sqrt(8.0) - 3},
       {sqrt(3.0) - 2},
       {sqrt(664 - sqrt(438976.0)) + sqrt(304.0) - 19, sqrt(664 + sqrt(438976.0)) - sqrt(304.0) - 19},
       {sqrt(67.5 - sqrt(4436.25)) + sqrt(26.25) - 6.5, sqrt(67.5 + sqrt(4436.25)) - sqrt(26.25) - 6.5}}};
  constexpr std::size_t middle = 96;
  std::vector<double> taps(2 * middle + 1);
  taps[middle] = 1;
  for (const double pole : all_poles.at(order - 2)) {
    for (std::size_t k = 1; k < taps.size(); ++k) taps[k] += pole * taps[k - 1];
    for (std::size_t k = taps.size() - 1; k-- > 0;) taps[k] += pole * taps[k + 1];
  }
  Index radius = 0;
  while (std::abs(taps[middle + radius + 1]) > taps[middle] * (real == SampleType::f64 ? 0x1p-54 : 0x1p-24))
    ++radius;
  std::vector<double> kept(taps.begin() + middle - radius, taps.begin() + middle + radius + 1);
  const double sum = std::accumulate(kept.begin(), kept.end(), 0.0);
  for (double& tap : kept) tap /= sum;
  return kept;
}

ResampledLine spline_line(const WarpOptions& options, std::size_t axis, std::size_t from_size) {
  const Spline& spline = options.spline;
  const double step = options.matrix.rows[axis][axis];
  const double start = options.matrix.rows[axis][3];
  const auto taps_of = [&](std::size_t k, LineResampling::Taps& taps) {
    const std::int64_t position =
        device_code::placed(std::llround((start + step * static_cast<double>(k)) * 0x1p32),
                            static_cast<Index>(from_size), static_cast<int>(spline.beyond));
    if (position == NOWHERE) return;
    taps.first = device_code::first_tap(position, spline.order);
    taps.weights.resize(spline.order + 1);
    device_code::spline_weights(position, spline.order, taps.weights.data());
  };
  return {
      std::make_shared<LineResampling>(axis, from_size, Region::whole(options.result).axes[axis].size,
                                       spline.tap_border(), spline.border.value(), spline.order + 1, taps_of),
      step, PixelMap::of_indices(options.matrix).rows[axis][3]};
}

/// The axes along which a warp does anything.
PerAxis<bool> axes_that_change(const WarpOptions& options, const Shape& in) {
  const bool keeps_values = options.positions.empty() && (options.spline.order < 2 || options.prefilters);
  PerAxis<bool> changes{};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const bool exists = axis == 0 || (axis == 1 ? !in.lacks_y() : in.is_volume());
    changes[axis] = options.matrix.rows[axis] != PixelMap{}.rows[axis] || (exists && !keeps_values) ||
                    Region::whole(in).axes[axis] != Region::whole(options.result).axes[axis];
  }
  return changes;
}

/// Under a border that does not repeat the image, the spline must go through some pixels beyond it too.
void add_coefficients(GraphBuilder& builder, WarpOptions& options, const PerAxis<bool>& axes) {
  const Spline& spline = options.spline;
  const bool has_constant = spline.border.mode() == Border::zero && spline.beyond == Spline::Beyond::stays;
  const bool is_clamped = spline.border.mode() == Border::clamp;
  if (has_constant || is_clamped) {
    constexpr double margin = 12;  // SciPy's
    PerAxis<double> sides{};
    PixelMap::Point by{};
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      by[axis] = axes[axis] ? margin : 0;
      sides[axis] = static_cast<double>(Region::whole(builder.shape()).axes[axis].size) + 2 * by[axis];
    }
    add_warp(builder,
             {options.name,
              {0, spline.border},
              resized_shape(builder, sides),
              PixelMap::shifting({-by[0], -by[1], -by[2]})},
             builder.shape().type);
    options.matrix = PixelMap::shifting(by).after(options.matrix);
  }
  const Border::Mode mode = is_clamped                             ? Border::symmetric
                            : spline.border.mode() == Border::zero ? Border::reflect101
                                                                   : spline.border.mode();
  add_spline_filter(builder, options.name, spline.order, axes, mode, builder.real());
}

/// Where some samples are NaN: the weighted sum of the others, over the sum of their weights.
void add_around_gaps(GraphBuilder& builder, const char* name, const Border& border, const Resample& resample,
                     SampleType type) {
  const Expression x = first_sample();
  const Expression none(Operator::zero);
  const bool has_constant = border.mode() == Border::zero;
  const bool is_outside_missing = std::isnan(border.value());
  const ImageNumber image = builder.current();
  builder.keep_for_later(image);
  const ImageNumber shares = beside(builder, image, [&] {
    add_expression(builder, name, is_equal(x, x), {}, SampleType::u8);
    resample(has_constant ? Border::constant(is_outside_missing ? 0 : 1) : border, builder.real());
  });
  add_expression(builder, name, choose(is_nan(x), none, x), {}, builder.real());
  resample(is_outside_missing ? Border::zero : border, builder.real());
  const double least_share = builder.fills_missing() ? 0.125 : 0.5 - 0x1p-16;
  add_expression(builder, name,
                 choose(is_less(second_sample(), least_share), not_a_number(), x / second_sample()), shares,
                 type);
}

}  // namespace

Shape resized_shape(const GraphBuilder& builder, const PerAxis<double>& sides) {
  const Shape in = builder.shape();
  if (!(sides[0] * sides[1] * sides[2] * static_cast<double>(in.frames) <= 0x1p35))
    throw InvalidArgument(cat("the result would be ", sides[0], " x ", sides[1],
                              sides[2] != 1 ? cat(" x ", sides[2]) : "",
                              ", beyond the limit of 2^35 pixels"));
  if (sides[2] > 1 && !in.is_volume())
    throw InvalidArgument(
        Message(cat("the result would have ", sides[2],
                    " slices, but the image is flat; leave Z out, or name the array's Z axis, as in "))
        << Mention{"axes", "ZYX"});
  Shape shape = with_size(in, static_cast<std::size_t>(sides[0]), static_cast<std::size_t>(sides[1]));
  shape.depth = static_cast<std::size_t>(sides[2]);
  shape.has_z = in.is_volume();
  require_valid(shape);
  return shape;
}

void add_lines(GraphBuilder& builder, const char* name, std::vector<ResampledLine> lines, SampleType type) {
  // Along X a vector cannot share its weights, so that axis comes when the image is smallest.
  std::ranges::sort(lines, {}, [](const ResampledLine& line) {
    return static_cast<int>(line.table->axis) * (line.table->taps.size() < line.table->size ? -1 : 1);
  });
  const auto enlarges_linearly = [&](std::size_t k, std::size_t axis) {
    const LineResampling* table = k < lines.size() ? lines[k].table.get() : nullptr;
    return table != nullptr && table->axis == axis && table->most_taps == 2 &&
           table->taps.size() >= table->size && table->is_in_order && std::ranges::min(table->weights) >= 0;
  };
  const auto mixes = [&](std::size_t k, std::size_t axis) {
    return k < lines.size() && lines[k].table->axis == axis && !lines[k].table->picks();
  };
  for (std::size_t k = 0, count = 0; k < lines.size(); k += count) {
    const bool is_pair =
        (enlarges_linearly(k, 0) && enlarges_linearly(k + 1, 1)) || (mixes(k, 1) && mixes(k + 1, 0));
    count = is_pair ? 2 : 1;
    const SampleType between = lines[k].table->picks() ? builder.shape().type : builder.real();
    builder.add(std::make_shared<LineFilter>(name, builder.real(), std::span(lines).subspan(k, count)),
                k + count == lines.size() ? type : between);
    std::vector<std::shared_ptr<const LineResampling>> tables(count);
    std::ranges::transform(std::span(lines).subspan(k, count), tables.begin(), &ResampledLine::table);
    builder.set_gradient_rule(rule_for_lines(std::move(tables)));
  }
}

bool picks_samples(const WarpOptions& options) {
  const auto are_whole = [](const auto& row) {
    return std::ranges::all_of(row, [](double each) { return each == std::floor(each); });
  };
  return options.spline.order == 0 ||
         (options.positions.empty() && (options.spline.order == 1 || options.prefilters) &&
          std::ranges::all_of(options.matrix.rows, are_whole));
}

void add_warp(GraphBuilder& builder, WarpOptions options, SampleType type) {
  options.spline.border = builder.admit(options.spline.border);
  if (picks_samples(options)) options.spline.order = 0;
  PerAxis<bool> axes = axes_that_change(options, builder.shape());
  // A table takes memory for each position.
  constexpr std::size_t longest_table = std::size_t{1} << 20;
  const bool is_separable =
      options.positions.empty() && options.matrix.is_diagonal() &&
      std::max({options.result.width, options.result.height, options.result.depth}) <= longest_table;
  const int axis_count = axes[2] ? 3 : axes[1] || !builder.shape().lacks_y() ? 2 : 1;
  if (!is_separable) axes = {true, axis_count > 1, axis_count > 2};
  const auto setup = [&] {
    PixelMap matrix = options.matrix;
    for (auto& row : matrix.rows) row = options.positions.empty() ? row : std::array{0.0, 0.0, 0.0, row[3]};
    return WarpSetup{options.spline, builder.shape(), options.result,
                     axis_count,     matrix,          !options.positions.empty()};
  };
  setup().require_in_range();
  if (options.prefilters && options.spline.order > 1) add_coefficients(builder, options, axes);
  if (!is_separable) {
    std::vector<ImageNumber> inputs = options.positions;
    inputs.insert(inputs.begin(), builder.current());
    builder.add(std::make_shared<WarpFilter>(options.name, builder.real(), setup()), inputs, type);
    return;
  }
  std::vector<ResampledLine> lines;
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    if (axes[axis])
      lines.push_back(spline_line(options, axis, Region::whole(builder.shape()).axes[axis].size));
  }
  add_lines(builder, options.name, std::move(lines), type);
}

void add_spline_filter(GraphBuilder& builder, const char* name, int order, const PerAxis<bool>& axes,
                       const Border& border, SampleType type) {
  const auto line = [&](std::size_t axis) {
    return axes[axis] ? inverse_spline(order, builder.real()) : std::vector{1.0};
  };
  // Steps have taken their missing samples out by now.
  const auto missing = std::exchange(builder.missing, std::nullopt);
  plan_sum(builder, Kernel::outer_product(line(1), line(0), line(2)),
           {.name = name,
            .border = border,
            .alpha = Alpha::separate,
            .ends_step = type != builder.real(),
            .may_clip = false});
  builder.missing = missing;
}

void add_weighted_resampling(GraphBuilder& builder, const char* name, Alpha alpha, const Border& border,
                             const Resample& resample) {
  builder.compute_new_samples({"interpolation", "nearest"});
  const bool has_gaps = builder.may_have_missing() || border.mode() == Border::ignore;
  const Border beyond = builder.admit(border);
  const bool weighs = heeds_alpha(builder, alpha);
  const SampleType type = builder.result_type(builder.real());
  const double opaque = full_scale(builder.pipeline_input().type);
  const double unit = premultiplying_unit(beyond.value(), opaque);
  if (weighs) add_alpha_work(builder, {AlphaWork::Action::premultiply, unit}, builder.real());
  if (has_gaps) {
    add_around_gaps(builder, name, beyond, resample, weighs ? builder.real() : type);
  } else {
    resample(beyond, weighs ? builder.real() : type);
  }
  if (!weighs) return;
  const double faintest = opaque * 0x1p-17;  // Less alpha than this is rounding noise.
  add_alpha_work(builder, {AlphaWork::Action::unpremultiply, unit, faintest}, builder.real());
  // Weights of both signs can take alpha out of its range.
  const Expression x = first_sample();
  add_expression(builder, name,
                 keeping_alpha(builder, alpha, x, choose(is_less(faintest, x), least(x, opaque), 0)), {},
                 type);
}

}  // namespace clfilter::detail
