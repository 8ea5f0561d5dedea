#pragma once

#include "execute/inputs.hpp"
#include "execute/monitor.hpp"

namespace clfilter::detail {

/// A plan on device images, from its submission until it has been waited for. It keeps all that it uses
/// alive.
class DeviceRun final : public PendingRun {
 public:
  DeviceRun(const Context& context, Steps steps, DeviceImage in, DeviceImage out);
  ~DeviceRun() override;

  /// Queues all of the work, behind that of the pending runs whose images it shares.
  void submit(const std::shared_ptr<const Graph>& plan, Monitor& monitor, const RunOptions& options,
              bool caller_waits);
  /// Lets later runs find this one, for a caller who does not wait at once.
  static void leave_pending(const std::shared_ptr<DeviceRun>& run);
  /// For a caller who never waits, on a borrowed stream.
  void leave_running() { session_->leave_running(); }
  bool is_done() const { return !end || end->is_reached(); }

 private:
  void finish(bool has_sound_inputs) override;
  /// Opens the session, behind the pending runs that it must follow.
  Session& begin(bool caller_waits);

  Context context_;
  Engine& engine_;
  Steps steps_;
  DeviceImage in_;
  DeviceImage out_;
  std::optional<Session> session_;  ///< Last, so that its commands end before what they use is let go of.
};

}  // namespace clfilter::detail
