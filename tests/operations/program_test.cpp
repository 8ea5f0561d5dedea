#include "support/altered_backend.hpp"
#include "support/properties.hpp"

namespace clfilter::test {
namespace {

bool has_compiler() {
  if (device().device().kind == DeviceKind::reference)
    MESSAGE("SKIPPED: users' filters, for want of a device");
  return device().device().kind != DeviceKind::reference;
}

/// A filter that is one expression.
UserFilter giving(const std::string& expression, const std::string& before = "#pragma clfilter window 3") {
  return UserFilter(before + "\nreal filter(const Window* w) { return " + expression + "; }", "mine.cl");
}

/// `which` counts the quotient of 3, the root, the logarithm and the exponential.
long double most_ulps(int which, const Values& arguments, const Values& got, SampleType type) {
  long double worst = 0;
  for (std::size_t k = 0; k < got.size(); ++k) {
    const long double x = arguments[k];
    const long double exact = std::array{3 / x, std::sqrt(x), std::log(x), std::exp(x)}.at(which);
    if (exact != 0)
      worst = std::max(
          worst, std::abs(got[k] - exact) / std::ldexp(1.0L, std::ilogb(exact) - (type == f32 ? 23 : 52)));
  }
  return worst;
}

Values on_device(const UserFilter& filter, ConstView in, const ProgramOptions& options = {}) {
  return values_of(Pipeline().program(filter, options).run(device(), in));
}

}  // namespace

TEST_CASE("a user's filter sees every tap under every border, from a tile or from a padded copy") {
  if (!has_compiler()) return;
  const UserFilter hash(R"(#pragma clfilter window 3
    real filter(const Window* w) {
      real sum = 0;
      for (int z = -radius_z(w); z <= radius_z(w); z++)
        for (int y = -radius_y(w); y <= radius_y(w); y++)
          for (int x = -radius_x(w); x <= radius_x(w); x++)
            if (!isnan(at3(w, x, y, z))) sum = (int)(3 * sum + at3(w, x, y, z)) % 1009;
      return sum;
    })");
  for_seeds_on_both_paths(4, [&](Random& random, const Context& context) {
    const Image in =
        random_image(random.one_in(2) ? random.volume(u8) : random.shape(u8, random.between(1, 4)), 1);
    const Window window{random.one_in(3) ? 18 : random.between(1, 4), random.between(1, 4),
                        in.shape().is_volume() ? random.between(1, 3) : 1};
    const Border border = random.border(in.shape(), window);
    if (border.value() != std::floor(border.value())) return;
    const Exact expected = Exact(in).map_windows(
        window, {window.width / 2, window.height / 2, window.depth / 2}, border, [](const Values& seen) {
          double sum = 0;
          for (const double value : seen) sum = std::fmod(3 * sum + value, 1009);
          return sum;
        });
    check_close(
        Pipeline().program(hash, {.window = window, .border = border}).run(context, in, {.type = f32}),
        expected, 0);
  });
}

TEST_CASE("a filter knows its place and its other channels and inputs, in bands too") {
  if (!has_compiler()) return;
  const UserFilter place = giving(
      "position_x(w) + 1000 * position_y(w) - image_height(w) + at_input(w, 1, 0, 0) * (at_channel(w, 1, 0, "
      "channels(w) - 1 - channel(w)) - w->less)",
      "#pragma clfilter window 3\n#pragma clfilter inputs 2\n#pragma clfilter parameter less 0");
  for (const int channels : {2, 5}) {
    const Image in = random_image({150, 90, channels, u8}, 1);
    const Context tight({.device = device().device().id, .max_memory = 400000});
    const Pipeline pipeline = Pipeline().program(
        place, {.set = {{"less", 4}}, .with = {flat_image(in.shape(), 2)}, .border = Border::wrap});
    Report report;
    const Values got = values_of(pipeline.run(tight, in, {.type = f32, .report = &report}));
    Exact expected(in);
    const Exact seen(in);
    for (int k = 0; k < std::ssize(got); ++k) {
      const int x = k / channels % 150;
      const int y = k / channels / 150;
      expected.values[k] =
          x + 1000 * y - 90 + 2 * (seen.at(x + 1, y, channels - 1 - k % channels, Border::wrap) - 4);
    }
    CHECK(got == expected.values);
    CHECK(report.bands > 1);
  }
}

TEST_CASE("steps that take several passes keep the second input that they have converted") {
  if (!has_compiler()) return;
  const UserFilter adds =
      giving("at(w, 1, 0) + at_input(w, 1, 0, 1)", "#pragma clfilter window 3\n#pragma clfilter inputs 2");
  const Image in = random_image({200, 300, 1, u8}, 1);
  const Pipeline pipeline = Pipeline().program(adds, {.with = {random_image(in.shape(), 2)}, .steps = 40});
  const Context tight({.device = device().device().id, .max_memory = 1 << 17});
  CHECK(same(pipeline.run(tight, in, {.type = f32}), pipeline.run(device(), in, {.type = f32})));
}

TEST_CASE("a filter sees a long column as a column, in bands too") {
  if (!has_compiler()) return;
  // The first has a tile, and the second padded copies.
  for (const int radius : {2, 9}) {
    const UserFilter place = giving(
        "position_y(w) + 7 * position_x(w) - image_height(w) + image_width(w) + 10 * radius_x(w) - "
        "radius_y(w) + "
        "2 * at(w, 0, 2) - at(w, 1, -1) + isnan(at(w, 2, 0))",
        "#pragma clfilter window 3x" + std::to_string(2 * radius + 1));
    const Image in = random_image({1, 90000, 1, u8}, 1);
    const Pipeline pipeline = Pipeline().program(place, {.border = Border::constant(5)});
    const Exact seen(in);
    Values expected(in.shape().height);
    for (int y = 0; y < std::ssize(expected); ++y)
      expected[y] = y - 90000 + 1 + 10 - radius + 2 * seen.at(0, y + 2, 0, Border::constant(5)) - 5 + 1;
    CHECK(values_of(pipeline.run(device(), in, {.type = f32})) == expected);
    Report report;
    const Context tight({.device = device().device().id, .max_memory = 200000});
    CHECK(values_of(pipeline.run(tight, in, {.type = f32, .report = &report})) == expected);
    CHECK(report.bands > 1);
  }
}

TEST_CASE("a tap outside the window is NaN, however far") {
  if (!has_compiler()) return;
  const UserFilter counts = giving(
      "isnan(at(w, 1, 1)) + isnan(at(w, 2000000000, 0)) + isnan(at3(w, 0, 0, -1)) + isnan(at_channel(w, 0, "
      "0, 1)) + isnan(tap(w, 1, 0, 0, 0, 0)) + isnan(at(w, 0, 1))",
      "#pragma clfilter window cross:1");
  CHECK(on_device(counts, row_of(f32, {1, 2})) == Values{5, 5});
  CHECK(on_device(counts, row_of(f32, {1, 2}), {.window = Footprint::cross(20)}) == Values{5, 5});
}

TEST_CASE("a new value for a parameter builds nothing, and steps repeat the filter") {
  if (!has_compiler()) return;
  const UserFilter times =
      giving("w->factor * at(w, 0, 0)", "#pragma clfilter window 1\n#pragma clfilter parameter factor 2");
  const Image in = row_of(f32, {1, 2});
  CHECK(on_device(times, in) == Values{2, 4});
  const Statistics before = device().statistics();
  CHECK(on_device(times, in, {.set = {{"factor", 3}}, .steps = 3}) == Values{27, 54});
  CHECK(device().statistics().programs_built + device().statistics().programs_loaded ==
        before.programs_built + before.programs_loaded);
}

TEST_CASE("the library's own names are free for a filter to use") {
  if (!has_compiler()) return;
  const UserFilter clashing = giving("address(w->ROWS) + quotient + LANES + F32", R"(#pragma clfilter window 3
    #pragma clfilter parameter ROWS 4
    #define LANES 10
    enum { quotient = 100, F32 = 1000 };
    typedef real Plane;
    Plane address(Plane integer) { return 0.5 * integer; })");
  CHECK(on_device(clashing, row_of(f32, {0})) == Values{1112});
  CHECK(message_of<DeviceError>([] { on_device(giving("CHANNELS"), row_of(f32, {0})); }) == Has{"mine.cl"});
}

TEST_CASE("the portable functions are within their stated errors") {
  if (!has_compiler()) return;
  const UserFilter each = giving(
      "w->which == 0 ? divide(3, at(w, 0, 0)) : w->which == 1 ? square_root(at(w, 0, 0)) : w->which == 2 ? "
      "logarithm(at(w, 0, 0)) : exponential(at(w, 0, 0))",
      "#pragma clfilter window 1\n#pragma clfilter parameter which 0");
  for (const SampleType type : {f32, f64}) {
    if (type == f64 && !device().device().fp64) continue;
    for (int which = 0; which < 4; ++which) {
      Values arguments(20000);
      for (int k = 0; k < std::ssize(arguments); ++k)
        arguments[k] = which == 3   ? k * 0.00871 - 87
                       : k % 2 == 0 ? 0.5 + k * 1.1e-4
                                    : std::exp(k * 0.008 - 80);
      const Image in = row_of(type, arguments);
      arguments = values_of(in);
      const Values got = on_device(each, in, {.set = {{"which", which}}});
      const long double worst = most_ulps(which, arguments, got, type);
      CHECK_MESSAGE(worst <= (which == 2 ? 2.5 : 1.25), which, " in ", to_string(type));
    }
  }
}

TEST_CASE("a bad filter is refused with its name and line") {
  CHECK(message_of([] { giving("0", ""); }) == Has{"#pragma clfilter window 3"});
  CHECK(message_of([] { giving("0", "\n#pragma clfilter windw 3"); }) == Has{"mine.cl:2"});
  CHECK(message_of([] { giving("0", "#pragma clfilter window 3\n#pragma clfilter parameter a 1;int b"); }) ==
        Has{"not a finite number"});
  CHECK(message_of([] {
          Pipeline().program(giving("0"), {.set = {{"amount", 1}}});
        }) == Has{"no parameter 'amount'"});
  CHECK(message_of([] { Pipeline().program(giving("0"), {.with = {Operand::named("in")}}); }) ==
        Has{"--with"});
  CHECK(message_of<Unsupported>([] { Pipeline().program(giving("0")).run(reference(), row_of(u8, {1})); }) ==
        Has{"reference"});
  if (!has_compiler()) return;
  const auto error_of = [](const UserFilter& filter) {
    return message_of<DeviceError>([&] { on_device(filter, row_of(f32, {1})); });
  };
  const std::string error = error_of(giving("unknown"));
  CHECK_MESSAGE((error == Has{"mine.cl:2:"} || error == Has{"mine.cl(2)"}), error);
  CHECK(error_of(UserFilter(
            "#pragma clfilter window 3\nreal filter(const Window* w) { if (at(w, 0, 0) > 5) return 1; }")) ==
        Has{"return"});
  CHECK(on_device(UserFilter(giving("7").source(), "a\"\n#error b\\"), row_of(f32, {1})) == Values{7});
}

TEST_CASE("what devices may differ on is named") {
  const std::vector<std::string> found = giving("1 / native_exp(tan(sqrt(2.0))) /* mad(1) */").hazards();
  REQUIRE(found.size() == 3);
  CHECK(found[0] == Has{"mine.cl:2: '/'"});
  CHECK(giving("divide(1, 3)").hazards().empty());
}

}  // namespace clfilter::test
