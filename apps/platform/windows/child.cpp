#include "platform/child.hpp"

#include <array>
#include <chrono>
#include <clfilter/path.hpp>
#include <filesystem>
#include <system_error>

#include "common/table.hpp"
#include "platform/windows/api.hpp"

namespace clfilter::apps {
namespace {

void require(bool has_succeeded, const char* what) {
  if (!has_succeeded) throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), what);
}

/// So that the C library gives the child the same text: backslashes count only before a quote.
std::wstring as_argument(const std::wstring& argument) {
  std::wstring text = L"\"";
  std::size_t backslashes = 0;
  for (const wchar_t letter : argument) {
    if (letter == L'"') text.append(backslashes + 1, L'\\');
    backslashes = letter == L'\\' ? backslashes + 1 : 0;
    text += letter;
  }
  return text.append(backslashes, L'\\') + L'"';
}

OwnedHandle spawn(const std::vector<std::string>& arguments, HANDLE output, bool errors_too) {
  std::wstring program(32768, L'\0');
  program.resize(GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size())));
  std::wstring line = as_argument(program);
  for (const std::string& argument : arguments) line += L' ' + as_argument(as_path(argument).native());

  STARTUPINFOW start{};
  start.cb = sizeof start;
  start.dwFlags = STARTF_USESTDHANDLES;
  start.hStdInput = GetStdHandle(STD_INPUT_HANDLE);
  start.hStdOutput = output;
  start.hStdError = errors_too ? output : GetStdHandle(STD_ERROR_HANDLE);
  SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  PROCESS_INFORMATION child{};
  require(CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &start,
                         &child),
          "cannot start a process");
  CloseHandle(child.hThread);
  return OwnedHandle(child.hProcess);
}

/// Says whether the input ended, and did not just fall silent. A pipe without a name cannot be waited for.
bool read_lines(HANDLE input, double patience, const std::function<void(const std::string&)>& on_line) {
  using Clock = std::chrono::steady_clock;
  std::string pending;
  for (auto last = Clock::now(); std::chrono::duration<double>(Clock::now() - last).count() < patience;) {
    DWORD count = 0;
    if (!PeekNamedPipe(input, nullptr, 0, nullptr, &count, nullptr)) return true;
    if (count == 0) {
      Sleep(1);
      continue;
    }
    std::array<char, 4096> buffer{};
    if (!ReadFile(input, buffer.data(), static_cast<DWORD>(buffer.size()), &count, nullptr)) return true;
    pending.append(buffer.data(), count);
    for (std::size_t end = 0; (end = pending.find('\n')) != std::string::npos; pending.erase(0, end + 1))
      on_line(pending.substr(0, end));
    last = Clock::now();
  }
  return false;
}

}  // namespace

// Windows lists its drivers in the registry, so that `vendors` has no meaning here.
std::string run_child(const std::vector<std::string>& arguments, const std::string& /*vendors*/,
                      double patience, const std::function<void(const std::string&)>& on_line,
                      bool includes_errors) {
  std::array<HANDLE, 2> ends{};
  require(CreatePipe(&ends[0], &ends[1], nullptr, 1 << 16), "cannot make a pipe");
  const OwnedHandle input(ends[0]);
  const OwnedHandle child = spawn(arguments, OwnedHandle(ends[1]).get(), includes_errors);
  const bool ended = read_lines(input.get(), patience, on_line);
  if (!ended) TerminateProcess(child.get(), 1);
  WaitForSingleObject(child.get(), INFINITE);
  DWORD status = 0;
  GetExitCodeProcess(child.get(), &status);
  if (!ended) return words("no answer for ", patience, " s");
  if (status >= 0x80000000) return words("crashed (exception 0x", std::hex, status, ")");
  return status == 0 ? "" : words("ended with status ", status);
}

}  // namespace clfilter::apps
