#include "platform/system.hpp"

#include <sched.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <cstring>

namespace clfilter::apps {
namespace {

std::atomic<const char*> parting_text = "";
std::atomic<int> uninterrupted = 0;
std::atomic<int> caught_signal = 0;

void die_if_asked() {
  if (caught_signal == 0 || uninterrupted > 0) return;
  const char* text = parting_text;
  [[maybe_unused]] const auto written = write(STDERR_FILENO, text, std::strlen(text));
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

extern "C" void catch_signal(int number) {
  // A second one does not wait, so that a write that blocks can be ended too.
  if (caught_signal.exchange(number) != 0) uninterrupted = 0;
  die_if_asked();
}

bool lists_a_driver(const std::filesystem::path& folder) {
  std::error_code absent;
  return std::ranges::any_of(std::filesystem::directory_iterator(folder, absent),
                             [](const auto& entry) { return entry.path().extension() == ".icd"; });
}

}  // namespace

std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity(status.st_dev, status.st_ino);
}

std::string system_name() {
  utsname names{};
  uname(&names);
  return std::string(std::data(names.sysname)) + " " + std::data(names.release) + " " +
         std::data(names.machine);
}

std::filesystem::path comparable_name(const std::filesystem::path& path) { return path; }

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

void prepare_streams() {}

void discard_standard_output() {
  if (std::freopen("/dev/null", "w", stdout) == nullptr) throw std::runtime_error("cannot open /dev/null");
}

void prepare_drivers() {
  // Only conda's own loader knows of the drivers in a conda environment.
  if (const char* prefix = std::getenv("CONDA_PREFIX"); prefix != nullptr) {
    const std::string condas = std::string(prefix) + "/etc/OpenCL/vendors";
    if (lists_a_driver(condas) && !lists_a_driver("/etc/OpenCL/vendors"))
      setenv("OCL_ICD_VENDORS", condas.c_str(), 0);
  }
  // PoCL would compile each program twice: once for the cache, and again for the launch's sizes.
  setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
#ifdef __linux__
  // Unpinned, its threads often share a core for the whole of a short launch. It pins thread k to core k,
  // which is harmless only with a thread for every core.
  cpu_set_t allowed;
  const bool has_all_cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
                             CPU_COUNT(&allowed) == sysconf(_SC_NPROCESSORS_ONLN);
  if (has_all_cores && std::getenv("POCL_MAX_PTHREAD_COUNT") == nullptr &&
      std::getenv("POCL_CPU_MAX_CU_COUNT") == nullptr)
    setenv("POCL_AFFINITY", "1", 0);
#endif
}

void handle_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    if (std::signal(number, catch_signal) == SIG_IGN) std::signal(number, SIG_IGN);
  }
  for (const int number : {SIGPIPE, SIGXFSZ}) std::signal(number, SIG_IGN);
}

void set_parting_text(const char* text) { parting_text = text; }

Uninterrupted::Uninterrupted() {
  while (caught_signal != 0) pause();
  ++uninterrupted;
}

Uninterrupted::~Uninterrupted() {
  --uninterrupted;
  die_if_asked();
}

}  // namespace clfilter::apps
