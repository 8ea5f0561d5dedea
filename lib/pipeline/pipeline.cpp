#include <clfilter/error.hpp>
#include <clfilter/pipeline.hpp>

#include "operations/add.hpp"
#include "operations/steps.hpp"
#include "pipeline/bands.hpp"
#include "pipeline/clipping.hpp"
#include "pipeline/host_run.hpp"
#include "pipeline/runner.hpp"

namespace clfilter {
namespace detail {
namespace {

using Steps = std::vector<SharedStep>;

/// A plan has at least one stage.
Plan make_plan(const Steps& steps, const Shape& in, SampleType out,
               const std::function<void(const std::string&)>& warn) {
  require_valid(in);
  bool doubles = in.type == SampleType::f64 || out == SampleType::f64;
  for (const SharedStep& step : steps) {
    doubles = doubles || (step->operand() != nullptr && step->operand()->shape().type == SampleType::f64);
  }
  Plan plan{in, doubles ? SampleType::f64 : SampleType::f32, warn};
  const double gain = is_integer(in.type) && is_integer(out) ? full_scale(out) / full_scale(in.type) : 1;
  for (const SharedStep& step : steps)
    step->plan(plan, &step == &steps.back() && gain == 1 ? std::optional(out) : std::nullopt);
  plan.convert(out, gain);
  if (plan.stages.empty()) plan.add(make_conversion(plan.real, 1), out);
  return plan;
}

Plan make_plan(const Steps& steps, const Engine& engine, const Shape& in, const Shape& out,
               const RunOptions& options) {
  if (options.type && *options.type != out.type) {
    throw InvalidArgument(cat("the type ", to_string(*options.type), " was asked for, but the output holds ",
                              to_string(out.type)));
  }
  Plan plan = make_plan(steps, in, out.type, options.warn);
  if (to_string(plan.shape) != to_string(out)) {
    throw InvalidArgument(
        cat("the result is ", to_string(plan.shape), ", but the output is ", to_string(out)));
  }
  if (const DeviceInfo& device = engine.backend->info(); plan.real == SampleType::f64 && !device.fp64) {
    throw Unsupported(cat(device.name, " has no f64; use f32, or another device"));
  }
  return plan;
}

/// Whether `test` holds for any step's second image.
template <class Test>
bool any_operand(const Steps& steps, Test&& test) {
  return std::ranges::any_of(
      steps, [&](const SharedStep& step) { return step->operand() != nullptr && test(*step->operand()); });
}

std::optional<ClipWatch> watch_clipping(const Steps& steps, ConstView in, const RunOptions& options) {
  for (const SharedStep& step : steps) {
    const std::optional<double> sum = step->weight_sum();
    if (options.warn && sum && ClipWatch::is_suspect(*sum)) return ClipWatch(*sum, in);
  }
  return std::nullopt;
}

}  // namespace
}  // namespace detail

Pipeline& Pipeline::append(std::shared_ptr<const detail::Step> step) {
  steps_.push_back(std::move(step));
  return *this;
}

Pipeline& Pipeline::correlate(const Kernel& kernel, const CorrelateOptions& options) {
  return append(detail::make_correlate(kernel, options));
}

Pipeline& Pipeline::convolve(const Kernel& kernel, const CorrelateOptions& options) {
  CorrelateOptions turned = options;
  turned.flip = !options.flip;
  return correlate(kernel, turned);
}

Pipeline& Pipeline::stencil(const Kernel& kernel, const StencilOptions& options) {
  return append(detail::make_stencil(kernel, options));
}
Pipeline& Pipeline::srad(std::int64_t iterations, const SradOptions& options) {
  return append(detail::make_srad(iterations, options));
}
Pipeline& Pipeline::median(Window window, const RankOptions& options) {
  return append(detail::make_median(window, options));
}
Pipeline& Pipeline::erode(Window window, const RankOptions& options) {
  return append(detail::make_erode(window, options));
}
Pipeline& Pipeline::dilate(Window window, const RankOptions& options) {
  return append(detail::make_dilate(window, options));
}
Pipeline& Pipeline::add(Operand second, const AddOptions& options) {
  return append(detail::make_add(std::move(second), options));
}
Pipeline& Pipeline::matmul(Operand right) { return append(detail::make_matmul(std::move(right))); }

Shape Pipeline::output_shape(const Shape& input, std::optional<SampleType> type) const {
  return detail::make_plan(steps_, input, type.value_or(input.type), {}).shape;
}

Image Pipeline::run(const Context& context, const Image& in, const RunOptions& options) const {
  Image out = run(context, in.view(), options);
  out.metadata() = in.metadata();
  return out;
}

Image Pipeline::run(const Context& context, ConstView in, const RunOptions& options) const {
  Image out(output_shape(in.shape(), options.type));
  run_into(context, in, out, options);
  return out;
}

DeviceImage Pipeline::run(const Context& context, const DeviceImage& in, const RunOptions& options) const {
  DeviceImage out = context.allocate(output_shape(in.shape(), options.type));
  run_into(context, in, out, options);
  return out;
}

void Pipeline::run_into(const Context& context, ConstView in, View out, const RunOptions& options) const {
  using namespace detail;
  Engine& engine = Access::engine(context);
  const auto plan = [&] { return make_plan(steps_, engine, in.shape(), out.shape(), options); };
  const auto clashes = [&](const Operand& operand) {
    return Access::host(operand) && may_overlap(*Access::host(operand), out);
  };
  const std::optional<ClipWatch> watch = watch_clipping(steps_, in, options);

  if (may_overlap(in, out) || any_operand(steps_, clashes)) {
    Image apart(out.shape());
    run_on_host(engine, plan, in, apart, options);
    copy_pixels(apart, out);
  } else {
    run_on_host(engine, plan, in, out, options);
  }
  if (const auto warning = watch ? watch->warning(out) : std::nullopt) options.warn(*warning);
}

void Pipeline::run_into(const Context& context, const DeviceImage& in, const DeviceImage& out,
                        const RunOptions& options) const {
  using namespace detail;
  Engine& engine = Access::engine(context);
  const Plane& source = Access::plane(engine, in);
  const Plane& target = Access::plane(engine, out);
  const Plan plan = make_plan(steps_, engine, in.shape(), out.shape(), options);
  Monitor monitor(plan, options);
  const MemoryPool::Reservation share(engine.memory, wanted_bytes(plan), [&] { monitor.poll(); });
  Session session(engine, options.schedule);
  const auto clashes = [&](const DeviceImage& image) {
    return Access::plane(engine, image).buffer->identity() == target.buffer->identity();
  };
  const bool apart = !clashes(in) && !any_operand(steps_, [&](const Operand& operand) {
    return Access::device(operand) && clashes(*Access::device(operand));
  });

  monitor.poll();
  if (steps_.empty() && apart && source.is_like(target)) {
    monitor.time_stage(session, 0, [&] {
      session.queue().copy(*source.buffer, *target.buffer, source.pitch * source.shape.height);
    });
  } else {
    const Segment whole = Segment::whole(plan);
    const Runner runner{session, plan, whole, monitor, {}, 1, true};
    const Plane result = runner.run(source, [&] { return apart ? std::optional(target) : std::nullopt; });
    if (!apart) convert(session, plan.real, result, target);
  }
  session.queue().finish();
  monitor.finish(1);
}

}  // namespace clfilter
