// The typed functions of Pipeline, each of which only names its settings.

#include <clfilter/pipeline.hpp>

#include "values/choices.hpp"

namespace clfilter {
namespace {

template <class Value>
Settings with_optional(Settings settings, const char* name, const std::optional<Value>& value) {
  if (value) settings.emplace(name, *value);
  return settings;
}

Settings settings_of(const Kernel& kernel, const CorrelateOptions& options) {
  return with_optional({{"weights", kernel},
                        {"border", options.border},
                        {"flip", options.flip},
                        {"normalize", options.normalize},
                        {"scale", options.scale},
                        {"offset", options.offset},
                        {"alpha", detail::name_of(options.alpha)}},
                       "anchor", options.anchor);
}

Settings settings_of(Window window, const RankOptions& options) {
  return with_optional({{"size", window}, {"border", options.border}}, "anchor", options.anchor);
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
  const Settings settings{{"iterations", iterations},
                          {"lambda", options.lambda},
                          {"decay", options.decay},
                          {"domain", detail::name_of(options.domain)}};
  return apply("srad", with_optional(with_optional(settings, "roi", options.roi), "q0", options.q0));
}

Pipeline& Pipeline::median(Window window, const RankOptions& options) {
  return apply("median", settings_of(window, options));
}

Pipeline& Pipeline::erode(Window window, const RankOptions& options) {
  return apply("erode", settings_of(window, options));
}

Pipeline& Pipeline::dilate(Window window, const RankOptions& options) {
  return apply("dilate", settings_of(window, options));
}

Pipeline& Pipeline::add(Operand second, const AddOptions& options) {
  return apply("add", {{"second", std::move(second)}, {"weights", std::vector{options.a, options.b}}});
}

Pipeline& Pipeline::matmul(Operand right) { return apply("matmul", {{"right", std::move(right)}}); }

}  // namespace clfilter
