#include "support/properties.hpp"

#include <cstring>
#include <numeric>

#include "support/altered_backend.hpp"
#include "values/samples.hpp"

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
        bytes_(2 * start_ + stride_ * (shape.height + 1) * shape.slices(), canary),
        view(laid_out(random, shape)) {}

  /// It wipes the pixels.
  bool canaries_are_whole() {
    for (std::size_t y = 0; y < detail::all_rows(view.shape()); ++y)
      std::fill_n(detail::any_row(view, y), view.shape().row_bytes(), canary);
    return std::ranges::count(bytes_, canary) == std::ssize(bytes_);
  }

 private:
  /// Now and then upside down, with a gap after each slice, or with the frames within the slices.
  View laid_out(Random& random, const Shape& shape) {
    const auto row = static_cast<std::ptrdiff_t>(stride_);
    const bool is_upside_down = random.one_in(8);
    const auto slice =
        row * static_cast<std::ptrdiff_t>(shape.height + (shape.slices() > 1 && random.one_in(2) ? 1 : 0));
    const bool frames_first = shape.frames == 1 || !random.one_in(3);
    return {&bytes_[start_ + (is_upside_down ? stride_ * (shape.height - 1) : 0)], shape,
            Strides{is_upside_down ? -row : row,
                    slice * static_cast<std::ptrdiff_t>(frames_first ? 1 : shape.frames),
                    slice * static_cast<std::ptrdiff_t>(frames_first ? shape.depth : 1)}};
  }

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

Shape Random::volume(SampleType type) {
  const auto side = [&](int most) { return static_cast<std::size_t>(between(1, one_in(4) ? 3 : most)); };
  const std::size_t width = one_in(6) ? between(65, 140) : side(24);
  const int channels = one_in(2) ? 1 : between(2, 6);
  return {width, side(width > 24 ? 5 : 20), channels, type, false, side(12), one_in(3) ? 2U : 1U, true};
}

Shape Random::common_shape() {
  const int which = between(0, 2);
  return which == 0 ? shape(u8, 3) : which == 1 ? shape(f32, 1) : shape(u16, 1);
}

Border Random::border(const Shape& shape, Window window, int times) {
  const auto mode = static_cast<Border::Mode>(between(0, 6));
  const bool has_room = static_cast<int>(shape.width) > times * (window.width - 1) &&
                        static_cast<int>(shape.height) > times * (window.height - 1) &&
                        static_cast<int>(shape.depth) > times * (window.depth - 1);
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
  Values weights = draw(window.width * window.height * window.depth);
  const Values row = draw(window.width);
  const Values column = draw(window.height);
  const Values along_z = window.depth > 1 ? draw(window.depth) : Values{1};
  for (std::size_t k = 0; form == 2 && k < weights.size(); ++k)
    weights[k] = row[k % window.width] * column[k / window.width % window.height] *
                 along_z[k / window.width / window.height];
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
  detail::copy_pixels(in, source.view);
  pipeline.run_into(context, source.view, target.view, {.schedule = schedule});
  Image got(target.view);
  CHECK_MESSAGE(same(got, pipeline.run(reference(), in, {.type = out})), to_string(in.shape()), " ",
                schedule);
  CHECK(same(source.view, in));
  CHECK(source.canaries_are_whole());
  CHECK(target.canaries_are_whole());
  return got;
}

double Exact::at(std::int64_t x, std::int64_t y, int channel, const Border& border, std::int64_t z,
                 std::size_t frame) const {
  z = fold_back(z, static_cast<std::int64_t>(shape.depth), border.mode());
  x = fold_back(x, static_cast<std::int64_t>(shape.width), border.mode());
  y = fold_back(y, static_cast<std::int64_t>(shape.height), border.mode());
  if (x < 0 || y < 0 || z < 0) return border.value();
  return values[(((frame * shape.depth + z) * shape.height + y) * shape.width + x) * shape.channels +
                channel];
}

Exact Exact::map_windows(Window window, Anchor anchor, const Border& border,
                         const std::function<double(Values&)>& reduce) const {
  Exact out = *this;
  out.values.clear();
  const auto width = static_cast<std::int64_t>(shape.width);
  const auto height = static_cast<std::int64_t>(shape.height);
  const auto depth = static_cast<std::int64_t>(shape.depth);
  Values seen(detail::area_of(window));
  for (std::int64_t k = 0; k < std::ssize(values); ++k) {
    const std::int64_t left = k / shape.channels % width - anchor.x;
    const std::int64_t row = k / shape.channels / width;
    const std::int64_t top = row % height - anchor.y;
    const std::int64_t front = row / height % depth - anchor.z.value_or(window.depth / 2);
    const bool whole = std::min({left, top, front}) >= 0 && left + window.width <= width &&
                       top + window.height <= height && front + window.depth <= depth;
    for (int t = 0; t < std::ssize(seen); ++t)
      seen[t] = at(left + t % window.width, top + t / window.width % window.height,
                   static_cast<int>(k % shape.channels), border, front + t / window.width / window.height,
                   row / height / depth);
    if (whole || border.mode() != Border::valid)
      out.values.push_back(whole || border.mode() != Border::keep ? reduce(seen) : values[k]);
  }
  if (border.mode() == Border::valid) {
    out.shape.width -= window.width - 1;
    out.shape.height -= window.height - 1;
    out.shape.depth -= window.depth - 1;
  }
  return out;
}

Exact Exact::weighted(const Kernel& kernel, const Border& border) const {
  return map_windows(kernel.size(), kernel.anchor(), border, [&](const Values& seen) {
    return kernel.scale() * std::inner_product(seen.begin(), seen.end(), kernel.weights().begin(), 0.0) +
           kernel.offset();
  });
}

Values Exact::sorted_at(const Kernel& mask, const Border& border, double percent) const {
  const auto pick = [&](Values& seen) {
    std::size_t count = 0;
    for (std::size_t k = 0; k < seen.size(); ++k) {
      if (mask.weights()[k] != 0) seen[count++] = seen[k];
    }
    const auto rank =
        std::min(count - 1, static_cast<std::size_t>(static_cast<double>(count) * percent / 100));
    std::nth_element(seen.data(), &seen[rank], seen.data() + count);
    return seen[rank];
  };
  return map_windows(mask.size(), mask.anchor(), border, pick).values;
}

void check_close(const Image& got, const Exact& exact, double tolerance, double gain) {
  REQUIRE(detail::has_same_size(got.shape(), exact.shape));
  const Values values = values_of(got);
  const SampleType type = got.shape().type;
  const bool whole = detail::is_integer(type);
  const double last_place = type == bf16 ? 0x1p-8 : type == f16 ? 0x1p-11 : type == f32 ? 0x1p-24 : 0;
  double worst = 0;
  for (std::size_t k = 0; k < values.size(); ++k) {
    const double wanted =
        whole ? std::clamp(gain * exact.values[k], detail::lowest_of(type), detail::full_scale(type))
              : exact.values[k];
    const double error = std::abs(values[k] - wanted) - (whole ? 0.5 : std::abs(wanted) * last_place);
    if (std::isnan(error) || error > worst) worst = error;
  }
  CHECK(worst <= tolerance * gain);
}

}  // namespace clfilter::test
