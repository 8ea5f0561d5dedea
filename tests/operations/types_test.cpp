// The sample types that pictures do not have.

#include "support/altered_backend.hpp"
#include "support/properties.hpp"
#include "values/samples.hpp"

namespace clfilter::test {

TEST_CASE("every type rounds to even, saturates, and makes 0 of NaN") {
  const Image in = row_of(f64, {-1e12, -2.5, -0.5, 0.5, 0.75, 1.5, 1e12, NAN, -32768, 100});
  const auto as = [&](SampleType type) { return result(Pipeline(), in, {.type = type}); };
  CHECK(as(i8) == Values{-128, -2, 0, 0, 1, 2, 127, 0, -128, 100});
  CHECK(as(i16) == Values{-32768, -2, 0, 0, 1, 2, 32767, 0, -32768, 100});
  CHECK(as(u32) == Values{0, 0, 0, 0, 1, 2, 4294967295, 0, 0, 100});
  CHECK(as(i32) == Values{-2147483648, -2, 0, 0, 1, 2, 2147483647, 0, -32768, 100});
  CHECK(as(boolean) == Values{0, 0, 0, 0, 1, 1, 1, 0, 0, 1});
}

TEST_CASE("only u8 and u16 are scaled to one another") {
  CHECK(result(Pipeline(), row_of(i16, {-5, 200, 300}), {.type = u8}) == Values{0, 200, 255});
  CHECK(result(Pipeline(), row_of(u8, {200}), {.type = i16}) == Values{200});
  CHECK(result(Pipeline().correlate(Kernel::ones({3, 1})), row_of(boolean, {1, 1, 0, 1}), {.type = u8}) ==
        Values{3, 2, 2, 2});
}

TEST_CASE("every half comes back from a float as it was, and floats round to the nearest") {
  Image all({256, 256, 1, f16});
  for (std::size_t k = 0; k < 65536; ++k) all.row<std::uint16_t>(0)[k] = static_cast<std::uint16_t>(k);
  CHECK(same(run(Pipeline(), run(Pipeline(), all, {.type = f32}), {.type = f16}), all));
  const Image floats = row_of(f32, {2049, 2051, 65519, 65520, 0x1p-25, 0x1.8p-24, -0.1});
  CHECK(result(Pipeline(), floats, {.type = f16}) ==
        Values{2048, 2052, 65504, INFINITY, 0, 0x1p-23, -0.0999755859375});
}

TEST_CASE("each type is summed and ranked on a device") {
  // The paths take turns. In the second round, with more effort, each type gets the other one.
  for_seeds_on_both_paths(6, [count = 0](Random& random, const Context& context) mutable {
    const SampleType type = std::array{i8, i16, u32, i32, f16, boolean}.at((count + count / 6) % 6);
    ++count;
    const Image in = random_image(random.shape(type, 1), 1);
    const Kernel mask = Kernel::ones({3, 2});
    const Border border = Border::constant(detail::is_integer(type) ? detail::lowest_of(type) : -7);
    const Pipeline mean = Pipeline().correlate(mask, {.border = border, .normalize = true});
    check_close(run_guarded(random, context, mean, in, type), Exact(in).weighted(mask.normalized(), border),
                type == i16 ? 0.3 : 1e-2);
    const Kernel wide = Kernel::ones({35, 2});
    CHECK(values_of(run_guarded(random, context, Pipeline().median(mask.size(), {border}), in, type)) ==
          Exact(in).sorted_at(mask, border, 50));
    CHECK(values_of(run_guarded(random, context, Pipeline().dilate({70, 7}, {border}), in, type)) ==
          Exact(in).sorted_at(Kernel::ones({70, 7}), border, 100));
    CHECK(values_of(run_guarded(random, context, Pipeline().erode(wide.size(), {Border::keep}), in, type)) ==
          Exact(in).sorted_at(wide, Border::keep, 0));
  });
}

TEST_CASE("a device without f64 ranks 32-bit integers exactly, and refuses to sum them") {
  Alterations alterations{.change_info = [](DeviceInfo& info) { info.fp64 = false; }};
  const Context context = altered_context(alterations);
  // As floats, these bits are subnormal numbers and NaNs.
  const Image in = row_of(i32, {1, 2139095041, 2139095042, -1, -8388607, 16777217});
  CHECK(values_of(Pipeline().median({3, 1}, {Border::constant(2139095043)}).run(context, in)) ==
        Values{2139095041, 2139095041, 2139095041, -1, -1, 16777217});
  CHECK(values_of(Pipeline().dilate({3, 1}, {Border::keep}).run(context, in)) ==
        Values{1, 2139095042, 2139095042, 2139095042, 16777217, 16777217});
  CHECK(message_of<Unsupported>([&] { return Pipeline().correlate(Kernel::box(3)).run(context, in); }) ==
        Has{"32-bit integers"});
}

}  // namespace clfilter::test
