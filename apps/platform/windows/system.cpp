#include "platform/system.hpp"

#include <fcntl.h>
#include <io.h>

#include <atomic>
#include <cstdlib>

#include "platform/windows/api.hpp"

#ifdef __MINGW32__
// Windows' shells leave *.png to the program. With MSVC, setargv.obj asks for the same.
extern "C" {
int _dowildcard = -1;  // NOLINT(readability-identifier-naming): MinGW's name.
}
#endif

namespace clfilter::apps {
namespace {

std::atomic<const char*> parting_text = "";
std::atomic<int> uninterrupted = 0;
std::atomic<bool> is_ending = false;

/// It runs on a thread of its own. A second Ctrl-C does not wait.
BOOL WINAPI end_on_request(DWORD /*event*/) {
  const bool is_first = !is_ending.exchange(true);
  while (is_first && uninterrupted > 0) Sleep(1);
  std::fputs(parting_text, stderr);
  return TerminateProcess(GetCurrentProcess(), STATUS_CONTROL_C_EXIT);
}

}  // namespace

std::optional<FileIdentity> identity_of(const std::filesystem::path& path) {
  const HANDLE file =
      path == standard_input_path
          ? GetStdHandle(STD_INPUT_HANDLE)
          : CreateFileW(path.c_str(), 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                        OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return std::nullopt;
  const OwnedHandle owner(path == standard_input_path ? nullptr : file);
  BY_HANDLE_FILE_INFORMATION about{};
  if (!GetFileInformationByHandle(file, &about)) return std::nullopt;
  return FileIdentity(about.dwVolumeSerialNumber,
                      std::uintmax_t{about.nFileIndexHigh} << 32 | about.nFileIndexLow);
}

std::filesystem::path comparable_name(const std::filesystem::path& path) {
  std::wstring name = path.native();
  CharUpperBuffW(name.data(), static_cast<DWORD>(name.size()));
  return name;
}

std::string system_name() {
  SYSTEM_INFO about{};
  GetNativeSystemInfo(&about);
  const bool is_wine = GetProcAddress(GetModuleHandleW(L"ntdll.dll"), "wine_get_version") != nullptr;
  return std::string(is_wine ? "Windows (Wine)" : "Windows") +
         (about.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_AMD64 ? " x86_64" : " aarch64");
}

bool is_terminal(std::FILE* stream) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the C library has handles as numbers.
  const auto console = reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream)));
  DWORD mode = 0;
  return GetConsoleMode(console, &mode) && SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

void prepare_streams() {
  for (std::FILE* stream : {stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  // The console keeps its code page when the program ends.
  static const UINT earlier = GetConsoleOutputCP();
  SetConsoleOutputCP(CP_UTF8);
  std::atexit([] { SetConsoleOutputCP(earlier); });
}

void discard_standard_output() {
  if (std::freopen("NUL", "w", stdout) == nullptr) throw std::runtime_error("cannot open NUL");
}

void prepare_drivers() {
  // PoCL would compile each program twice: once for the cache, and again for the launch's sizes.
  if (std::getenv("POCL_WORK_GROUP_SPECIALIZATION") == nullptr) _putenv("POCL_WORK_GROUP_SPECIALIZATION=0");
}

void handle_signals() { SetConsoleCtrlHandler(end_on_request, TRUE); }

void set_parting_text(const char* text) { parting_text = text; }

Uninterrupted::Uninterrupted() {
  ++uninterrupted;
  if (!is_ending) return;
  --uninterrupted;
  Sleep(INFINITE);
}

Uninterrupted::~Uninterrupted() { --uninterrupted; }

}  // namespace clfilter::apps
