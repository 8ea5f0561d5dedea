#include "platform/process.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <thread>

namespace clfilter::detail {

// Each call of the library asks several times, and getpid() is a system call.
int process_id() {
  static int known = getpid();
  [[maybe_unused]] static const int follows_forks =
      pthread_atfork(nullptr, nullptr, [] { known = getpid(); });
  return known;
}

std::size_t usable_cores() {
#ifdef __linux__
  if (cpu_set_t allowed; sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return std::thread::hardware_concurrency();
}

void ignore_interrupts_on_this_thread() {
  sigset_t interrupts;
  sigemptyset(&interrupts);
  sigaddset(&interrupts, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path users_cache_folder() {
  if (std::string chosen = environment("XDG_CACHE_HOME"); !chosen.empty()) return chosen;
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache";
}

std::filesystem::path program_path() { return "/proc/self/exe"; }

std::filesystem::path binary_holding(const void* code) {
  Dl_info place{};
  return dladdr(code, &place) != 0 ? place.dli_fname : "";
}

std::optional<SharedLibrary> SharedLibrary::load(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
  return handle != nullptr ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

void* SharedLibrary::find(const char* symbol) const { return dlsym(handle_, symbol); }

}  // namespace clfilter::detail
