#include <clfilter/error.hpp>
#include <clfilter/pipeline.hpp>

#include "execute/clipping.hpp"
#include "execute/device_run.hpp"
#include "execute/dispatch.hpp"
#include "execute/explain.hpp"
#include "execute/host_run.hpp"
#include "execute/run_with_metadata.hpp"
#include "execute/strips.hpp"
#include "graph/branches.hpp"
#include "graph/plan_cache.hpp"
#include "operations/pointwise/adding.hpp"
#include "operations/pointwise/filters.hpp"
#include "operations/registry.hpp"
#include "operations/structure/ending.hpp"

namespace clfilter {
namespace detail {
namespace {

std::shared_ptr<const Graph> plan_for(const Pipeline& pipeline, const Shape& in, SampleType out) {
  static PlanCache& cache = *new PlanCache(
      {make_conversion, add_ending, add_expression});  // As descriptors(), it is never destroyed.
  const std::shared_ptr<const Meaning>& meaning = Access::input_meaning(pipeline);
  return cache.get(Access::steps(pipeline), in, meaning ? *meaning : Meaning{}, out);
}

/// For a run into memory of the caller's, which must have the result's shape.
std::shared_ptr<const Graph> plan_into(const Pipeline& pipeline, const Shape& in, const Shape& out,
                                       const RunOptions& options) {
  if (options.type && *options.type != out.type)
    throw InvalidArgument(cat("the type ", to_string(*options.type), " was asked for, but the output holds ",
                              to_string(out.type)));
  std::shared_ptr<const Graph> plan = plan_for(pipeline, in, out.type);
  const Shape& result = plan->output();
  if (!has_same_size(result, out))
    throw InvalidArgument(cat("the result is ", to_string(result), ", but the output is ", to_string(out)));
  return plan;
}

}  // namespace
}  // namespace detail

Pipeline& Pipeline::apply(std::string_view operation, const Settings& settings) {
  using namespace detail;
  const auto step = std::make_shared<Step>(descriptor_named(operation), settings);
  using Role = Descriptor::Role;
  const Role role = step->descriptor->role;
  if (role < Role::marks_missing) {
    require_known_names(steps_, *step);
    if (step->has_missing && marking_in(steps_) == nullptr) nodata();
    steps_.push_back(step);
    return *this;
  }
  // The steps that hold for the whole pipeline stand first, in the order of their roles.
  std::erase_if(steps_, [&](const auto& other) { return other->descriptor->role == role; });
  const auto follows = [&](const auto& other) {
    return other->descriptor->role < Role::marks_missing || other->descriptor->role > role;
  };
  steps_.insert(std::ranges::find_if(steps_, follows), step);
  return *this;
}

Pipeline Pipeline::backward(const Operand& gradient, std::size_t image) const {
  return Pipeline(*this).apply("backward",
                               {{"gradient", gradient}, {"image", static_cast<std::int64_t>(image)}});
}

Pipeline Pipeline::with_images(std::span<const Operand> images) const {
  Pipeline filled = *this;
  for (auto& step : filled.steps_) {
    if (std::ranges::none_of(step->images, &Operand::is_placeholder)) continue;
    const auto copy = std::make_shared<detail::Step>(*step);
    for (Operand& image : copy->images) {
      if (!image.is_placeholder()) continue;
      if (images.empty() || images[0].shape() != image.shape())
        throw InvalidArgument(
            detail::cat("a placeholder of ", to_string(image.shape()), " was given no image of its shape"));
      image = images[0];
      images = images.subspan(1);
    }
    step = copy;
  }
  if (!images.empty()) throw InvalidArgument("there are more images than placeholders");
  return filled;
}

Plan Pipeline::plan(const Shape& input, std::optional<SampleType> type) const {
  return Plan(detail::plan_for(*this, input, type ? *type : output_type(input.type)));
}

SampleType Pipeline::output_type(SampleType input) const {
  return detail::own_type_of_result(steps_, input).value_or(input);
}

Shape Pipeline::output_shape(const Shape& input, std::optional<SampleType> type) const {
  return plan(input, type).output_shape();
}

Explanation Pipeline::explain(const Context& context, const Shape& input, const RunOptions& options,
                              Route route) const {
  using namespace detail;
  const auto graph = plan(input, options.type).graph_;
  const Dispatcher::Choice choice = choose_for_plan(context, steps_, graph, options, route, true);
  Explanation explanation = explain_plan(Access::engine(choice.device), *graph, options, route);
  explanation.host_stands_in = choice.stand_in.has_value();
  return explanation;
}

Image Pipeline::run(const Context& context, const Image& in, const RunOptions& options) const {
  return detail::RunWithMetadata(*this, in.shape(), in.metadata(), {}, true, options).run(context, in);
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
  const auto graph = plan_into(*this, in.shape(), out.shape(), options);
  const Context runner = runner_of(choose_for_plan(context, steps_, graph, options, Route::memory));
  Engine& engine = Access::engine(runner);
  const std::vector<InputImage> seconds = second_images(engine, steps_);
  std::optional<ClipWatch> watch;
  if (options.warn && ClipWatch::is_worth_it(*graph)) watch.emplace(*graph).see_input(in);

  const auto overlaps_out = [&](const InputImage& image) {
    return image.host() && may_overlap(*image.host(), out);
  };
  if (may_overlap(in, out) || std::ranges::any_of(seconds, overlaps_out)) {
    Image apart(out.shape());
    run_on_host(engine, *graph, in, seconds, apart, options);
    copy_pixels(apart, out);
  } else {
    run_on_host(engine, *graph, in, seconds, out, options);
  }
  if (watch) watch->see_output(out);
  if (const auto warning = watch ? watch->warning() : std::nullopt) options.warn(*warning);
}

void Pipeline::run_array(const Context& context, const ConstArray& in, const Array& out,
                         const RunOptions& options) const {
  write_as_image(out, [&](View result) {
    read_as_image(in, [&](ConstView image) { run_into(context, image, result, options); });
  });
}

void Pipeline::run_rows(const Context& context, RowSource& source, RowSink& sink,
                        const RunOptions& options) const {
  using namespace detail;
  const auto graph = plan(source.shape(), options.type).graph_;
  const Context runner = runner_of(choose_for_plan(context, steps_, graph, options, Route::rows));
  Engine& engine = Access::engine(runner);
  const bool watches = options.warn && ClipWatch::is_worth_it(*graph);
  ClipWatch watch(*graph);
  WatchedSource in(source, [&](ConstView rows) {
    if (watches) watch.see_input(rows);
  });
  WatchedSink out(sink, [&](ConstView rows) {
    if (watches) watch.see_output(rows);
  });
  run_on_host(engine, *graph, in, second_images(engine, steps_), out, options);
  if (const auto warning = watch.warning()) options.warn(*warning);
}

void Pipeline::run_into(const Context& context, const DeviceImage& in, const DeviceImage& out,
                        const RunOptions& options) const {
  const auto graph = detail::plan_into(*this, in.shape(), out.shape(), options);
  detail::Monitor monitor(*graph, options);
  detail::DeviceRun run(context, steps_, in, out);
  run.submit(graph, monitor, options, true);
  run.wait();
  monitor.finish(context.device());
}

Submission Pipeline::submit(const Context& context, const DeviceImage& in, const DeviceImage& out,
                            const RunOptions& options) const {
  using detail::DeviceRun;
  const auto graph = detail::plan_into(*this, in.shape(), out.shape(), options);
  detail::Monitor monitor(*graph, options);
  const auto run = std::make_shared<DeviceRun>(context, steps_, in, out);
  run->submit(graph, monitor, options, false);
  monitor.finish(context.device());
  DeviceRun::leave_pending(run);
  // Later runs may hold on to this one, so the caller's last copy waits by itself.
  return Submission({run.get(), [run](DeviceRun*) {
                       try {
                         run->wait();
                       } catch (const std::exception&) {
                         return;  // Only wait() can report it.
                       }
                     }});
}

void Pipeline::enqueue(const Context& context, const DeviceImage& in, const DeviceImage& out,
                       const RunOptions& options) const {
  if (!detail::Access::engine(context).backend->traits().has_one_stream)
    throw InvalidArgument("enqueue() needs a Context from cuda::borrow_stream(); use submit()");
  const auto graph = detail::plan_into(*this, in.shape(), out.shape(), options);
  detail::Monitor monitor(*graph, options);
  detail::DeviceRun run(context, steps_, in, out);
  run.submit(graph, monitor, options, false);
  run.leave_running();
  monitor.finish(context.device());
}

void Submission::wait() const { run_->wait(); }

bool Submission::is_done() const { return run_->is_done(); }

}  // namespace clfilter
