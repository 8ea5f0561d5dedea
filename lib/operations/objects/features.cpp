// Masks of an image's peaks, and of its edges (Canny 1986).

#include "methods/objects/objects.hpp"
#include "operations/correlate/sum_filter.hpp"
#include "operations/objects/asking.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"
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

class Thinning final : public ChannelFilter {
 public:
  Thinning(const GraphBuilder& builder, const std::vector<Image>& inputs, double low, double high)
      : ChannelFilter({.name = "canny", .halo = {Halo::Edge::bounded, {1, 1}}}, builder, inputs),
        low_(low),
        high_(high) {}

 private:
  void run_channel(const FilterCall& call, std::span<const Channel> channels, int) const override {
    emit_thinning(call.lowering, low_, high_, channels);
  }

  double low_, high_;
};

void check_canny(const Settings& settings) {
  const auto levels = optional_setting<std::vector<double>>(settings, "levels");
  if (levels && (*levels)[0] > (*levels)[1])
    throw InvalidArgument(Message() << Mention{"levels"} << " are the lower and then the higher");
}

void plan_canny(GraphBuilder& builder, const Settings& settings) {
  drop_alpha(builder, NAN);
  const double top =
      builder.meaning.is_on_output_scale ? builder.full_output() : full_scale(builder.pipeline_input().type);
  const auto levels =
      optional_setting<std::vector<double>>(settings, "levels").value_or(std::vector{0.1 * top, 0.2 * top});
  for (const double level : levels) require_finite(level, "a level", builder.real());
  const PerAxis<double> sigmas =
      along_axes_of(builder.shape(), setting<std::vector<double>>(settings, "sigma"));
  const bool has_depth = setting<std::vector<double>>(settings, "sigma").size() == 3;
  keeping_missing(builder, [&] {
    builder.add_early([&] {
      plan_as(builder, "gaussian",
              {{"sigma", std::vector{sigmas[0], sigmas[1], has_depth ? sigmas[2] : 0}},
               {"border", Border::ignore}});
    });
    const ImageNumber smooth = builder.current();
    builder.keep_for_later(smooth);
    const auto slope = [&](const std::vector<double>& down, const std::vector<double>& across) {
      return beside(builder, smooth, [&] {
        plan_sum(builder, Kernel::outer_product(down, across),
                 {.name = "canny", .border = Border::clamp, .ends_step = false, .may_clip = false});
      });
    };
    const ImageNumber along_x = slope({1, 2, 1}, {-1, 0, 1});
    const ImageNumber along_y = slope({-1, 0, 1}, {1, 2, 1});
    const Expression x = first_sample();
    const Expression y = second_sample();
    const ImageNumber size =
        builder.add(make_pointwise("canny", builder.real(), root_of(multiply_add(x, x, y * y)),
                                   std::vector(3, builder.shape().channels), false),
                    {along_x, along_y}, builder.real());
    const ImageNumber edges = add_node(
        builder,
        std::make_shared<Thinning>(builder, std::vector<ChannelFilter::Image>{{size}, {along_x}, {along_y}},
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
           .summary = "A mask of the samples that equal their window's maximum",
           .effect = {Levels::masks},
           .argument = footprint_argument(),
           .options = {{"above", Kind::number, "T", "Leave out peaks that are no higher than T"}},
           .checks = {{"plain", with({{"size", "5x4"}, {"above", 0.5}}), {layout(f32, 1)}}}},
          plan_peaks};
}

Descriptor describe_canny() {
  using enum SampleType;
  return {{.name = "canny",
           .option = "--canny",
           .summary = "A mask of thin edges: the strong ones, and the weak ones that are connected to those",
           .effect = {Levels::masks},
           .argument = Parameter{"sigma", Kind::sigma, "SIGMA", "That of the Gaussian that comes first"},
           .options = {{"levels", Kind::pair, "LO,HI",
                        "The least size of Sobel's gradient on a weak and on a strong edge, by default 10% "
                        "and 20% of white"}},
           .checks = {{"plain", with({{"sigma", 0.6}, {"levels", "60,150"}}), {layout(u8, 1)}}}},
          plan_canny,
          check_canny};
}

}  // namespace clfilter::detail
