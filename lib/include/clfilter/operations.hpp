// Each operation as one call: a Pipeline of one step, which pipeline.hpp describes.
// An Image or a view gives an Image, and a DeviceImage gives a DeviceImage.
#pragma once

#include <clfilter/pipeline.hpp>

#include <concepts>

namespace clfilter {

template <class T>
concept AnyImage = std::convertible_to<const T&, ConstView> || std::same_as<T, DeviceImage>;

auto correlate(const Context& context, const AnyImage auto& in, const Kernel& kernel,
               const CorrelateOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().correlate(kernel, options).run(context, in, run);
}

auto convolve(const Context& context, const AnyImage auto& in, const Kernel& kernel,
              const CorrelateOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().convolve(kernel, options).run(context, in, run);
}

auto stencil(const Context& context, const AnyImage auto& in, const Kernel& kernel,
             const StencilOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().stencil(kernel, options).run(context, in, run);
}

auto srad(const Context& context, const AnyImage auto& in, std::int64_t iterations,
          const SradOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().srad(iterations, options).run(context, in, run);
}

auto median(const Context& context, const AnyImage auto& in, Window window, const RankOptions& options = {},
            const RunOptions& run = {}) {
  return Pipeline().median(window, options).run(context, in, run);
}

auto erode(const Context& context, const AnyImage auto& in, Window window, const RankOptions& options = {},
           const RunOptions& run = {}) {
  return Pipeline().erode(window, options).run(context, in, run);
}

auto dilate(const Context& context, const AnyImage auto& in, Window window, const RankOptions& options = {},
            const RunOptions& run = {}) {
  return Pipeline().dilate(window, options).run(context, in, run);
}

// Templates, so that a size in braces still means a Window.
auto median(const Context& context, const AnyImage auto& in, const std::same_as<Footprint> auto& footprint,
            const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().median_under(footprint, options).run(context, in, run);
}

auto erode(const Context& context, const AnyImage auto& in, const std::same_as<Footprint> auto& footprint,
           const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().erode_under(footprint, options).run(context, in, run);
}

auto dilate(const Context& context, const AnyImage auto& in, const std::same_as<Footprint> auto& footprint,
            const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().dilate_under(footprint, options).run(context, in, run);
}

auto percentile(const Context& context, const AnyImage auto& in, const Footprint& footprint, double percent,
                const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().percentile(footprint, percent, options).run(context, in, run);
}

auto open(const Context& context, const AnyImage auto& in, const Footprint& footprint,
          const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().open(footprint, options).run(context, in, run);
}

auto close(const Context& context, const AnyImage auto& in, const Footprint& footprint,
           const RankOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().close(footprint, options).run(context, in, run);
}

auto add(const Context& context, const AnyImage auto& first, Operand second, const AddOptions& options = {},
         const RunOptions& run = {}) {
  return Pipeline().add(std::move(second), options).run(context, first, run);
}

auto matmul(const Context& context, const AnyImage auto& left, Operand right, const RunOptions& run = {}) {
  return Pipeline().matmul(std::move(right)).run(context, left, run);
}

auto abs(const Context& context, const AnyImage auto& in, const RunOptions& run = {}) {
  return Pipeline().abs().run(context, in, run);
}

/// By an image or a number, as is the next.
template <class Factor>
auto multiply(const Context& context, const AnyImage auto& in, Factor&& factor, const RunOptions& run = {}) {
  return Pipeline().multiply(std::forward<Factor>(factor)).run(context, in, run);
}

template <class Divisor>
auto divide(const Context& context, const AnyImage auto& in, Divisor&& divisor, const RunOptions& run = {}) {
  return Pipeline().divide(std::forward<Divisor>(divisor)).run(context, in, run);
}

auto sqrt(const Context& context, const AnyImage auto& in, const RunOptions& run = {}) {
  return Pipeline().sqrt().run(context, in, run);
}

auto threshold(const Context& context, const AnyImage auto& in, double level, const RunOptions& run = {}) {
  return Pipeline().threshold(level).run(context, in, run);
}

auto rescale(const Context& context, const AnyImage auto& in, double low, double high,
             const RunOptions& run = {}) {
  return Pipeline().rescale(low, high).run(context, in, run);
}

auto rescale(const Context& context, const AnyImage auto& in, const RunOptions& run = {}) {
  return Pipeline().rescale().run(context, in, run);
}

auto unsharp(const Context& context, const AnyImage auto& in, double sigma, double amount = 1,
             const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().unsharp(sigma, amount, options).run(context, in, run);
}

auto gradient(const Context& context, const AnyImage auto& in, double sigma,
              const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().gradient(sigma, options).run(context, in, run);
}

auto dog(const Context& context, const AnyImage auto& in, double first_sigma, double second_sigma,
         const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().dog(first_sigma, second_sigma, options).run(context, in, run);
}

auto gaussian(const Context& context, const AnyImage auto& in, double sigma,
              const std::vector<double>& order = {}, const WindowOptions& options = {},
              const RunOptions& run = {}) {
  return Pipeline().gaussian(sigma, order, options).run(context, in, run);
}

auto laplace(const Context& context, const AnyImage auto& in, double sigma, const WindowOptions& options = {},
             const RunOptions& run = {}) {
  return Pipeline().laplace(sigma, options).run(context, in, run);
}

auto deconvolve(const Context& context, const AnyImage auto& in, const Kernel& spread,
                std::int64_t steps = 10, const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().deconvolve(spread, steps, options).run(context, in, run);
}

auto top_hat(const Context& context, const AnyImage auto& in, const Footprint& footprint,
             const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().top_hat(footprint, options).run(context, in, run);
}

auto black_hat(const Context& context, const AnyImage auto& in, const Footprint& footprint,
               const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().black_hat(footprint, options).run(context, in, run);
}

auto lee(const Context& context, const AnyImage auto& in, const Footprint& window, double looks = 1,
         const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().lee(window, looks, options).run(context, in, run);
}

auto kuan(const Context& context, const AnyImage auto& in, const Footprint& window, double looks = 1,
          const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().kuan(window, looks, options).run(context, in, run);
}

auto frost(const Context& context, const AnyImage auto& in, const Footprint& window, double damping = 0.1,
           const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().frost(window, damping, options).run(context, in, run);
}

auto bilateral(const Context& context, const AnyImage auto& in, double sigma_space, double sigma_range,
               const std::optional<Footprint>& window = {}, const WindowOptions& options = {},
               const RunOptions& run = {}) {
  return Pipeline().bilateral(sigma_space, sigma_range, window, options).run(context, in, run);
}

auto program(const Context& context, const AnyImage auto& in, const UserFilter& filter,
             const ProgramOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().program(filter, options).run(context, in, run);
}

auto calc(const Context& context, const AnyImage auto& in, const std::string& expression,
          const RunOptions& run = {}) {
  return Pipeline().calc(expression).run(context, in, run);
}

auto crop(const Context& context, const AnyImage auto& in, const Rect& region, const RunOptions& run = {}) {
  return Pipeline().crop(region).run(context, in, run);
}

auto pad(const Context& context, const AnyImage auto& in, int margin, const Border& border = {},
         const RunOptions& run = {}) {
  return Pipeline().pad(margin, border).run(context, in, run);
}

auto resize(const Context& context, const AnyImage auto& in, const std::string& size,
            const ResamplingOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().resize(size, options).run(context, in, run);
}

auto rotate(const Context& context, const AnyImage auto& in, double degrees,
            const ResamplingOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().rotate(degrees, options).run(context, in, run);
}

auto affine(const Context& context, const AnyImage auto& in, const Kernel& matrix,
            const ResamplingOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().affine(matrix, options).run(context, in, run);
}

auto project(const Context& context, const AnyImage auto& in, const std::string& how,
             const RunOptions& run = {}) {
  return Pipeline().project(how).run(context, in, run);
}

auto channel(const Context& context, const AnyImage auto& in, const std::string& channels,
             const RunOptions& run = {}) {
  return Pipeline().channel(channels).run(context, in, run);
}

auto grey(const Context& context, const AnyImage auto& in, const RunOptions& run = {}) {
  return Pipeline().grey().run(context, in, run);
}

auto flatten(const Context& context, const AnyImage auto& in, const std::string& colour,
             const RunOptions& run = {}) {
  return Pipeline().flatten(colour).run(context, in, run);
}

auto threshold(const Context& context, const AnyImage auto& in, const std::string& rule,
               const RunOptions& run = {}) {
  return Pipeline().threshold(rule).run(context, in, run);
}

auto local_threshold(const Context& context, const AnyImage auto& in, const Footprint& window,
                     const LocalThresholdOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().local_threshold(window, options).run(context, in, run);
}

auto rescale(const Context& context, const AnyImage auto& in, const std::string& percentiles,
             const RunOptions& run = {}) {
  return Pipeline().rescale(percentiles).run(context, in, run);
}

auto clahe(const Context& context, const AnyImage auto& in, int tiles = 8, double clip = 2,
           const RunOptions& run = {}) {
  return Pipeline().clahe(tiles, clip).run(context, in, run);
}

auto rolling_ball(const Context& context, const AnyImage auto& in, double radius,
                  const RunOptions& run = {}) {
  return Pipeline().rolling_ball(radius).run(context, in, run);
}

auto deviation(const Context& context, const AnyImage auto& in, const Footprint& window,
               const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().deviation(window, options).run(context, in, run);
}

auto majority(const Context& context, const AnyImage auto& in, const Footprint& window,
              const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().majority(window, options).run(context, in, run);
}

auto nlm(const Context& context, const AnyImage auto& in, double strength, Window patch = 7,
         Window search = 21, const WindowOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().nlm(strength, patch, search, options).run(context, in, run);
}

auto ridges(const Context& context, const AnyImage auto& in, const std::vector<double>& sigmas,
            const RidgeOptions& options = {}, const RunOptions& run = {}) {
  return Pipeline().ridges(sigmas, options).run(context, in, run);
}

/// A second image or a number.
template <class Second>
auto subtract(const Context& context, const AnyImage auto& in, Second&& second, const RunOptions& run = {}) {
  return Pipeline().subtract(std::forward<Second>(second)).run(context, in, run);
}

auto label(const Context& context, const AnyImage auto& in, int connectivity = 1,
           const RunOptions& run = {}) {
  return Pipeline().label(connectivity).run(context, in, run);
}

auto fill_holes(const Context& context, const AnyImage auto& in, int connectivity = 1,
                const RunOptions& run = {}) {
  return Pipeline().fill_holes(connectivity).run(context, in, run);
}

auto clear_border(const Context& context, const AnyImage auto& in, int connectivity = 1,
                  const RunOptions& run = {}) {
  return Pipeline().clear_border(connectivity).run(context, in, run);
}

auto keep_objects(const Context& context, const AnyImage auto& in, const std::string& sizes,
                  int connectivity = 1, const RunOptions& run = {}) {
  return Pipeline().keep_objects(sizes, connectivity).run(context, in, run);
}

auto distance(const Context& context, const AnyImage auto& in, const std::string& metric = "euclidean",
              const RunOptions& run = {}) {
  return Pipeline().distance(metric).run(context, in, run);
}

auto nearest(const Context& context, const AnyImage auto& in, const std::string& metric = "euclidean",
             const RunOptions& run = {}) {
  return Pipeline().nearest(metric).run(context, in, run);
}

auto expand_labels(const Context& context, const AnyImage auto& in, double reach,
                   const RunOptions& run = {}) {
  return Pipeline().expand_labels(reach).run(context, in, run);
}

auto reconstruct(const Context& context, const AnyImage auto& in, const Operand& mask, int connectivity = 1,
                 const RunOptions& run = {}) {
  return Pipeline().reconstruct(mask, connectivity).run(context, in, run);
}

auto peaks(const Context& context, const AnyImage auto& in, const Footprint& window,
           std::optional<double> above = {}, const RunOptions& run = {}) {
  return Pipeline().peaks(window, above).run(context, in, run);
}

auto canny(const Context& context, const AnyImage auto& in, double sigma, double low, double high,
           const RunOptions& run = {}) {
  return Pipeline().canny(sigma, low, high).run(context, in, run);
}

auto watershed(const Context& context, const AnyImage auto& in, const Operand& seeds,
               const std::optional<Operand>& within = {}, int connectivity = 1, const RunOptions& run = {}) {
  return Pipeline().watershed(seeds, within, connectivity).run(context, in, run);
}

/// This one gives its table, and no image.
DataTable measure(const Context& context, const AnyImage auto& labels, RunOptions run = {}) {
  std::vector<DataTable> tables;
  run.tables = &tables;
  Pipeline().measure("labels").run(context, labels, run);
  return tables[0];
}

DataTable measure(const Context& context, const AnyImage auto& labels, const Operand& values,
                  RunOptions run = {}) {
  std::vector<DataTable> tables;
  run.tables = &tables;
  Pipeline().measure("labels", values).run(context, labels, run);
  return tables[0];
}

}  // namespace clfilter
