// The typed functions of Pipeline, each of which only names its settings.

#include <clfilter/pipeline.hpp>

#include <cmath>

#include "values/choices.hpp"

namespace clfilter {
namespace {

template <class Value>
Settings with_optional(Settings settings, const char* name, const std::optional<Value>& value) {
  if (value) settings.emplace(name, *value);
  return settings;
}

Settings with_alpha(Settings settings, Alpha alpha) {
  if (alpha != Alpha::automatic) settings.emplace("alpha", detail::name_of(alpha));
  return settings;
}

Settings with_options(Settings settings, const ResamplingOptions& options) {
  constexpr std::array names{"nearest", "linear", "cubic", "lanczos"};
  if (options.interpolation)
    settings.emplace("interpolation", names.at(static_cast<std::size_t>(*options.interpolation)));
  return with_optional(with_alpha(std::move(settings), options.alpha), "border", options.border);
}

Settings settings_of(const Kernel& kernel, const CorrelateOptions& options) {
  return with_optional(with_alpha({{"weights", kernel},
                                   {"border", options.border},
                                   {"flip", options.flip},
                                   {"normalize", options.normalize},
                                   {"scale", options.scale},
                                   {"offset", options.offset},
                                   {"method", detail::name_of(options.method)}},
                                  options.alpha),
                       "anchor", options.anchor);
}

Settings settings_of(const Footprint& footprint, const RankOptions& options) {
  Settings settings = with_alpha({{"size", footprint}}, options.alpha);
  settings =
      with_optional(with_optional(settings, "iterations", options.iterations), "within", options.within);
  return with_optional(with_optional(settings, "border", options.border), "anchor", options.anchor);
}

Settings with_options(Settings settings, const WindowOptions& options) {
  return with_optional(with_alpha(std::move(settings), options.alpha), "border", options.border);
}

}  // namespace

Pipeline& Pipeline::correlate(const Kernel& kernel, const CorrelateOptions& options) {
  return apply("correlate", settings_of(kernel, options));
}

Pipeline& Pipeline::convolve(const Kernel& kernel, const CorrelateOptions& options) {
  return apply("convolve", settings_of(kernel, options));
}

Pipeline& Pipeline::stencil(const Kernel& kernel, const StencilOptions& options) {
  const Settings settings{{"weights", kernel},
                          {"steps", options.steps},
                          {"border", options.border},
                          {"normalize", options.normalize}};
  return apply("stencil", with_optional(settings, "anchor", options.anchor));
}

Pipeline& Pipeline::srad(std::int64_t iterations, const SradOptions& options) {
  Settings settings{{"iterations", iterations},
                    {"lambda", options.lambda},
                    {"decay", options.decay},
                    {"domain", detail::name_of(options.domain)}};
  if (options.automatic_roi) settings.emplace("roi", "auto");
  return apply("srad", with_optional(with_optional(settings, "roi", options.roi), "q0", options.q0));
}

Pipeline& Pipeline::median(Window window, const RankOptions& options) {
  return median_under(window, options);
}
Pipeline& Pipeline::erode(Window window, const RankOptions& options) { return erode_under(window, options); }
Pipeline& Pipeline::dilate(Window window, const RankOptions& options) {
  return dilate_under(window, options);
}

Pipeline& Pipeline::median_under(const Footprint& footprint, const RankOptions& options) {
  return apply("median", settings_of(footprint, options));
}

Pipeline& Pipeline::erode_under(const Footprint& footprint, const RankOptions& options) {
  return apply("erode", settings_of(footprint, options));
}

Pipeline& Pipeline::dilate_under(const Footprint& footprint, const RankOptions& options) {
  return apply("dilate", settings_of(footprint, options));
}

Pipeline& Pipeline::percentile(const Footprint& footprint, double percent, const RankOptions& options) {
  return apply("percentile",
               with_optional(settings_of(footprint, options), "percent", std::optional(percent)));
}

Pipeline& Pipeline::open(const Footprint& footprint, const RankOptions& options) {
  return apply("open", settings_of(footprint, options));
}

Pipeline& Pipeline::close(const Footprint& footprint, const RankOptions& options) {
  return apply("close", settings_of(footprint, options));
}

Pipeline& Pipeline::add(Operand second, const AddOptions& options) {
  return apply("add",
               with_alpha({{"second", std::move(second)}, {"weights", std::vector{options.a, options.b}}},
                          options.alpha));
}

Pipeline& Pipeline::matmul(Operand right) { return apply("matmul", {{"right", std::move(right)}}); }

Pipeline& Pipeline::gaussian(double sigma, const std::vector<double>& order, const WindowOptions& options) {
  Settings settings{{"sigma", sigma}};
  if (!order.empty()) settings.emplace("order", order);
  return apply("gaussian", with_options(settings, options));
}

Pipeline& Pipeline::laplace(double sigma, const WindowOptions& options) {
  return apply("laplace", with_options({{"sigma", sigma}}, options));
}

Pipeline& Pipeline::deconvolve(const Kernel& spread, std::int64_t steps, const WindowOptions& options) {
  return apply("deconvolve", with_options({{"psf", spread}, {"steps", steps}}, options));
}

Pipeline& Pipeline::unsharp(double sigma, double amount, const WindowOptions& options) {
  return apply("unsharp", with_options({{"sigma", sigma}, {"amount", amount}}, options));
}

Pipeline& Pipeline::gradient(double sigma, const WindowOptions& options) {
  return apply("gradient", with_options({{"sigma", sigma}}, options));
}

Pipeline& Pipeline::dog(double first_sigma, double second_sigma, const WindowOptions& options) {
  return apply("dog", with_options({{"sigmas", std::vector{first_sigma, second_sigma}}}, options));
}

Pipeline& Pipeline::top_hat(const Footprint& footprint, const WindowOptions& options) {
  return apply("top_hat", with_options({{"size", footprint}}, options));
}

Pipeline& Pipeline::black_hat(const Footprint& footprint, const WindowOptions& options) {
  return apply("black_hat", with_options({{"size", footprint}}, options));
}

Pipeline& Pipeline::lee(const Footprint& window, double looks, const WindowOptions& options) {
  return apply("lee", with_options({{"size", window}, {"looks", looks}}, options));
}

Pipeline& Pipeline::kuan(const Footprint& window, double looks, const WindowOptions& options) {
  return apply("kuan", with_options({{"size", window}, {"looks", looks}}, options));
}

Pipeline& Pipeline::frost(const Footprint& window, double damping, const WindowOptions& options) {
  return apply("frost", with_options({{"size", window}, {"damping", damping}}, options));
}

Pipeline& Pipeline::bilateral(double sigma_space, double sigma_range, const std::optional<Footprint>& window,
                              const WindowOptions& options) {
  const Settings settings = with_options({{"sigmas", std::vector{sigma_space, sigma_range}}}, options);
  return apply("bilateral", with_optional(settings, "window", window));
}

Pipeline& Pipeline::deviation(const Footprint& window, const WindowOptions& options) {
  return apply("deviation", with_options({{"size", window}}, options));
}

Pipeline& Pipeline::majority(const Footprint& window, const WindowOptions& options) {
  return apply("majority", with_options({{"size", window}}, options));
}

Pipeline& Pipeline::nlm(double strength, Window patch, Window search, const WindowOptions& options) {
  return apply("nlm", with_options({{"strength", strength}, {"patch", patch}, {"search", search}}, options));
}

Pipeline& Pipeline::ridges(const std::vector<double>& sigmas, const RidgeOptions& options) {
  const char* rule = options.rule == RidgeOptions::frangi ? "frangi" : "sato";
  return apply(
      "ridges",
      with_alpha({{"sigmas", sigmas}, {"rule", rule}, {"dark", options.dark}, {"border", options.border}},
                 options.alpha));
}

Pipeline& Pipeline::local_threshold(const Footprint& window, const LocalThresholdOptions& options) {
  const char* rule = options.rule == LocalThresholdOptions::sauvola ? "sauvola" : "mean";
  return apply("local_threshold", with_alpha({{"size", window},
                                              {"rule", rule},
                                              {"offset", options.offset},
                                              {"k", options.k},
                                              {"border", options.border}},
                                             options.alpha));
}

Pipeline& Pipeline::resize(const std::string& size, const ResamplingOptions& options) {
  return apply("resize", with_options({{"size", size}}, options));
}

Pipeline& Pipeline::rotate(double degrees, const ResamplingOptions& options) {
  return apply("rotate", with_options({{"degrees", degrees}}, options));
}

Pipeline& Pipeline::affine(const Kernel& matrix, const ResamplingOptions& options) {
  return apply("affine", with_options({{"matrix", matrix}}, options));
}

Pipeline& Pipeline::program(const UserFilter& filter, const ProgramOptions& options) {
  const Settings settings{
      {"file", filter}, {"set", options.set}, {"with", options.with}, {"steps", options.steps}};
  return apply("program", with_options(with_optional(with_optional(settings, "window", options.window),
                                                     "lookup", options.lookup),
                                       WindowOptions{options.border, options.alpha}));
}

Pipeline& Pipeline::nodata(const MissingSamples& missing) {
  Settings settings = with_optional(with_optional({{"fill", missing.fill}}, "mask", missing.mask),
                                    "out_nodata", missing.out_value);
  if (missing.value && !std::isnan(*missing.value)) settings.emplace("nodata", *missing.value);
  return apply("nodata", settings);
}

Pipeline& Pipeline::peaks(const Footprint& window, std::optional<double> above) {
  Settings settings{{"size", window}};
  if (above) settings.emplace("above", *above);
  return apply("peaks", settings);
}

Pipeline& Pipeline::watershed(Operand seeds, std::optional<Operand> within, int connectivity) {
  Settings settings{{"seeds", std::move(seeds)}, {"connectivity", std::int64_t{connectivity}}};
  if (within) settings.emplace("within", std::move(*within));
  return apply("watershed", settings);
}

Pipeline& Pipeline::measure(const std::string& table, std::optional<Operand> values) {
  Settings settings{{"table", table}};
  if (values) settings.emplace("values", std::move(*values));
  return apply("measure", settings);
}

}  // namespace clfilter
