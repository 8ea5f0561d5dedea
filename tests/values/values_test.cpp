#include "support/support.hpp"
#include "values/wide_integer.hpp"

namespace clfilter::test {

TEST_CASE("structured bindings name the members of flat images") {
  const auto [width, height] = Window(3, 4, 5);
  const auto [x, y] = Anchor{1, 2};
  Rect area{1, 2, 3, 4};
  auto& [left, top, columns, rows] = area;
  rows = 9;
  const auto [across, down, channels, type, alpha] = Shape{7, 8, 3, f32};
  CHECK(std::tuple(width, height, x, y, area.height, channels, type) == std::tuple(3, 4, 1, 2, 9, 3, f32));
}

TEST_CASE("a view refuses memory that cannot hold its shape") {
  std::vector<float> memory(64);
  const Shape shape{4, 4, 1, f32};
  CHECK(message_of([&] { return View(nullptr, shape); }) == Has{"null"});
  CHECK(message_of([&] { return View(memory.data(), shape, 12); }) == Has{"less than a row"});
  CHECK(message_of([&] { return View(memory.data(), shape, 18); }) == Has{"multiples of 4"});
  CHECK(message_of([&] { return View(memory.data(), shape).crop({2, 2, 3, 1}); }) == Has{"2,2,3,1"});
  CHECK(message_of([] { return Image({4, 4, 0}); }) == Has{"1 to 2^20 channels"});
  CHECK(message_of([] { return Image({4, 4, 1, u8, true}); }) == Has{"at least 2 channels"});
  CHECK(message_of([] { return Image({.width = 4096, .height = 4096, .depth = 4096}); }) ==
        Has{"4096 slices"});
  CHECK(message_of([] { return Image({0, 4}); }) == Has{"0 x 4"});
  CHECK(message_of([] { return Image({SIZE_MAX / 2, 4}); }) == Has{"2^35"});
}

TEST_CASE("borders go by their names, and the two that libraries disagree on are refused") {
  CHECK(Border::parse("Replicate").mode() == Border::clamp);
  CHECK(Border::parse("constant:-2.5").value() == -2.5);
  for (const char* name : {"reflect", "mirror"}) {
    CHECK(message_of([&] { return Border::parse(name); }) == Has{"symmetric (ba|abcd|dc) or reflect101"});
  }
  CHECK(message_of([] { return Border::parse("constant:x"); }) == Has{"unknown border"});
  CHECK(message_of([] { return Border::parse("constant:+-5"); }) == Has{"unknown border"});
}

TEST_CASE("kernels") {
  CHECK(Kernel::gaussian(2).size() == Window(13));
  CHECK(Kernel::gaussian(2).sum() == doctest::Approx(1));
  CHECK(Kernel::gaussian(1e-30, 2).sum() == doctest::Approx(1));
  CHECK(Kernel::gaussian(2).separable());
  CHECK(Kernel::sobel_x().separable());
  CHECK_FALSE(Kernel::laplacian().separable());
  CHECK(Kernel::sobel_x().normalized() == Kernel::sobel_x());
  CHECK(Kernel{{1, 2, 3, 4}}.flipped() == Kernel{{4, 3, 2, 1}}.with_anchor({1, 0}));
  CHECK(message_of([] { return Kernel::box(3).with_anchor({3, 0}); }) == Has{"X is 0 to 2"});
  CHECK(message_of([] { return Kernel::box({65536, 2}); }) == Has{"65535"});
  CHECK(message_of([] { return Kernel{{1, INFINITY}}; }) == Has{"finite"});
}

TEST_CASE("wide integers carry from one half to the other") {
  using detail::WideInteger;
  const WideInteger most = UINT64_MAX;
  CHECK(most + 1 == WideInteger(0, 1));
  CHECK(WideInteger(0, 1) - 1 == most);
  CHECK(most * most == WideInteger(1, UINT64_MAX - 1));
  CHECK(WideInteger(3, 5) * WideInteger(7, 11) == WideInteger(21, 68));
  CHECK(std::tuple(WideInteger(5).bit_width(), WideInteger(0, 1).bit_width()) == std::tuple(3, 65));
  CHECK(WideInteger(5).leading_word() == 0xA000'0000'0000'0000);
  CHECK(WideInteger(0x8000'0000'0000'0000, 2).leading_word() == 0xA000'0000'0000'0000);
}

TEST_CASE("weights printed to six decimals still count as separable") {
  Values printed = Kernel::gaussian(1.4, 7).weights();
  for (double& weight : printed) weight = std::round(weight * 1e6) / 1e6;
  CHECK(Kernel(7, printed).separable());
}

}  // namespace clfilter::test
