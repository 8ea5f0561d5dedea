#include "platform/process.hpp"

#include <clfilter/path.hpp>
#include "platform/windows/api.hpp"

namespace clfilter::detail {
namespace {

std::filesystem::path file_of(HMODULE module) {
  std::wstring name(32768, L'\0');
  name.resize(GetModuleFileNameW(module, name.data(), static_cast<DWORD>(name.size())));
  return name;
}

}  // namespace

int process_id() { return static_cast<int>(GetCurrentProcessId()); }

std::size_t usable_cores() { return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS); }

// Windows handles Ctrl-C on a thread of its own.
void ignore_interrupts_on_this_thread() {}

// By way of a path, so that the text is in the encoding which a path takes back.
std::string environment(const char* name) {
  const wchar_t* value = _wgetenv(as_path(name).c_str());
  return value != nullptr ? std::filesystem::path(value).string() : "";
}

std::filesystem::path users_cache_folder() { return as_path(environment("LOCALAPPDATA")); }

std::filesystem::path program_path() { return file_of(nullptr); }

std::filesystem::path binary_holding(const void* code) {
  HMODULE module = nullptr;
  const DWORD by_address =
      GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
  return GetModuleHandleExW(by_address, static_cast<LPCWSTR>(code), &module) ? file_of(module) : "";
}

std::optional<SharedLibrary> SharedLibrary::load(const std::string& name) {
  void* handle = LoadLibraryW(as_path(name).c_str());
  return handle != nullptr ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

void* SharedLibrary::find(const char* symbol) const {
  return reinterpret_cast<void*>(GetProcAddress(static_cast<HMODULE>(handle_), symbol));
}

}  // namespace clfilter::detail
