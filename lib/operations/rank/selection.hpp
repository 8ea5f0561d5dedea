// Any rank under a small footprint, by a program that is built for it (cl/rank/).
#pragma once

#include <clfilter/footprint.hpp>

#include "operations/common/window.hpp"

namespace clfilter::detail {

class Selection {
 public:
  /// `rank` counts from the least sample, or if `descending` from the greatest. Either way NaN comes last.
  Selection(const Footprint& footprint, const Neighbourhood& around, std::int64_t rank, bool descending);

  /// Whether the footprint is small enough for some devices.
  static bool may_take(const Footprint& footprint);
  static Schedules schedules();

  /// `out` has the type of `in`. False if the network would be too long for the device.
  bool try_run(Session& session, const Plane& in, const Plane& out) const;

 private:
  struct Network {
    std::size_t length;
    Constants steps;
  };
  struct Networks;

  const Network& network_for(const Schedule& schedule, int channels) const;
  std::optional<ScheduledSource> source_for(const Session& session, const Schedule& given, const Plane& in,
                                            const Plane& out) const;
  void launch_strips(Session& session, const ScheduledProgram& program, const Plane& in,
                     const Plane& out) const;
  double work_each_sample() const { return 16.0 * static_cast<double>(footprint_.count()); }

  Footprint footprint_;
  Neighbourhood around_;
  int rank_;
  bool descending_;
  std::shared_ptr<Networks> networks_;  ///< Those that have been made so far.
};

}  // namespace clfilter::detail
