#pragma once

#include <clfilter/context.hpp>
#include <clfilter/options.hpp>

#include "context/dispatcher.hpp"
#include "context/in_flight.hpp"
#include "context/launch_cache.hpp"
#include "context/memory_pool.hpp"
#include "context/program_cache.hpp"
#include "context/table_cache.hpp"
#include "context/tuning_table.hpp"
#include "lowering/plane.hpp"

namespace clfilter::detail {

/// What the copies of a Context, and its threads, share.
class Engine {
 public:
  Engine(std::unique_ptr<Backend> opened, const ContextOptions& options);

  /// A queue for one thread, until it is given back.
  std::unique_ptr<Queue> take_queue();
  void give_back(std::unique_ptr<Queue> queue);

  /// Waits on the host for the submitted runs that write the plane.
  void wait_for_writers(const Plane& plane) const;

  /// Whether the drivers may still be called: not in a forked child, and not once they have shut down.
  bool alive() const;

  const std::unique_ptr<Backend> backend;
  ProgramCache programs;
  MemoryPool memory;
  TableCache tables;
  LaunchCache launches;
  TuningTable tuning;
  InFlight in_flight;
  const std::size_t threads;         ///< For work on the host.
  const std::string default_method;  ///< CLFILTER_METHOD, as it was when the device was opened.
  /// Null where the device runs each job itself, and builds programs as it comes to them.
  std::unique_ptr<Dispatcher> dispatcher;

 private:
  int process_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Queue>> queues_;
};

/// The library's way into its public classes.
struct Access {
  static Context make_context(std::unique_ptr<Backend> backend, const ContextOptions& options);
  /// Throws in a forked child.
  static Engine& engine(const Context& context);
  static const std::shared_ptr<Engine>& shared_engine(const Context& context) { return context.engine_; }

  static DeviceImage make_image(const Context& context, Plane plane);
  /// Throws if the image is of another context.
  static const Plane& plane(const Engine& engine, const DeviceImage& image);

  static const std::optional<ConstView>& host(const Operand& operand) { return operand.host_; }
  static const WaitingImage* waiting(const Operand& operand) { return operand.waiting_.get(); }
  /// Floats with NaN for the samples that its metadata marks as missing.
  static Operand with_missing_marked(const Operand& operand);
  static const std::optional<DeviceImage>& device(const Operand& operand) { return operand.device_; }

  template <class Pipeline>
  static auto& steps(Pipeline& pipeline) {
    return pipeline.steps_;
  }
  template <class Pipeline>
  static auto& input_meaning(Pipeline& pipeline) {
    return pipeline.input_meaning_;
  }
  template <class Plan>
  static const auto& graph(const Plan& plan) {
    return plan.graph_;
  }
};

}  // namespace clfilter::detail
