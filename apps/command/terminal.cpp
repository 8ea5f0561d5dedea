#include "command/terminal.hpp"

#include <iostream>
#include <mutex>
#include <set>

#include "common/table.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

constexpr const char* erase_line = "\r\033[K";

std::mutex printing;
bool bar_is_shown = false;

/// The bar is erased before anything else is printed, and when a signal ends the process.
void set_bar_shown(bool shown) {
  bar_is_shown = shown;
  set_parting_text(shown ? erase_line : "");
}

}  // namespace

void print_to_stderr(const std::string& text) {
  const std::scoped_lock lock(printing);
  std::cerr << words(bar_is_shown ? erase_line : "", text);
  set_bar_shown(false);
}

void show_status(const std::string& text) {
  const std::scoped_lock lock(printing);
  if (!is_terminal(stderr)) return;
  std::cerr << words(erase_line, text);
  set_bar_shown(true);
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
  if (!is_terminal(stderr)) return;
  constexpr int width = 30;
  const auto filled = static_cast<int>(done * width);
  const double seconds_left = std::chrono::duration<double>(now - start_).count() * (1 - done) / done;
  std::cerr << words(erase_line, label_, " [", std::string(filled, '#'), std::string(width - filled, '.'),
                     "] ", fixed(100 * done, 0), "%",
                     done >= 0.01 ? words(", ", fixed(seconds_left, 0), " s left") : "");
  set_bar_shown(true);
}

}  // namespace clfilter::apps
