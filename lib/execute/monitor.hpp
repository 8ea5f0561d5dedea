#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <thread>

#include "context/replay.hpp"
#include "graph/graph.hpp"

namespace clfilter::detail {

/// The progress, the warnings and the report of a run. Threads may share it, and only the one that made it
/// calls the user back.
class Monitor final : public RunWatcher {
 public:
  Monitor(const Graph& graph, const RunOptions& options);

  void complete(double iterations) override;
  /// Tells the user, with `under_way` iterations added to those that are done. Throws Cancelled on every
  /// thread once the user has said so.
  void poll(double under_way) override;
  void poll() { poll(0); }

  bool is_timing() const { return options_.report != nullptr; }
  /// Times `work` on the device as part of the node. It gives what it has chosen.
  void time_node(Session& session, const Node& node, const std::function<Lowering::Summary()>& work);
  /// Times a transfer by the host's clock.
  void time_upload(const std::function<void()>& work) { time_on_host(nullptr, 0, "upload", work); }
  void time_download(Session& session, const std::function<void()>& work) {
    time_on_host(&session, SIZE_MAX, "download", work);
  }
  /// For FilterCall::note.
  std::function<void(const std::string&)> noting(const Node& node);
  /// Keeps the table that a node makes of a whole image's measurement, if it makes one.
  void keep_table_of(const Node& node, const Measurement& measurement);
  void count_bands(std::size_t bands) { bands_ = std::max(bands_, bands); }

  /// Hands the user the last of the progress, the tables and the report.
  void finish(const DeviceInfo& device);

  /// Empty if the user does not listen. Each warning reaches the user once, however many bands give it.
  const std::function<void(const Message&)> warn;

 private:
  void time_on_host(Session* wait_for, std::size_t place, const char* name,
                    const std::function<void()>& work);
  void record(std::size_t place, const Report::Stage& stage);
  void keep_warning(const Message& warning);
  void hand_on_warnings();

  const RunOptions& options_;
  std::thread::id caller_ = std::this_thread::get_id();
  double total_;
  double told_ = 0;
  std::size_t bands_ = 1;
  std::atomic<double> done_ = 0;
  std::atomic<bool> stopped_ = false;
  std::mutex mutex_;
  std::map<std::size_t, Report::Stage> stages_;
  std::map<std::size_t, std::pair<std::string, std::string>> notes_;  ///< Each line's first and latest.
  std::map<ImageNumber, DataTable> tables_;
  std::vector<Message> warnings_;
  std::size_t warnings_told_ = 0;
};

}  // namespace clfilter::detail
