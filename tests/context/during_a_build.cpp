// during-a-build return|exit|fork|interrupt: does that while a program is built in the background, and ends
// with status 0 if all is well. It needs empty caches, the driver's too.
#include <clfilter/clfilter.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

#include "common/samples.hpp"

namespace {

using namespace clfilter;

std::atomic<bool> is_building = false;
std::atomic<bool> is_interrupted = false;

int run_during_a_build(const std::string& action) {
  const Context context({.device = "auto", .before_building = [] { is_building = true; }});
  if (context.device().kind == DeviceKind::reference) throw DeviceError("this test needs a device");
  const Image in = apps::random_image({64, 64}, 1);
  const Pipeline pipeline = Pipeline().median({5, 5}).correlate(Kernel::box(3));
  const Image wanted = pipeline.run(context, in);
  const auto is_right = [&] {
    return std::memcmp(pipeline.run(context, in).row(0), wanted.row(0), wanted.shape().bytes()) == 0;
  };
  while (!is_building) {
    if (!is_right()) return 1;
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(30));  // By now it is inside the compiler.

  if (action == "exit") std::exit(0);
  if (action == "fork") {
    const pid_t child = fork();
    if (child == 0) std::exit(is_right() ? 0 : 1);
    int status = 1;
    return waitpid(child, &status, 0) == child && status == 0 && is_right() ? 0 : 1;
  }
  if (action == "interrupt") {
    static_cast<void>(std::signal(SIGINT, [](int) { is_interrupted = true; }));
    kill(getpid(), SIGINT);
    while (!is_interrupted) std::this_thread::yield();
    return is_right() ? 0 : 1;
  }
  return 0;
}

}  // namespace

int main(int count, char** words) try {
  return run_during_a_build(count > 1 ? words[1] : "return");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
