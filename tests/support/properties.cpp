#include "support/properties.hpp"

#include <cstring>
#include <numeric>

#include "support/altered_backend.hpp"

namespace clfilter::test {
namespace {

/// One reflection or wrap at a time, as the manual's pictures show it. -1 stands for the constant.
std::int64_t fold_back(std::int64_t i, std::int64_t n, Border::Mode mode) {
  while (i < 0 || i >= n) {
    if (mode == Border::zero) return -1;
    if (mode == Border::wrap) {
      i += i < 0 ? n : -n;
    } else if (mode == Border::symmetric) {
      i = i < 0 ? -1 - i : 2 * n - 1 - i;
    } else if (mode == Border::reflect101 && n > 1) {
      i = i < 0 ? -i : 2 * n - 2 - i;
    } else {
      i = i < 0 ? 0 : n - 1;
    }
  }
  return i;
}

/// A view among bytes that nothing may change.
class Guarded {
 public:
  Guarded(Random& random, const Shape& shape)
      : stride_(shape.row_bytes() + (random.one_in(2) ? 0 : random.between(1, 40) * size_of(shape.type))),
        start_(256 + random.between(0, 7) * size_of(shape.type)),
        bytes_(2 * start_ + stride_ * shape.height, canary),
        view(random.one_in(8) ? View(&bytes_[start_ + stride_ * (shape.height - 1)], shape,
                                     -static_cast<std::ptrdiff_t>(stride_))
                              : View(&bytes_[start_], shape, static_cast<std::ptrdiff_t>(stride_))) {}

  /// It wipes the pixels.
  bool canaries_are_whole() {
    for (std::size_t y = 0; y < view.shape().height; ++y)
      std::fill_n(view.row(y), view.shape().row_bytes(), canary);
    return std::ranges::count(bytes_, canary) == std::ssize(bytes_);
  }

 private:
  static constexpr std::byte canary{0xFF};  // As a float it is a NaN, which spreads if it is read.
  std::size_t stride_;
  std::size_t start_;
  std::vector<std::byte> bytes_;

 public:
  View view;
};

}  // namespace

Shape Random::shape(SampleType type, int channels) {
  const auto side = [&](int most) { return static_cast<std::size_t>(between(1, one_in(3) ? 4 : most)); };
  const std::size_t width = one_in(8) ? between(500, 1300) : side(90);
  return {width, side(width > 90 ? 12 : 80), channels, type};
}

Shape Random::common_shape() {
  const int which = between(0, 2);
  return which == 0 ? shape(u8, 3) : which == 1 ? shape(f32, 1) : shape(u16, 1);
}

Border Random::border(const Shape& shape, Window window, int times) {
  const auto mode = static_cast<Border::Mode>(between(0, 6));
  const bool has_room = static_cast<int>(shape.width) > times * (window.width - 1) &&
                        static_cast<int>(shape.height) > times * (window.height - 1);
  if (mode == Border::zero || (mode == Border::valid && !has_room)) return Border::constant(between(0, 255));
  return mode;
}

Kernel Random::kernel(Window window) {
  const int form = between(0, 2);
  const auto draw = [&](int count) {
    Values values(count);
    for (double& value : values) value = form == 1 && one_in(2) ? 0 : between(-300, 1000) / 997.0;
    return values;
  };
  Values weights = draw(window.width * window.height);
  const Values row = draw(window.width);
  const Values column = draw(window.height);
  for (std::size_t k = 0; form == 2 && k < weights.size(); ++k)
    weights[k] = row[k % window.width] * column[k / window.width];
  return Kernel(window, weights).with_anchor(anchor(window));
}

void for_seeds(int on_device, const std::function<void(Random&, const Context&)>& job) {
  const char* effort = std::getenv("CLFILTER_TEST_EFFORT");
  on_device *= effort != nullptr ? std::stoi(effort) : 1;
  const char* seeds = std::getenv("CLFILTER_TEST_SEEDS");
  for (int seed = 0; seed < std::max(seeds != nullptr ? std::stoi(seeds) : 60, on_device); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    try {
      job(random, seed < on_device ? device() : reference());
    } catch (const Unsupported& error) {
      if (device().device().fp64) throw;
      MESSAGE("SKIPPED: ", std::string(error.what()));
    }
  }
}

void for_seeds_on_both_paths(int seeds, const std::function<void(Random&, const Context&)>& job) {
  Alterations alterations{.like_a_gpu = true};
  const Context scalar = altered_context(alterations);
  const char* effort = std::getenv("CLFILTER_TEST_EFFORT");
  for (int seed = 0; seed < seeds * (effort != nullptr ? std::stoi(effort) : 1); ++seed) {
    CAPTURE(seed);
    Random random(seed);
    job(random, seed % 2 == 0 ? device() : scalar);
  }
}

Image run_guarded(Random& random, const Context& context, const Pipeline& pipeline, const Image& in,
                  SampleType out, const std::string& schedule) {
  Guarded source(random, in.shape());
  Guarded target(random, pipeline.output_shape(in.shape(), out));
  for (std::size_t y = 0; y < in.shape().height; ++y)
    std::memcpy(source.view.row(y), in.row(y), in.shape().row_bytes());
  pipeline.run_into(context, source.view, target.view, {.schedule = schedule});
  Image got(target.view);
  CHECK_MESSAGE(same(got, pipeline.run(reference(), in, {.type = out})), to_string(in.shape()), " ",
                schedule);
  CHECK(same(source.view, in));
  CHECK(source.canaries_are_whole());
  CHECK(target.canaries_are_whole());
  return got;
}

double Exact::at(std::int64_t x, std::int64_t y, int channel, const Border& border) const {
  x = fold_back(x, static_cast<std::int64_t>(shape.width), border.mode());
  y = fold_back(y, static_cast<std::int64_t>(shape.height), border.mode());
  return x < 0 || y < 0 ? border.value() : values[(y * shape.width + x) * shape.channels + channel];
}

Exact Exact::map_windows(Window window, Anchor anchor, const Border& border,
                         const std::function<double(Values&)>& reduce) const {
  Exact out = *this;
  out.values.clear();
  const auto width = static_cast<std::int64_t>(shape.width);
  const auto height = static_cast<std::int64_t>(shape.height);
  Values seen(static_cast<std::size_t>(window.width) * window.height);
  for (std::int64_t k = 0; k < std::ssize(values); ++k) {
    const std::int64_t left = k / shape.channels % width - anchor.x;
    const std::int64_t top = k / shape.channels / width - anchor.y;
    const bool whole = left >= 0 && top >= 0 && left + window.width <= width && top + window.height <= height;
    for (int t = 0; t < std::ssize(seen); ++t)
      seen[t] =
          at(left + t % window.width, top + t / window.width, static_cast<int>(k % shape.channels), border);
    if (whole || border.mode() != Border::valid)
      out.values.push_back(whole || border.mode() != Border::keep ? reduce(seen) : values[k]);
  }
  if (border.mode() == Border::valid) {
    out.shape.width -= window.width - 1;
    out.shape.height -= window.height - 1;
  }
  return out;
}

Exact Exact::weighted(const Kernel& kernel, const Border& border) const {
  return map_windows(kernel.size(), kernel.anchor(), border, [&](const Values& seen) {
    return kernel.scale() * std::inner_product(seen.begin(), seen.end(), kernel.weights().begin(), 0.0) +
           kernel.offset();
  });
}

void check_close(const Image& got, const Exact& exact, double tolerance, double gain) {
  REQUIRE(got.shape().width == exact.shape.width);
  REQUIRE(got.shape().height == exact.shape.height);
  const Values values = values_of(got);
  const SampleType type = got.shape().type;
  const bool whole = type == u8 || type == u16;
  double worst = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double wanted =
        whole ? std::clamp(gain * exact.values[k], 0.0, type == u8 ? 255.0 : 65535.0) : exact.values[k];
    const double error = std::abs(values[k] - wanted) - (whole         ? 0.5
                                                         : type == f32 ? std::abs(wanted) * 0x1p-24
                                                                       : 0);
    if (std::isnan(error) || error > worst) worst = error;
  }
  CHECK(worst <= tolerance * gain);
}

}  // namespace clfilter::test
