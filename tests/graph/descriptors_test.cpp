#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("a step by name, with its settings as text, is the typed step") {
  const Image in = random_image({20, 10, 3}, 1);
  const Settings text{
      {"weights", "1 2; 3 4"}, {"border", "wrap"}, {"anchor", "0,1"}, {"normalize", true}, {"offset", "3"}};
  CHECK(same(Pipeline().apply("correlate", text).run(reference(), in),
             correlate(reference(), in, {{1, 2}, {3, 4}},
                       {.border = Border::wrap, .anchor = Anchor{0, 1}, .normalize = true, .offset = 3})));
}

TEST_CASE("settings are held against their parameters") {
  const auto refusal = [](const char* operation, const Settings& settings) {
    return message_of([&] { Pipeline().apply(operation, settings); });
  };
  CHECK(refusal("blur", {}) == Has{"no operation 'blur'"});
  CHECK(refusal("median", {}) == Has{"needs its size"});
  CHECK(refusal("median", {{"size", "3"}, {"lambda", 1.0}}) == Has{"no parameter 'lambda'"});
  CHECK(refusal("median", {{"size", true}}) == Has{"wrong kind"});
  CHECK(refusal("median", {{"size", "3"}, {"anchor", "1,2,3,4"}}) == Has{"--anchor: X,Y is 2 numbers"});
  CHECK(refusal("srad", {{"iterations", "3"}, {"domain", "log"}}) == Has{"use auto, exp or linear"});
}

TEST_CASE("a message knows the parameters that it mentions") {
  try {
    Pipeline().srad(1, {.lambda = 2});
    FAIL("nothing was thrown");
  } catch (const InvalidArgument& error) {
    CHECK(error.message().spelled([](const Mention& mention) {
      return words("<", mention.parameter, ">");
    }) == "<lambda>: must be in (0, 1], not 2");
  }
}

TEST_CASE("every operation has a summary and cases for the check") {
  for (const Operation* operation : operations()) {
    CHECK_MESSAGE(
        (!operation->summary.empty() && operation->checks.empty() == (operation->name == "program")),
        operation->name);
  }
}

TEST_CASE("settings may be the values that the typed functions take") {
  const Image in = row_of(f32, {1, 5, 2, 9});
  const Pipeline by_name = Pipeline().apply("median", {{"size", 3}, {"border", Border::wrap}});
  CHECK(result(by_name, in) == result(Pipeline().median(3, {Border::wrap}), in));
  CHECK(message_of([] {
          return Pipeline().apply("median", {{"size", true}});
        }) == Has{"a size or a Footprint"});
}

}  // namespace clfilter::test
