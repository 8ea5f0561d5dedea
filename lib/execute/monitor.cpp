#include "execute/monitor.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {

namespace {

std::size_t line_of(const Node& node) { return node.filter->properties.reported_with.value_or(node.key); }

}  // namespace

Monitor::Monitor(const Graph& graph, const RunOptions& options)
    : warn(options.warn ? decltype(warn)([this](const Message& warning) { keep_warning(warning); })
                        : nullptr),
      options_(options),
      total_(graph.total_iterations()) {
  if (warn) warnings_ = graph.warnings;
}

void Monitor::complete(double iterations) {
  done_ += iterations;
  poll();
}

void Monitor::poll(double under_way) {
  if (std::this_thread::get_id() == caller_) {
    hand_on_warnings();
    // An iteration may be several launches, each of which counts from 0.
    told_ = std::clamp((done_ + under_way) / total_, told_, 1.0);
    if (options_.progress && !options_.progress(told_)) stopped_ = true;
  }
  if (stopped_) throw Cancelled("the run was cancelled");
}

void Monitor::keep_warning(const Message& warning) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(warnings_, warning) == 0) warnings_.push_back(warning);
}

void Monitor::hand_on_warnings() {
  std::unique_lock lock(mutex_);
  while (warnings_told_ < warnings_.size()) {
    const Message warning = warnings_[warnings_told_++];
    lock.unlock();
    options_.warn(warning);
    lock.lock();
  }
}

void Monitor::time_node(Session& session, const Node& node, const std::function<Lowering::Summary()>& work) {
  if (!is_timing()) return static_cast<void>(work());
  session.queue().start_timer();
  const auto [method, program] = work();
  record(line_of(node), {.name = node.filter->properties.name,
                         .task = program ? program->work : "",
                         .schedule = program ? program->chosen.name() : "",
                         .seconds = session.queue().stop_timer(),
                         .method = method});
}

std::function<void(const std::string&)> Monitor::noting(const Node& node) {
  if (options_.report == nullptr) return nullptr;
  return [this, line = line_of(node)](const std::string& note) {
    const std::scoped_lock lock(mutex_);
    notes_.try_emplace(line, note, note).first->second.second = note;
  };
}

void Monitor::keep_table_of(const Node& node, const Measurement& measurement) {
  std::optional<DataTable> table = node.filter->table_of(measurement);
  if (!table) return;
  if (options_.tables == nullptr && warn)
    warn(Message(cat("the table ", in_quotes(table->name), " is dropped; to get it, give "))
         << Mention{"tables"});
  tables_[node.key] = std::move(*table);
}

void Monitor::time_on_host(Session* wait_for, std::size_t place, const char* name,
                           const std::function<void()>& work) {
  if (options_.report == nullptr) return work();
  if (wait_for != nullptr) wait_for->queue().finish();
  const Stopwatch watch;
  work();
  record(place, {.name = name, .seconds = watch.seconds()});
}

void Monitor::record(std::size_t place, const Report::Stage& stage) {
  const std::scoped_lock lock(mutex_);
  const auto [entry, fresh] = stages_.emplace(place, stage);
  if (fresh) return;
  entry->second.seconds += stage.seconds;
  if (entry->second.method.empty()) entry->second.method = stage.method;
  if (entry->second.task.empty())
    std::tie(entry->second.task, entry->second.schedule) = std::tie(stage.task, stage.schedule);
}

void Monitor::finish(const DeviceInfo& device) {
  hand_on_warnings();
  if (options_.progress && told_ < 1) options_.progress(1);
  if (options_.tables != nullptr) {
    options_.tables->clear();
    for (auto& [key, table] : tables_) options_.tables->push_back(std::move(table));
  }
  if (options_.report == nullptr) return;
  *options_.report = {.bands = bands_, .device = cat(device.id, ", ", device.name)};
  for (const auto& [line, notes] : notes_) {
    const auto& [first, last] = notes;
    stages_[line].note = first == last ? first : cat(first, " at first, ", last, " at last");
  }
  for (const auto& [place, stage] : stages_) options_.report->stages.push_back(stage);
}

}  // namespace clfilter::detail
