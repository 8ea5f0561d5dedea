// Runs launch lists on a device.
#pragma once

#include "context/session.hpp"
#include "lowering/lowering.hpp"

namespace clfilter::detail {

/// Is told how a run gets on. Both functions may throw, to cancel it.
class RunWatcher : public Interface {
 public:
  /// Counts `iterations`, or a share of one, as done.
  virtual void complete(double iterations) = 0;
  /// Beyond those, so many are done of the ones that are under way.
  virtual void poll(double under_way) = 0;
};

/// Runs a whole list. It does not wait for the last launches.
void replay(Session& session, RunWatcher& watcher, LaunchList list);

/// Runs the list that `lower` writes. That is called again if a program turns out not to allow its group.
void lower_and_replay(Session& session, RunWatcher& watcher, const Overrides& overrides,
                      const std::function<void(Lowering&)>& lower);

}  // namespace clfilter::detail
