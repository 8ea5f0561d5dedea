#include "support/properties.hpp"

namespace clfilter::test {

TEST_CASE("abs drops the sign, also of what an earlier step made negative") {
  CHECK(result(Pipeline().abs(), row_of(f32, {-2.5, 0, 3, -INFINITY})) == Values{2.5, 0, 3, INFINITY});
  CHECK(result(Pipeline().correlate({{-1, 1}}).abs(), row_of(u8, {10, 250, 40})) == Values{0, 240, 210});
}

TEST_CASE("products, quotients and roots are exact where they can be") {
  const Image in = row_of(f32, {9, 0, -6, INFINITY});
  CHECK(result(Pipeline().multiply(0.5), in) == Values{4.5, 0, -3, INFINITY});
  CHECK(result(Pipeline().divide(row_of(u8, {3, 5, 0, 2})), in) == Values{3, 0, -INFINITY, INFINITY});
  CHECK(result(Pipeline().abs().multiply(Operand::named("in")).abs().sqrt(), in) ==
        Values{9, 0, 6, INFINITY});
  CHECK(message_of([&] {
          run(Pipeline().divide(row_of(f32, {1, 2})), in);
        }) == Has{"two images of one width"});
}

TEST_CASE("a threshold gives the output's full scale, and rescaling its range") {
  const Image in = row_of(u16, {10, 20, 30, 60});
  CHECK(result(Pipeline().threshold(20), in, {.type = u8}) == Values{0, 0, 255, 255});
  CHECK(values_of(Pipeline().threshold(20).run(reference(), in, {.type = f32})) == Values{0, 0, 1, 1});
  CHECK(result(Pipeline().rescale(), in, {.type = u8}) == Values{0, 51, 102, 255});
  CHECK(values_of(Pipeline().rescale(20, 40).run(reference(), in, {.type = f32})) == Values{-0.5, 0, 0.5, 2});
  CHECK(values_of(Pipeline().rescale().run(reference(), row_of(i8, {5, 5}))) == Values{-128, -128});
  CHECK(message_of([&] { run(Pipeline().rescale(3, 3), in); }) == Has{"equal"});
}

TEST_CASE("pointwise steps join the launch before them") {
  Report report;
  run(Pipeline()
          .correlate(Kernel::gaussian(1))
          .add(Operand::named("in"), {-1, 1})
          .abs()
          .multiply(3)
          .threshold(40),
      random_image({70, 33, 3, u8}, 1), {.report = &report});
  const auto is_transfer = [](const Report::Stage& stage) { return stage.name.ends_with("load"); };
  CHECK(std::ssize(report.stages) - std::ranges::count_if(report.stages, is_transfer) == 1);
}

TEST_CASE("a chain goes back to a named result") {
  const Image in = row_of(f32, {1, 4, 2});
  CHECK(result(Pipeline().multiply(2).keep_as("twice").take("in").multiply(10).add(Operand::named("twice"),
                                                                                   {1, -1}),
               in) == Values{8, 32, 16});
  CHECK(result(Pipeline().multiply(2).keep_as("twice").multiply(5).take("twice"), in) == Values{2, 8, 4});
  CHECK(message_of([] { Pipeline().keep_as("blur").take("blurr"); }) == Has{"use @in or @blur"});
}

TEST_CASE("the unsharp mask, the gradient and the difference of Gaussians follow their formulas") {
  for_seeds(1, [](Random& random, const Context& context) {
    const Image in = random_image(random.shape(f32, random.between(1, 2)), 1);
    const Border border = random.border(in.shape(), 9);
    if (border.mode() == Border::valid || border.mode() == Border::keep) return;
    const Exact exact(in);
    const auto check_formula = [&](const Pipeline& pipeline, const Kernel& first, const Kernel& second,
                                   auto formula) {
      Exact expected = exact.weighted(first, border);
      std::ranges::transform(expected.values, exact.weighted(second, border).values, expected.values.begin(),
                             formula);
      check_close(run_guarded(random, context, pipeline, in, f32), expected,
                  1e-4 * (1 + std::abs(border.value())));
    };
    check_formula(Pipeline().unsharp(0.6, 2, {border}), Kernel::gaussian(0.6), {{1}},
                  [](double blur, double x) { return x + 2 * (x - blur); });
    check_formula(Pipeline().dog(1, 0.6, {border}), Kernel::gaussian(1), Kernel::gaussian(0.6), std::minus());
    check_formula(Pipeline().gradient(0, {border}), Kernel::sobel_x(), Kernel::sobel_y(),
                  [](double x, double y) { return std::hypot(x, y); });
  });
}

TEST_CASE("under valid a step of several parts is the middle of what it gives under clamp") {
  const Image in = random_image({31, 23, 2, f32, true}, 1);
  for (const auto& [name, settings] : std::map<std::string, Settings>{{"unsharp", {{"sigma", 1.0}}},
                                                                      {"gradient", {{"sigma", 1.0}}},
                                                                      {"dog", {{"sigmas", "0.5,1"}}},
                                                                      {"top_hat", {{"size", "4"}}},
                                                                      {"black_hat", {{"size", "4"}}}}) {
    Settings valid = settings;
    valid.emplace("border", "valid");
    const Image whole = Pipeline().apply(name, settings).run(reference(), in);
    const Image part = Pipeline().apply(name, valid).run(reference(), in);
    const std::string step = name;
    CHECK_MESSAGE(same(part, whole.view().crop({3, 3, 25, 17})), step);
  }
}

TEST_CASE("the hats are what opening and closing change") {
  const Image in = row_of(u8, {5, 5, 9, 5, 5, 1, 5, 5});
  CHECK(result(Pipeline().top_hat({2, 1}), in) == Values{0, 0, 4, 0, 0, 0, 0, 0});
  CHECK(result(Pipeline().black_hat({2, 1}), in) == Values{0, 0, 0, 0, 0, 4, 0, 0});
}

TEST_CASE("heights are subtracted or added before the samples are compared") {
  const Image in = row_of(u8, {10, 50, 20, 250});
  const Kernel heights{{1, 4, 30}};
  const auto under = [&](const char* operation, Settings settings, SampleType type) {
    settings.emplace("heights", heights);
    return result(Pipeline().apply(operation, settings), in, {.type = type});
  };
  CHECK(under("erode_heights", {}, i16) == Values{6, -10, 16, 19});
  CHECK(under("dilate_heights", {}, u8) == Values{80, 54, 255, 254});
  CHECK(under("dilate_heights", {{"window", "[1 1 0]"}, {"border", "wrap"}}, i16) ==
        Values{251, 54, 51, 254});
  CHECK(message_of([&] {
          return under("erode_heights", {{"window", "3x3"}}, u8);
        }) == Has{"the heights are 3x1"});
}

}  // namespace clfilter::test
