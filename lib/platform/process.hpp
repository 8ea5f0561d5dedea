// This process, and the code that is loaded into it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace clfilter::detail {

/// It differs in a forked child.
int process_id();

/// Those that the system lets this process run on.
std::size_t usable_cores();

/// Ctrl-C then goes to another thread, and does not end a linker that a driver has started from this one.
void ignore_interrupts_on_this_thread();

/// The value of an environment variable, or "".
std::string environment(const char* name);
/// Where this user's programs keep their caches. Empty if there is no such place.
std::filesystem::path users_cache_folder();

/// The file of the running program.
std::filesystem::path program_path();
/// The program or library that holds this code. Empty if that cannot be told.
std::filesystem::path binary_holding(const void* code);

/// A shared library that stays loaded: drivers do not survive being unloaded.
class SharedLibrary {
 public:
  /// `name` is a path, or is looked for where the system keeps libraries.
  static std::optional<SharedLibrary> load(const std::string& name);
  /// Null if the library lacks it.
  void* find(const char* symbol) const;

 private:
  explicit SharedLibrary(void* handle) : handle_(handle) {}

  void* handle_;
};

}  // namespace clfilter::detail
