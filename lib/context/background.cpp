#include "context/background.hpp"

#include <clfilter/context.hpp>

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>

#include "backends/drivers.hpp"
#include "platform/process.hpp"

namespace clfilter {
namespace detail {
namespace {

class Background {
 public:
  /// It is never destroyed, because exit handlers ask it to stop.
  static Background& get() {
    static Background& only = *new Background;
    return only;
  }

  void add(std::function<void()> task) {
    const std::scoped_lock lock(mutex_);
    if (process_is_exiting()) return;
    tasks_.push_back(std::move(task));
    if (is_busy_) return;
    if (thread_.joinable()) thread_.join();
    try {
      thread_ = std::thread([this] { work(); });
      is_busy_ = true;
    } catch (const std::system_error&) {
      return;  // The task waits for the next one to find a thread.
    }
    process_ = process_id();
    // Like each driver's own handlers, the newest runs first.
    static_cast<void>(std::atexit(stop_background_builds));
  }

  void stop() {
    // A forked child has no such thread, and may have copied the mutex while that held it.
    if (process_ != process_id()) return;
    const std::scoped_lock one_at_a_time(stopping_);
    std::unique_lock lock(mutex_);
    const auto dropped = std::exchange(tasks_, {});
    std::thread running = std::move(thread_);
    lock.unlock();
    if (running.joinable()) running.join();
  }

  bool is_busy() const { return is_busy_; }

 private:
  void work() {
    ignore_interrupts_on_this_thread();
    while (const std::function<void()> task = next_task()) {
      try {
        task();
      } catch (const std::exception&) {
        continue;  // A run that needs the program meets the failure itself.
      }
    }
  }

  std::function<void()> next_task() {
    const std::scoped_lock lock(mutex_);
    is_busy_ = !tasks_.empty();
    if (!is_busy_) return nullptr;
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    return task;
  }

  std::mutex mutex_, stopping_;
  std::deque<std::function<void()>> tasks_;
  std::thread thread_;
  std::atomic<bool> is_busy_ = false;
  std::atomic<int> process_ = 0;
};

// A compiler makes static objects while it builds, and exit() destroys those before it calls any older
// handler. Only the calling thread's own objects go earlier still. So the thread that loads the library,
// which is the main one as a rule, has an object that waits for the build.
[[maybe_unused]] const bool stops_before_exit_handlers = [] {
  struct Stopper {
    ~Stopper() { stop_background_builds(); }
  };
  thread_local const Stopper stopper;
  return true;
}();

}  // namespace

void run_in_background(std::function<void()> task) { Background::get().add(std::move(task)); }

bool is_busy_in_background() { return Background::get().is_busy(); }

}  // namespace detail

void stop_background_builds() { detail::Background::get().stop(); }

}  // namespace clfilter
