// Messages and progress on standard error. Threads may share all of it.
#pragma once

#include <chrono>
#include <string>

namespace clfilter::apps {

/// A line that starts with the command's name.
void say(const std::string& message);
/// A message is said once, however often it comes.
void warn(const std::string& message);
void print_to_stderr(const std::string& text);
/// Shows until anything else is printed, if standard error is a terminal.
void show_status(const std::string& text);

/// Shows once the work has taken a second, if standard error is a terminal.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label) : label_(std::move(label)) {}
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { print_to_stderr(""); }

  void show(double done);

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_ = start_ + std::chrono::seconds(1);
};

}  // namespace clfilter::apps
