#include "context/engine.hpp"
#include "graph/plan_cache.hpp"
#include "operations/pointwise/filters.hpp"
#include "operations/registry.hpp"
#include "operations/structure/ending.hpp"
#include "primitives/samplewise.hpp"
#include "support/support.hpp"

namespace clfilter::test {
namespace {

void plan_named(detail::GraphBuilder& builder, const char* name, const Settings& settings) {
  const detail::Descriptor& descriptor = detail::descriptor_named(name);
  descriptor.plan(builder, detail::normalised(descriptor.operation, settings));
}

/// The first input less the second, on the reference.
class Difference final : public detail::Filter {
 public:
  Difference() : Filter({.name = "difference"}) {}
  void run(const detail::FilterCall& call) const override {
    call.lowering.on_host("test", [&](detail::Host& host) {
      detail::map_on_host(host, f32, call.inputs, call.out, [](auto* a, const auto* b, std::size_t count) {
        std::transform(a, a + count, b, a, std::minus());
      });
    });
  }
};

/// A graph that branches: a median, and that less its own blur.
void plan_diamond(detail::GraphBuilder& builder, const Settings& settings) {
  plan_named(builder, "median", {{"size", "3x5"}});
  const detail::ImageNumber fork = builder.current();
  plan_named(builder, "stencil", {{"weights", "box:3"}, {"steps", "30"}, {"border", settings.at("border")}});
  builder.add(std::make_shared<Difference>(), {fork, builder.current()}, f32);
}

}  // namespace

TEST_CASE("a graph that branches gives the same bytes whole and in bands") {
  static const detail::Descriptor diamond{{.name = "diamond",
                                           .option = "",
                                           .summary = "",
                                           .argument = Parameter{"border", Parameter::Kind::border, "", ""}},
                                          plan_diamond};
  const Image in = random_image({150, 130, 1, f32}, 1);
  for (const Border border : {Border::symmetric, Border::wrap}) {
    const Image fork = median(reference(), in, {3, 5});
    const Image expected =
        add(reference(), fork, stencil(reference(), fork, Kernel::box(3), {.steps = 30, .border = border}),
            {1, -1});
    Pipeline pipeline;
    detail::Access::steps(pipeline).push_back(
        std::make_shared<detail::Step>(diamond, Settings{{"border", border}}));
    for (const std::size_t budget : {0, 20'000, 200'000})
      CHECK(same(pipeline.run(Context({.device = "reference", .max_memory = budget}), in), expected));
  }
}

TEST_CASE("a pass says what it needs") {
  const Shape shape{100, 80, 1, f32};
  const Region corner{{{{0, 10}, {70, 10}}}};
  const auto needs = [&](const Pipeline& pipeline) {
    return pipeline.plan(shape).passes(100).at(0).needs(corner);
  };
  CHECK(needs(Pipeline().median(5).median({1, 3})) == std::vector{Region{{{{0, 12}, {67, 13}}}}});
  CHECK(needs(Pipeline().median(5, {Border::wrap})) == std::vector{Region{{{{-2, 14}, {68, 14}}}}});
  CHECK(needs(Pipeline().matmul(Operand::placeholder({50, 100, 1, f32}))) ==
        std::vector{Region{{{{0, 100}, {70, 10}}}}, Region{{{{0, 10}, {0, 100}}}}});
  CHECK(Pipeline().stencil(Kernel::box(3), {.steps = 25}).plan(shape).passes(20).size() == 3);
}

TEST_CASE("plans are made once, and only so many are kept") {
  detail::PlanCache cache({detail::make_conversion, detail::add_ending, nullptr});
  const auto plan = [&](double sigma) {
    Pipeline pipeline = Pipeline().correlate(Kernel::gaussian(sigma));
    return cache.get(detail::Access::steps(pipeline), {64, 64}, {}, u8);
  };
  const auto first = plan(150);
  CHECK(plan(150) == first);
  for (std::size_t k = 1; k <= detail::PlanCache::most_plans; ++k)
    CHECK(plan(static_cast<double>(k)) != first);
  CHECK(plan(150) != first);
}

}  // namespace clfilter::test
