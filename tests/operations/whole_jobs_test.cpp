// The typed functions of the steps before and after a filter. tests/python compares those steps with their
// peers.

#include <clfilter/recipe.hpp>

#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("a typed pipeline is the recipe that it prints") {
  const Pipeline typed = Pipeline()
                             .linear()
                             .pad(2, Border::wrap)
                             .rotate(10, {.interpolation = Interpolation::cubic})
                             .resize("50%", {.interpolation = Interpolation::lanczos})
                             .flatten("#ff8000")
                             .grey()
                             .nlm(20, 3, 5)
                             .rolling_ball(3)
                             .subtract(2.0)
                             .rescale("1%,99%");
  const Pipeline written = Pipeline::from_recipe(
      "--linear --pad 2 --border wrap --rotate 10 --interpolation cubic --resize 50% --interpolation lanczos "
      "--flatten '#ff8000' --grey --nlm 20 --patch 3 --search 5 --rolling-ball 3 --subtract 2 --rescale "
      "1%,99%");
  const Image picture = random_image({40, 30, 4, u8, true}, 1);
  const Values expected = values_of(written.run(reference(), picture));
  CHECK(std::ranges::max(expected) == 255);
  CHECK(values_of(typed.run(reference(), picture)) == expected);
  CHECK(values_of(Pipeline::from_recipe(to_string(typed)).run(reference(), picture)) == expected);
}

TEST_CASE("a second image in memory cannot be read back from a recipe") {
  const Image row = row_of(u8, {1, 2});
  const std::string text = to_string(Pipeline().add(row));
  CHECK(message_of([&] { Pipeline::from_recipe(text); }) == Has{"line"});
}

TEST_CASE("small images give what can be worked out by hand") {
  const Image row = row_of(u8, {10, 10, 20, 200, 210, 200});
  CHECK(values_of(resize(device(), row, "3x1", {.interpolation = Interpolation::nearest})) ==
        Values{10, 200, 200});
  CHECK(values_of(affine(device(), row, Kernel({3, 2}, {1, 0, 0.5, 0, 1, 0}))) ==
        Values{10, 15, 110, 205, 205, 100});
  CHECK(values_of(threshold(device(), row, "otsu")) == Values{0, 0, 0, 255, 255, 255});
  CHECK(values_of(majority(device(), row, Window(3, 1))) == Values{10, 10, 10, 20, 200, 200});
  CHECK(values_of(deviation(device(), row, Window(2, 1))) == Values{0, 0, 5, 90, 5, 5});
}

}  // namespace clfilter::test
