#include "support/support.hpp"

namespace clfilter::test {
namespace {

Values calculated(const std::string& text, const Image& in, std::optional<SampleType> type = {}) {
  return result(Pipeline().calc(text), in.view(), {.type = type});
}

std::string calc_refusal(const std::string& text, const Shape& shape = {4, 4, 3}) {
  return message_of([&] { return Pipeline().calc(text).output_shape(shape); });
}

}  // namespace

TEST_CASE("calc has C's operators, with their order") {
  const Image in = row_of(f32, {1, 2, 7});
  CHECK(calculated("2 + 3 * x - -x / 2 - 1", in) == Values{4.5, 8, 25.5});
  CHECK(calculated("x > 1 && x != 7 || !(x >= 1) ? 10 : x <= 1 ? 20 : x % 4", in) == Values{20, 10, 3});
  CHECK(calculated("clamp(x, 1.5, 5) + floor(-x / 2) + round(x / 2) + min(x, 2) * abs(-1)", in) ==
        Values{1.5, 4, 7});
  CHECK(calculated("x / 2", row_of(u8, {1, 3, 255})) == Values{0, 2, 128});
}

TEST_CASE("calc's functions are as accurate as the manual says") {
  for (const SampleType type : {f32, f64}) {
    Values values;
    for (int k = -400; k <= 400; ++k) values.push_back(static_cast<float>(k * std::abs(k) * 0.00137));
    const Image in = row_of(type, values);
    // One program serves all: each function is a channel.
    const Values got = calculated(
        "sin(x), cos(x), atan2(x, 3 - x), hypot(x, 3), pow(abs(x), 0.4), pow(x, -3), log10(abs(x)), x % 1.5",
        in);
    for (std::size_t k = 0; k < values.size(); ++k) {
      const double x = values[k];
      const double power = type == f32 ? 0.4F : 0.4;
      const Values exact{std::sin(x),
                         std::cos(x),
                         std::atan2(x, type == f32 ? static_cast<float>(3 - x) : 3 - x),
                         std::hypot(x, 3),
                         std::pow(std::abs(x), power),
                         std::pow(x, -3),
                         std::log10(std::abs(x)),
                         std::fmod(x, 1.5)};
      for (std::size_t c = 0; c < exact.size(); ++c) {
        const double error = got[8 * k + c] == exact[c] ? 0 : std::abs(got[8 * k + c] - exact[c]);
        CHECK_MESSAGE(error <= (type == f32 ? 1e-6 : 2e-15) * std::max(std::abs(exact[c]), 1.0), c, " at ",
                      x);
      }
    }
  }
  CHECK(
      values_of(Pipeline().calc("log10(x), pow(x, 2), hypot(x, 0)").run(reference(), row_of(f32, {1000}))) ==
      Values{3, 1e6, 1000});
}

TEST_CASE("calc picks channels, and its results are channels") {
  const Image pixel = image_of({1, 1, 3}, {10, 20, 60});
  CHECK(calculated("x[2], x[1], x[0]", pixel) == Values{60, 20, 10});
  CHECK(calculated("x - x[0]", pixel) == Values{0, 10, 50});
  const Image bands = image_of({2, 1, 7, u16}, {0, 0, 1, 3, 0, 0, 9, 0, 0, 2, 2, 0, 0, 8});
  CHECK(calculated("(x[3] - x[2]) / (x[3] + x[2])", bands, f32) == Values{0.5, 0});
  CHECK(result(Pipeline().calc("x[0] > 15").keep_as("no").take("in").calc("@no ? 0 : x"), pixel.view()) ==
        values_of(pixel));
  // Alpha stays the last channel.
  const Image grey =
      Pipeline().calc("x[0] + x[1]").run(device(), image_of({1, 1, 4, u8, true}, {1, 2, 3, 200}));
  CHECK((grey.shape().alpha && values_of(grey) == Values{3, 200}));
}

TEST_CASE("steps go on from calc's channels, in bands too") {
  const Image in = random_image({.width = 61, .height = 47, .channels = 6, .type = f32, .frames = 2}, 1);
  const Pipeline pipeline = Pipeline()
                                .erode(3)
                                .calc("x[5] - x[1], x[0]")
                                .correlate(Kernel::box(3))
                                .calc("x[0], x[1], 3, x[0] * x[1], @in[4]");
  const Image expected = run(pipeline, in.view());
  CHECK(same(pipeline.run(Context({.device = "reference", .max_memory = 60000}), in), expected));
}

TEST_CASE("calc takes physical values, masks as 0 or 1, and keeps gaps") {
  Image heights = row_of(i16, {100, -9999, 300});
  heights.metadata().calibration = {{0.5, 10}};
  heights.metadata().nodata = -9999;
  const Image doubled = Pipeline().calc("x * 2").run(device(), heights, {.type = f32});
  CHECK((values_of(doubled) == Values{120, -9999, 320} && doubled.metadata().calibration.empty()));
  CHECK(message_of([&] { return Pipeline().calc("x * 2").run(device(), heights); }) == Has{"--type f32"});
  CHECK(values_of(Pipeline().calc("x > 100").run(reference(), heights)) == Values{0, -9999, 1});
  CHECK(values_of(Pipeline().calc("isnan(x)").run(reference(), heights)) == Values{0, 1, 0});
  CHECK(result(Pipeline().threshold(5).calc("x * @in + !x"), row_of(u8, {3, 9})) == Values{1, 9});
}

TEST_CASE("a change between u8 and u16 does not scale calc's numbers") {
  CHECK(calculated("x > 5000", row_of(u16, {1, 6000}), u8) == Values{0, 1});
  CHECK(calculated("x + 100", row_of(u8, {1, 200}), u16) == Values{101, 300});
  CHECK(result(Pipeline().calc("x > 5000").threshold(0), row_of(u16, {1, 6000}), {.type = u8}) ==
        Values{0, 255});
  CHECK(calculated("x + 100", image_of({1, 1, 2, u8, true}, {200, 255}), u16) == Values{300, 65535});
}

TEST_CASE("calc's result is missing only where it rests on a missing sample") {
  Image bands = image_of({4, 1, 2}, {0, 0, 0, 7, 9, 0, 9, 7});
  bands.metadata().nodata = 0;
  const auto values = [&](const char* text) {
    return values_of(Pipeline().calc(text).run(reference(), bands));
  };
  CHECK(values("isnan(x[0]) ? x[1] : x[0]") == Values{255, 7, 9, 9});
  CHECK(values("isnan(x[0]) ? 3 : x[1] > 5") == Values{3, 3, 255, 1});
  CHECK(values("!isnan(x[0]) && x[0] > 5") == Values{0, 0, 1, 1});
  CHECK(values("x[0] > x[1]") == Values{255, 255, 255, 1});
  CHECK(values("x[0] > 8 ? nan : 1") == Values{255, 255, 255, 255});
  bands.metadata().nodata.reset();
  CHECK(message_of([&] { return values("x < 3 ? nan : x"); }) == Has{"u8 cannot hold the expression's nan"});
}

TEST_CASE("calc reads classes, and stores whole numbers made of physical values") {
  Image classes = row_of(u8, {3, 4});
  classes.metadata().palette.emplace().holds_classes = true;
  const Image third = Pipeline().calc("x == 3").run(reference(), classes);
  CHECK((values_of(third) == Values{1, 0} && !third.metadata().palette));

  Image scaled = row_of(u16, {100, 300});
  scaled.metadata().calibration = {{0.01, 0}};
  CHECK(values_of(Pipeline().calc("round(x * 10)").run(reference(), scaled)) == Values{10, 30});
  CHECK(values_of(Pipeline().calc("x > 2 ? 7 : 0").run(reference(), scaled)) == Values{0, 7});
  CHECK(values_of(Pipeline().calc("-x").run(reference(), scaled, {.type = i16})) == Values{-1, -3});
}

TEST_CASE("calc warns of clipping, but not of levels that it was told to give") {
  const auto warnings_of = [](const char* text) {
    int count = 0;
    Pipeline().calc(text).run(reference(), image_of({2, 1, 2}, {100, 200, 150, 250}),
                              {.warn = [&](const auto&) { ++count; }});
    return count;
  };
  CHECK((warnings_of("x * x") == 1 && warnings_of("x[0] - x[1]") == 1));
  CHECK((warnings_of("(x > 120) * 255") == 0 && warnings_of("x[1], x[0]") == 0));
  CHECK(calc_refusal("x[2], x[1], x[0], x[3]", {4, 4, 4, u8, true}) == Has{"--alpha separate"});
}

TEST_CASE("new numbers in an expression build nothing, and a short one joins the sum before it") {
  const Context context({.device = device().device().id});
  const Image in = random_image({9, 9, 1, f32}, 1);
  for (const char* text : {"x * 2 + 1", "x * 0 + 1e9"})
    Pipeline().correlate(Kernel::box(3)).calc(text).run(context, in);
  const Explanation explanation =
      Pipeline().correlate(Kernel::box(3)).calc("x * 3 + 4").explain(context, in.shape());
  CHECK(explanation.passes.at(0).stages.size() == 1);
  CHECK(context.statistics().programs_built + context.statistics().programs_loaded == explanation.programs);
}

TEST_CASE("calc names what is wrong with a text") {
  CHECK(calc_refusal("x +") == Has{"at its end"});
  CHECK(calc_refusal("x ^ 2") == Has{"pow(A, B)"});
  CHECK(calc_refusal("x ** 2") == Has{"pow(A, B)"});
  CHECK(calc_refusal("x; system(1)") == Has{"needs an operator at '; system(1)'"});
  CHECK(calc_refusal("tan(x)") == Has{"unknown name 'tan'"});
  CHECK(calc_refusal("min(x)") == Has{"takes 2 arguments"});
  CHECK(calc_refusal("x[3]") == Has{"channels are 0 to 2"});
  CHECK(calc_refusal("x, x") == Has{"as in x[0]"});
  CHECK(calc_refusal("@light") == Has{"no earlier result"});
  CHECK(calc_refusal("x * 1e50") == Has{"a number of the expression"});
  CHECK(calc_refusal(std::string(100000, '(')) == Has{"too long"});
}

}  // namespace clfilter::test
