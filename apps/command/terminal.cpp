#include "command/terminal.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <iostream>
#include <mutex>
#include <set>

#include "common/table.hpp"

namespace clfilter::apps {
namespace {

constexpr std::string_view erase_line = "\r\033[K";

std::mutex printing;
std::atomic<bool> bar_is_shown = false;
std::atomic<int> uninterrupted = 0;
std::atomic<int> caught_signal = 0;

void die_if_asked() {
  if (caught_signal == 0 || uninterrupted > 0) return;
  [[maybe_unused]] const auto written =
      write(STDERR_FILENO, erase_line.data(), bar_is_shown ? erase_line.size() : 0);
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

extern "C" void catch_signal(int number) {
  // A second one does not wait, so that a write that blocks can be ended too.
  if (caught_signal.exchange(number) != 0) uninterrupted = 0;
  die_if_asked();
}

}  // namespace

void print_to_stderr(const std::string& text) {
  const std::scoped_lock lock(printing);
  std::cerr << words(bar_is_shown.exchange(false) ? erase_line : "", text);
}

void say(const std::string& message) { print_to_stderr(words("clfilter: ", message, "\n")); }

void warn(const std::string& message) {
  static std::mutex remembering;
  static std::set<std::string> said;
  const std::scoped_lock lock(remembering);
  if (said.insert(message).second) say(words("warning: ", message));
}

void ProgressBar::show(double done) {
  const std::scoped_lock lock(printing);
  const Clock::time_point now = Clock::now();
  if (now < next_) return;
  next_ = now + std::chrono::milliseconds(100);
  if (isatty(STDERR_FILENO) == 0) return;
  constexpr int width = 30;
  const auto filled = static_cast<int>(done * width);
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
  std::cerr << words(erase_line, label_, " [", std::string(filled, '#'), std::string(width - filled, '.'),
                     "] ", fixed(100 * done, 0), "%",
                     done >= 0.01 ? words(", ", fixed(seconds_left, 0), " s left") : "");
  bar_is_shown = true;
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, catch_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

Uninterrupted::Uninterrupted() {
  while (caught_signal != 0) pause();
  ++uninterrupted;
}

Uninterrupted::~Uninterrupted() {
  --uninterrupted;
  die_if_asked();
}

}  // namespace clfilter::apps
