#include "context/engine.hpp"

#include <clfilter/error.hpp>

#include "backends/drivers.hpp"
#include "platform/process.hpp"
#include "platform/threads.hpp"

namespace clfilter::detail {
namespace {

std::filesystem::path program_folder(const ContextOptions& options) {
  const std::filesystem::path folder = cache_folder(options.cache_dir);
  return folder.empty() ? folder : folder / "programs";
}

std::size_t memory_budget(const DeviceInfo& device, const ContextOptions& options) {
  return options.max_memory != 0 ? std::min<std::size_t>(options.max_memory, device.global_memory)
                                 : device.global_memory;
}

}  // namespace

Engine::Engine(std::unique_ptr<Backend> opened, const ContextOptions& options)
    : backend(std::move(opened)),
      programs(*backend, Sources(options.kernel_dir), DiskCache(program_folder(options))),
      memory(*backend, memory_budget(backend->info(), options)),
      tuning(cache_folder(options.cache_dir), backend->info(), options.warn),
      threads(options.threads != 0 ? options.threads : default_threads()),
      default_method(environment("CLFILTER_METHOD")),
      process_(process_id()) {
  programs.before_building = options.before_building;
  note_driver_activity();
}

void Engine::wait_for_writers(const Plane& plane) const {
  for (const auto& run : in_flight.before({.read = {plane.buffer->identity()}})) run->wait();
}

bool Engine::alive() const { return process_id() == process_ && !process_is_exiting(); }

std::unique_ptr<Queue> Engine::take_queue() {
  backend->require_ready();
  const std::scoped_lock lock(mutex_);
  if (queues_.empty()) return backend->make_queue();
  std::unique_ptr<Queue> queue = std::move(queues_.back());
  queues_.pop_back();
  return queue;
}

void Engine::give_back(std::unique_ptr<Queue> queue) {
  const std::scoped_lock lock(mutex_);
  queues_.push_back(std::move(queue));
}

Engine& Access::engine(const Context& context) {
  if (context.device().kind != DeviceKind::reference) require_unforked();
  return *context.engine_;
}

Context Access::make_context(std::unique_ptr<Backend> backend, const ContextOptions& options) {
  return Context(std::shared_ptr<Engine>(new Engine(std::move(backend), options), [](Engine* engine) {
    if (engine->alive()) delete engine;
  }));
}

DeviceImage Access::make_image(const Context& context, Plane plane) {
  DeviceImage image;
  image.engine_ = context.engine_;
  // The deleter holds the engine, so that the pool outlives the buffer whatever the order of assignment.
  image.plane_.reset(new Plane(std::move(plane)), [engine = context.engine_](const Plane* released) {
    if (engine->alive()) delete released;
  });
  return image;
}

const Plane& Access::plane(const Engine& engine, const DeviceImage& image) {
  if (image.engine_.get() != &engine) {
    throw InvalidArgument(
        "the device image belongs to another context; download it and upload it to this one");
  }
  return *image.plane_;
}

}  // namespace clfilter::detail
