#include "platform/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __APPLE__
#include <crt_externs.h>
#include <mach-o/dyld.h>
#define environ (*_NSGetEnviron())
#endif

#include <array>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <system_error>

#include "common/table.hpp"

namespace clfilter::apps {
namespace {

std::string this_program() {
#ifdef __APPLE__
  std::array<char, 4096> name{};
  std::uint32_t room = name.size();
  _NSGetExecutablePath(name.data(), &room);
  return name.data();
#else
  return std::filesystem::read_symlink("/proc/self/exe");
#endif
}

std::vector<char*> pointers_to(std::vector<std::string>& texts) {
  std::vector<char*> pointers(texts.size() + 1);
  std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

pid_t spawn(std::vector<std::string> arguments, const std::string& vendors, int output, bool errors_too) {
  std::vector<std::string> environment;
  if (!vendors.empty()) environment.push_back("OCL_ICD_VENDORS=" + vendors);
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (vendors.empty() || !std::string_view(*entry).starts_with("OCL_ICD_VENDORS="))
      environment.emplace_back(*entry);
  }
  arguments.insert(arguments.begin(), this_program());

  posix_spawn_file_actions_t actions{};
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  if (errors_too) posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0].c_str(), &actions, nullptr,
                                pointers_to(arguments).data(), pointers_to(environment).data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a process");
  return child;
}

/// Says whether the input ended, and did not just fall silent.
bool read_lines(int input, double patience, const std::function<void(const std::string&)>& on_line) {
  std::string pending;
  pollfd waiting{input, POLLIN, 0};
  while (poll(&waiting, 1, static_cast<int>(std::min(patience * 1e3, 1e9))) != 0) {
    std::array<char, 4096> buffer{};
    const ssize_t count = read(input, buffer.data(), buffer.size());
    if (count <= 0) return true;
    pending.append(buffer.data(), count);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos; pending.erase(0, end + 1))
      on_line(pending.substr(0, end));
  }
  return false;
}

}  // namespace

std::string run_child(const std::vector<std::string>& arguments, const std::string& vendors, double patience,
                      const std::function<void(const std::string&)>& on_line, bool includes_errors) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  for (const int end : ends) fcntl(end, F_SETFD, FD_CLOEXEC);
  const pid_t child = spawn(arguments, vendors, ends[1], includes_errors);
  ::close(ends[1]);
  const bool ended = read_lines(ends[0], patience, on_line);
  ::close(ends[0]);
  if (!ended) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  if (!ended) return words("no answer for ", patience, " s");
  if (WIFSIGNALED(status)) return words("crashed (", strsignal(WTERMSIG(status)), ")");
  return WEXITSTATUS(status) == 0 ? "" : words("ended with status ", WEXITSTATUS(status));
}

}  // namespace clfilter::apps
