// Masks of an image's peaks, and of its edges (Canny 1986).

#include <numeric>

#include "methods/objects/objects.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/objects/asking.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/registry.hpp"

namespace clfilter::detail {
namespace {

void plan_peaks(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, NAN);
  const ImageNumber image = builder.current();
  builder.keep_for_later(image);
  builder.add_early([&] { plan_as(builder, "dilate", {{"size", settings.at("size")}}); });
  const Expression x = second_sample();
  Expression is_peak = is_equal(first_sample(), x);
  if (const auto above = optional_setting<double>(settings, "above"))
    is_peak = both(is_peak, is_less(require_finite(*above, "the level", builder.real()), x));
  const Expression no(Operator::zero);
  add_expression(builder, "peaks",
                 choose(is_peak, builder.full_output(), builder.missing ? choose(is_nan(x), x, no) : no),
                 image, builder.result_type(builder.real()));
}

/// Its input has been blurred with 0 beyond its edges, by these weights along X and Y. It first makes up for
/// that.
class Thinning final : public ChannelFilter {
 public:
  using Lines = std::array<std::vector<double>, 2>;

  Thinning(const GraphBuilder& builder, Lines weights, double low, double high)
      : ChannelFilter({.name = "canny",
                       .halo = {Halo::Edge::bounded, {2 + weights[0].size() / 2, 2 + weights[1].size() / 2}},
                       .scratch = planes_for(builder, 4 * size_of(builder.real())),
                       .fixed_bytes = 1024},
                      builder, {{builder.current()}}),
        weights_(std::move(weights)),
        low_(low),
        high_(high) {}

 private:
  static void add_gains(std::vector<double>& gains, const std::vector<double>& weights, std::size_t length) {
    const std::size_t radius = weights.size() / 2;
    std::vector<double> before(weights.size() + 1);
    std::partial_sum(weights.begin(), weights.end(), before.begin() + 1);
    for (std::size_t x = 0; x < length; ++x)
      gains.push_back(before.back() / (before[radius + 1 + std::min(radius, length - 1 - x)] -
                                       before[radius - std::min(radius, x)]));
  }

  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    std::vector<double> gains;
    add_gains(gains, weights_[0], channels[0].shape().width);
    add_gains(gains, weights_[1], channels[0].shape().height);
    emit_thinning(call.lowering, low_, high_, gains, channels);
  }

  Lines weights_;
  double low_, high_;
};

void check_canny(const Settings& settings) {
  const auto levels = optional_setting<std::vector<double>>(settings, "levels");
  if (levels && (*levels)[0] > (*levels)[1])
    throw InvalidArgument(Message() << Mention{"levels"} << " are the lower and then the higher");
}

void plan_canny(GraphBuilder& builder, const Settings& settings) {
  const bool has_alpha = builder.shape().alpha;
  drop_alpha(builder, NAN);
  const double top =
      builder.meaning.is_on_output_scale ? builder.full_output() : full_scale(builder.pipeline_input().type);
  const auto levels =
      optional_setting<std::vector<double>>(settings, "levels").value_or(std::vector{0.1 * top, 0.2 * top});
  for (const double level : levels) require_finite(level, "a level", builder.real());
  const auto& sigmas = setting<std::vector<double>>(settings, "sigma");
  const auto line = [](double sigma) {
    return sigma > 0 ? Kernel::gaussian_derivative(sigma, 0).weights() : std::vector{1.0};
  };
  const Thinning::Lines weights{line(sigmas.front()), line(sigmas[sigmas.size() > 1 ? 1 : 0])};
  keeping_missing(builder, [&] {
    // Around gaps the weights differ for each pixel, which takes a second sum.
    const bool has_gaps = has_alpha || builder.missing;
    plan_sum(builder, Kernel::outer_product(weights[1], weights[0]),
             {.name = "canny",
              .border = has_gaps ? Border::ignore : Border::zero,
              .ends_step = false,
              .may_clip = false});
    builder.converted(builder.current(), builder.real());
    const ImageNumber edges =
        add_node(builder,
                 std::make_shared<Thinning>(builder, has_gaps ? Thinning::Lines{{{1}, {1}}} : weights,
                                            levels[0], levels[1]),
                 SampleType::u8);
    add_question(
        builder, "canny", {Question::Kind::marked, Question::Painting::mask, Adjacency::within(2, 2)},
        builder.result_type(builder.real()), edges, device_code::STRONG_EDGE - device_code::WEAK_EDGE);
  });
}

}  // namespace

Descriptor describe_peaks() {
  using enum SampleType;
  return {{.name = "peaks",
           .option = "--peaks",
           .summary = "Find local maxima, as a mask of the samples that equal their window's maximum",
           .effect = {Levels::masks},
           .argument = footprint_argument(),
           .options = {{"above", Kind::number, "T", "Leave out peaks that are no higher than T"}},
           .checks = {{"plain", with({{"size", "5x4"}, {"above", 0.5}}), {layout(f32, 1)}}}},
          plan_peaks};
}

Descriptor describe_canny() {
  using enum SampleType;
  return {
      {.name = "canny",
       .option = "--canny",
       .summary = "Find thin edges, as a mask of the strong ones and of the weak ones that touch them",
       .effect = {Levels::masks},
       .argument = Parameter{"sigma", Kind::sigma, "SIGMA",
                             "That of the Gaussian that comes first. Each slice of a volume is on its own"},
       .options = {{"levels", Kind::pair, "LO,HI",
                    "The smallest magnitude of Sobel's gradient on a weak and on a strong edge, by default "
                    "10% and 20% of white"}},
       .checks = {{"plain", with({{"sigma", 0.6}, {"levels", "60,150"}}), {layout(u8, 1)}}}},
      plan_canny,
      check_canny};
}

}  // namespace clfilter::detail
