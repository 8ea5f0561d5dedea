#pragma once

#include "context/engine.hpp"

namespace clfilter::detail {

/// One queue of a device, in use. All that it queued has finished when it ends, unless it is left running.
class Session {
 public:
  explicit Session(Engine& engine) : engine_(engine), queue_(engine.take_queue()) {}
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  Engine& engine() const { return engine_; }
  Queue& queue() const { return *queue_; }
  const Traits& traits() const { return engine_.backend->traits(); }

  /// Keeps something alive until the session's commands have finished.
  void hold(std::shared_ptr<const void> resource);
  /// Lets the session end before its commands do. That is safe only where the backend has one stream: what it
  /// releases is then used again behind them.
  void leave_running() { is_left_running_ = traits().has_one_stream; }

  /// Long work is queued all at once, with no waits in between.
  bool runs_ahead = false;

 private:
  Engine& engine_;
  std::unique_ptr<Queue> queue_;
  std::vector<std::shared_ptr<const void>> held_;
  bool is_left_running_ = false;
};

/// An image for the commands of `queue`, or without one for a device image.
Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue);

}  // namespace clfilter::detail
