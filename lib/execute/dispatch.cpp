#include "execute/dispatch.hpp"

#include "execute/explain.hpp"

namespace clfilter::detail {
namespace {

/// Null if the run is for the context's own device. Methods and schedules are those of one device.
Dispatcher* dispatcher_for(const Context& context, const RunOptions& options) {
  const Engine& engine = *Access::shared_engine(context);
  const bool is_forced =
      !options.method.empty() || !options.schedule.empty() || !engine.default_method.empty();
  return is_forced ? nullptr : engine.dispatcher.get();
}

bool reads_device_images(const Steps& steps) {
  return std::ranges::any_of(steps, [](const auto& step) {
    return std::ranges::any_of(step->images,
                               [](const Operand& image) { return Access::device(image).has_value(); });
  });
}

}  // namespace

Dispatcher::Choice choose_for_plan(const Context& context, const Steps& steps,
                                   const std::shared_ptr<const Graph>& plan, const RunOptions& options,
                                   Route route, bool is_only_explained) {
  Dispatcher* dispatcher = dispatcher_for(context, options);
  if (dispatcher == nullptr || route == Route::device || reads_device_images(steps)) return {context};
  const auto needs_on = [&](const Engine& engine) { return needs_of_plan(engine, *plan, options, route); };
  return dispatcher->choose(context, {plan, route == Route::rows, needs_on, options.warn, is_only_explained});
}

Context context_for_pass(const Context& context, const Graph& pass, const Region& region,
                         const Measurements* measurements, const RunOptions& options) {
  Dispatcher* dispatcher = dispatcher_for(context, options);
  if (dispatcher == nullptr) return context;
  const auto needs_on = [&](const Engine& engine) {
    return needs_of_pass(engine, pass, region, measurements);
  };
  return runner_of(dispatcher->choose(context, {nullptr, false, needs_on, options.warn}));
}

}  // namespace clfilter::detail
