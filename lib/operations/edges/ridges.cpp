// Lines and tubes, from the eigenvalues of the Hessian at several scales (Sato et al. 1998, Frangi et al.
// 1998).

#include <numbers>

#include "operations/alpha/hiding.hpp"
#include "operations/common/declaring.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/levels/search.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"
#include "primitives/expression.hpp"

namespace clfilter::detail {
namespace {

Expression squared(const Expression& value) { return value * value; }

int place_in_triangle(int axes, int row, int column) {
  return row * axes - row * (row - 1) / 2 + column - row;
}

/// Its entries are the inputs of an expression: the upper triangle, row by row.
struct Hessian {
  Expression at(int row, int column) const { return entries[place_in_triangle(axes, row, column)]; }

  /// The sum of the squares of its entries, which is that of its eigenvalues.
  Expression size() const {
    Expression sum(Operator::zero);
    for (int row = 0; row < axes; ++row) {
      for (int column = row; column < axes; ++column)
        sum = multiply_add(at(row, column),
                           row == column ? at(row, column) : at(row, column) + at(row, column), sum);
    }
    return sum;
  }

  /// From the greatest down.
  std::vector<Expression> eigenvalues() const {
    if (axes == 2) {
      const Expression mean = (at(0, 0) + at(1, 1)) * 0.5;
      const Expression radius = root_of(squared(at(0, 0) - mean) + squared(at(0, 1)));
      return {mean + radius, mean - radius};
    }
    // The roots of the characteristic cubic lie on a circle around their mean (Smith 1961).
    const Expression mean = (at(0, 0) + at(1, 1) + at(2, 2)) * (1.0 / 3);
    Hessian centred{3, {at(0, 0) - mean, at(0, 1), at(0, 2), at(1, 1) - mean, at(1, 2), at(2, 2) - mean}};
    const Expression spread = root_of(centred.size() * (1.0 / 6));
    const Expression unit =
        Expression(Operator::divide_by_positive, {Expression(Operator::one), greatest(spread, 0x1p-60)});
    for (Expression& entry : centred.entries) entry = entry * unit;
    const auto m = [&](int row, int column) { return centred.at(row, column); };
    const Expression determinant = m(0, 0) * (m(1, 1) * m(2, 2) - squared(m(1, 2))) -
                                   m(0, 1) * (m(0, 1) * m(2, 2) - m(1, 2) * m(0, 2)) +
                                   m(0, 2) * (m(0, 1) * m(1, 2) - m(1, 1) * m(0, 2));
    const Expression sine =
        root_of(greatest(Expression(4) - squared(determinant), Expression(Operator::zero)));
    const Expression angle = Expression(Operator::angle, {sine, determinant}) * (1.0 / 3);
    const Expression along = spread * Expression(Operator::cosine, {angle});
    const Expression across = spread * Expression(Operator::sine, {angle}) * std::numbers::sqrt3;
    return {mean + along + along, mean - along + across, mean - along - across};
  }

  /// The geometric mean of the curvatures across the line.
  Expression sato() const {
    const std::vector<Expression> values = eigenvalues();
    const auto curvature = [&](int k) { return greatest(values[k], Expression(Operator::zero)); };
    return axes == 2 ? curvature(0) : root_of(curvature(0) * curvature(1));
  }

  /// How much it looks like a line, and not like a blob or a plate, with Frangi's alpha and beta at 1/2.
  Expression frangi_shape() const {
    const std::vector<Expression> values = eigenvalues();
    const Expression& weaker = values[axes - 2];
    const Expression& along = values[axes - 1];
    Expression shape = exponential_of(along / values[0] * (along / weaker) * -2);
    if (axes == 3)
      shape = shape * (Expression(Operator::one) - exponential_of(squared(weaker / values[0]) * -2));
    return choose(is_less(absolute(along), weaker), shape, zero_if_finite(weaker));
  }

  int axes;
  std::vector<Expression> entries;
};

/// Takes two first derivatives in turn, each under a Gaussian of sigma / sqrt(2), as scikit-image does. The
/// entries are scaled by `gain`, and as if all sigmas were the first.
std::vector<ImageNumber> add_hessian(GraphBuilder& builder, const PerAxis<double>& sigmas, double gain,
                                     const SumOptions& options) {
  const int axes = sigmas[2] > 0 ? 3 : 2;
  const auto derivative = [&](ImageNumber image, int along, double factor) {
    const auto line = [&](int axis) {
      const double sigma = sigmas[axis] / std::numbers::sqrt2;
      return axis < axes
                 ? Kernel::gaussian_derivative(sigma, axis == along ? 1 : 0,
                                               static_cast<int>(std::min(std::ceil(4.2 * sigma), 1e6)))
                       .weights()
                 : std::vector{1.0};
    };
    builder.keep_for_later(image);
    return beside(builder, image, [&] {
      plan_sum(
          builder,
          Kernel::outer_product(line(1), line(0), line(2)).with_scale(factor * sigmas[along] / sigmas[0]),
          options);
    });
  };
  // Near a border it matters which of the two comes first: it is the one along the later axis.
  std::vector<ImageNumber> entries(axes * (axes + 1) / 2);
  for (int column = 0; column < axes; ++column) {
    const ImageNumber slope = derivative(builder.current(), column, 1);
    for (int row = 0; row <= column; ++row)
      entries[place_in_triangle(axes, row, column)] = derivative(slope, row, gain);
  }
  return entries;
}

/// Frangi's last factor, which tells structure from noise. Its unit is half the largest size at the first
/// scale.
Expression structure(const Expression& size, std::span<const LevelSearch::Found> channels) {
  const auto gain_of = [](const LevelSearch::Found& found) {
    return found.range.high > 0x1p-120 ? -2 / found.range.high : -0.5;
  };
  return Expression(Operator::one) - exponential_of(size * of_each_channel(channels, gain_of));
}

class RidgePlanner {
 public:
  RidgePlanner(GraphBuilder& builder, const Settings& settings)
      : builder_(builder),
        image_(builder.current()),
        hides_(heeds_alpha(builder, alpha_in(settings))),
        is_frangi_(setting<std::string>(settings, "rule") == "frangi"),
        sign_(setting<bool>(settings, "dark") ? 1 : -1),
        options_{.name = "ridges",
                 .border = outer_border_in(settings, "ridges"),
                 .alpha = hides_ ? Alpha::keep : Alpha::separate,
                 .ends_step = false,
                 .may_clip = false} {}

  /// Makes the result so far the greatest response at this scale and the earlier ones.
  void add_scale(const PerAxis<double>& sigmas) {
    if (sigmas[0] < 0.25 || sigmas[1] < 0.25 || (sigmas[2] > 0 && sigmas[2] < 0.25))
      throw InvalidArgument(
          "ridges needs rows and columns, and sigmas of at least a quarter of a pixel; along Z, 0 takes each "
          "slice on its own");
    builder_.go_on_from(image_);
    std::vector<ImageNumber> entries =
        add_hessian(builder_, sigmas, is_frangi_ ? sign_ : sign_ * sigmas[0] * sigmas[0], options_);
    Hessian hessian{entries.size() == 3 ? 2 : 3, {}};
    for (std::size_t k = 0; k < entries.size(); ++k)
      hessian.entries.push_back(Expression::sample(static_cast<int>(k)));
    const bool takes_best = best_ && entries.size() < most_expression_inputs;
    const auto or_best = [takes_best, input = static_cast<int>(entries.size())](const Expression& response) {
      return takes_best ? greatest(response, Expression::sample(input)) : response;
    };
    if (takes_best) entries.push_back(best_.value());
    if (!is_frangi_) {
      add(or_best(hessian.sato()), entries);
    } else if (search_) {
      const auto response = [=, top = builder_.full_output()](std::span<const LevelSearch::Found> channels) {
        return or_best(hessian.frangi_shape() * structure(hessian.size(), channels) * top);
      };
      add_with_levels_of(builder_, "ridges", *search_, response, entries, builder_.real());
    } else {
      add_first_of_frangi(hessian, entries);
    }
    if (best_ && !takes_best)
      add_expression(builder_, "ridges", greatest(first_sample(), second_sample()), best_, builder_.real());
    best_ = builder_.current();
  }

  void end() {
    const SampleType type = builder_.result_type(builder_.real());
    if (hides_) restore_hidden(builder_, image_, {}, type);
    if (!hides_) add_expression(builder_, "ridges", first_sample(), {}, type);
    builder_.meaning = builder_.meaning.after({is_frangi_ ? Levels::replaces : Levels::slopes});
    builder_.meaning.has_many_zeros = true;
    builder_.meaning.is_on_output_scale |= is_frangi_;
  }

 private:
  /// It finds the unit of structure(), for all scales.
  void add_first_of_frangi(const Hessian& hessian, const std::vector<ImageNumber>& entries) {
    const double top = builder_.full_output();
    const ImageNumber shape = add(hessian.frangi_shape(), entries);
    // In a flat image the derivatives are rounding errors, which must not become the unit.
    const auto above_noise = [&](const Expression& size, int image) {
      const Expression noise =
          Expression::sample(image) * (builder_.real() == SampleType::f64 ? 0x1p-70 : 0x1p-32);
      return choose(is_less(size, squared(noise)), Expression(Operator::zero), size);
    };
    if (hessian.axes == 2) {
      add(above_noise(hessian.size(), 3), {entries[0], entries[1], entries[2], image_});
    } else {
      add(above_noise(first_sample(), 1), {add(hessian.size(), entries), image_});
    }
    if (hides_) {
      add_alpha_work(builder_, {AlphaWork::Action::copy_alpha}, builder_.real(), image_);
      hide_colours(builder_, NAN);
    }
    const auto response = [=](std::span<const LevelSearch::Found> channels) {
      return second_sample() * structure(first_sample(), channels) * top;
    };
    search_ = add_level_search(builder_, "ridges", LevelSearch(builder_, "range"), response,
                               {builder_.current(), shape}, builder_.real(), 0);
  }

  ImageNumber add(const Expression& expression, const std::vector<ImageNumber>& inputs) {
    const Shape shape = builder_.shape_of(image_);
    return builder_.add(make_pointwise("ridges", builder_.real(), expression,
                                       std::vector(inputs.size() + 1, shape.channels), shape.alpha),
                        inputs, builder_.real());
  }

  GraphBuilder& builder_;
  ImageNumber image_;
  bool hides_, is_frangi_;
  double sign_;
  SumOptions options_;
  std::optional<ImageNumber> search_, best_;
};

void plan_ridges(GraphBuilder& builder, const Settings& settings) {
  const auto scales = sigmas_in(settings.at("sigmas"));
  constexpr std::size_t most_scales = 32;
  if (scales.empty() || scales.size() > most_scales)
    throw InvalidArgument(cat("ridges takes 1 to ", most_scales, " sigmas, not ", scales.size()));
  RidgePlanner planner(builder, settings);
  for (const std::vector<double>& sigmas : scales) planner.add_scale(along_axes_of(builder.shape(), sigmas));
  planner.end();
}

}  // namespace

Descriptor describe_ridges() {
  using enum SampleType;
  return {{.name = "ridges",
           .option = "--ridges",
           .summary = "Bring out lines and tubes, such as vessels",
           .effect = {Levels::computes},
           .argument = Parameter{"sigmas", Kind::sigmas, "S1,S2,...",
                                 "The sigmas to try, each about the radius of a line"},
           .options = {{"rule",
                        Kind::choice,
                        "RULE",
                        "Whose measure of a ridge to take",
                        "sato",
                        {},
                        {"sato", "frangi"}},
                       {"dark", Kind::flag, "", "Find dark ridges on a bright ground"},
                       border_option(),
                       alpha_option()},
           .checks = {{"frangi", with({{"sigmas", "0.6,0.65"}, {"rule", "frangi"}}), {layout(f32, 1)}},
                      {"sato", with({{"sigmas", "0.6"}, {"dark", true}}), {volume_layout(f32)}}},
           .sets_range = true},
          plan_ridges};
}

}  // namespace clfilter::detail
