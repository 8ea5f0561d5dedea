#include <numeric>

#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("an array with any order of axes and any strides is filtered as its image") {
  const Shape shape{.width = 9, .height = 7, .channels = 3, .type = u16, .depth = 4};
  const Image image = random_image(shape, 1);
  const Pipeline steps = Pipeline().median(3).calc("x[0], x[2]");
  const Image expected = steps.run(reference(), image);
  std::string names = "CXYZ";
  do {
    // It has a gap after each sample, and runs backwards along its first axis.
    ArrayLayout layout = ArrayLayout::contiguous(shape, names);
    std::vector<std::uint16_t> memory(shape.bytes());
    for (ArrayLayout::Axis& axis : layout.axes) axis.stride *= 2;
    const std::size_t first = (layout.axes[0].size - 1) * layout.axes[0].stride / sizeof(std::uint16_t);
    layout.axes[0].stride *= -1;
    const Array in{&memory[first], layout};
    CHECK(!view_of(in));
    write_as_image(in, [&](View view) { Pipeline().run_into(reference(), image, view); });

    const ArrayLayout result = layout.for_result(expected.shape());
    std::vector<std::uint16_t> out(expected.shape().bytes() / sizeof(std::uint16_t));
    steps.run_array(device(), in, {out.data(), result});
    read_as_image({out.data(), result}, [&](ConstView view) { CHECK(same(view, expected)); });
    CHECK(view_of({out.data(), result}).has_value() == (names.ends_with("XC")));
  } while (std::ranges::next_permutation(names).found);
}

TEST_CASE("axes of one name are one axis, and channels may count as frames") {
  std::vector<std::uint8_t> samples(120);
  std::iota(samples.begin(), samples.end(), 0);
  const std::array<std::size_t, 4> sizes{2, 3, 4, 5};
  CHECK(ArrayLayout::contiguous(u8, sizes, "YYXX").shape() == Shape{20, 6});
  CHECK(view_of({samples.data(), ArrayLayout::contiguous(u8, sizes, "YYXX")}));
  read_as_image({samples.data(), ArrayLayout::contiguous(u8, sizes, "XYXX")}, [](ConstView view) {
    CHECK(view.row<std::uint8_t>(1)[19] == 39);
    CHECK(view.row<std::uint8_t>(1)[20] == 80);
  });

  ArrayLayout batch = ArrayLayout::contiguous(u8, sizes, "TCYX");
  CHECK(!batch.image_strides());
  batch.channels_as_frames = true;
  CHECK(batch.image_strides());
  CHECK(batch.shape().frames == 6);
  CHECK(message_of([&] { return ArrayLayout::contiguous(u8, sizes, "TQYX"); }) == Has{"X, Y, Z, C or T"});
}

}  // namespace clfilter::test
