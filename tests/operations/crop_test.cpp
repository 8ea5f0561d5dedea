#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("a crop is a part of the result so far, whatever comes before and after it") {
  const Image in = random_image({90, 70, 1, f32}, 1);
  const Rect area{31, 40, 50, 21};
  const Context tight({.device = "reference", .max_memory = 40000});
  const std::vector<Pipeline> steps{Pipeline(),
                                    Pipeline().median(3, {Border::wrap}),
                                    Pipeline().rescale(),
                                    Pipeline().srad(2),
                                    Pipeline().correlate(Kernel::box(3)),
                                    Pipeline().correlate(random_kernel(5), {.method = SumMethod::fft})};
  for (const Pipeline& step : steps) {
    const Image whole = step.run(reference(), in);
    const Pipeline cropped = Pipeline(step).crop(area);
    CHECK(same(run(cropped, in), whole.view().crop(area)));
    CHECK(same(cropped.run(tight, in), whole.view().crop(area)));
    CHECK(same(reference().download(cropped.run(reference(), reference().upload(in))),
               whole.view().crop(area)));
  }
  for (const Border border : {Border::clamp, Border::wrap}) {
    const Image expected = Pipeline().erode(5, {border}).run(reference(), in.view().crop(area));
    CHECK(same(Pipeline().crop(area).erode(5, {border}).run(tight, in), expected));
    CHECK(same(run(Pipeline().crop(area).erode(5, {border}), in), expected));
  }
}

TEST_CASE("a crop takes the georeference along, and must lie inside the image") {
  Image map = random_image({9, 9}, 1);
  map.metadata().georeference.emplace().set_transform({100, 10, 0, 500, 0, -10});
  const Image part = crop(device(), map, {2, 3, 4, 4});
  CHECK(part.metadata().georeference.value_or(Georeference{}).transform() ==
        Georeference::Transform{120, 10, 0, 470, 0, -10});
  CHECK(message_of([&] { return crop(device(), map, {6, 0, 4, 4}); }) == Has{"inside the 9 x 9 image"});

  const Pipeline two = Pipeline().crop({0, 0, 4, 4}).keep_as("first").take("in").crop({2, 3, 4, 4});
  const Pipeline difference = Pipeline(two).calc("x - @first");
  CHECK(message_of([&] { return difference.run(reference(), map); }) == Has{"different parts of the input"});
  CHECK(same(difference.run(reference(), map, {.any_grid = true}), difference.run(reference(), map.view())));
  CHECK(same(Pipeline(two).take("first").abs().run(reference(), map), map.view().crop({0, 0, 4, 4})));
}

}  // namespace clfilter::test
