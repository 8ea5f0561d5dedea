#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "operations/pass.hpp"

namespace clfilter::detail {

/// The progress and the report of a run. Threads may share it, and only the one that made it calls the user
/// back.
class Monitor {
 public:
  Monitor(const Plan& plan, const RunOptions& options);

  /// Counts `rounds`, or a share of one, as done.
  void complete(double rounds);
  /// Tells the user, with `under_way` rounds added to those that are done. Throws Cancelled on every thread
  /// once the user, or stop(), has said so.
  void poll(double under_way = 0);
  void stop() { stopped_ = true; }

  /// Times `work` on the device as part of the plan's stage `index`.
  void time_stage(Session& session, std::size_t index, const std::function<void()>& work);
  /// Times a transfer by the host's clock.
  void time_upload(const std::function<void()>& work) { time_on_host(nullptr, 0, "upload", work); }
  void time_download(Session& session, const std::function<void()>& work) {
    time_on_host(&session, SIZE_MAX, "download", work);
  }

  void finish(std::size_t bands);

 private:
  void time_on_host(Session* wait_for, std::size_t place, const char* name,
                    const std::function<void()>& work);
  void record(std::size_t place, const Report::Stage& stage);

  const Plan& plan_;
  const RunOptions& options_;
  std::thread::id caller_ = std::this_thread::get_id();
  double total_ = 0;
  double told_ = 0;
  std::atomic<double> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::map<std::size_t, Report::Stage> stages_;
};

}  // namespace clfilter::detail
