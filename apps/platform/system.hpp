// What the programs need of the operating system, beside child processes.
#pragma once

#include <cstdio>
#include <filesystem>
#include <optional>

namespace clfilter::apps {

inline constexpr const char* standard_input_path = "/dev/stdin";
inline constexpr const char* standard_output_path = "/dev/stdout";

/// The same for all names of one file.
using FileIdentity = std::pair<std::uintmax_t, std::uintmax_t>;
std::optional<FileIdentity> identity_of(const std::filesystem::path& path);

/// Equal for two names that would make the same new file. Windows does not tell letter cases apart.
std::filesystem::path comparable_name(const std::filesystem::path& path);

/// As in "Linux 6.1.0 x86_64".
std::string system_name();

/// A new folder among the system's temporary files, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

/// Whether it shows text, and knows the code that erases a line.
bool is_terminal(std::FILE* stream);

/// Standard output and standard error take UTF-8, and lines that end in "\n" alone.
void prepare_streams();

/// Whatever is printed there from now on is lost.
void discard_standard_output();

/// Sets the variables under which drivers are found and PoCL is fastest, unless the user has chosen. It must
/// come before any thread starts.
void prepare_drivers();

/// Ctrl-C ends the process at once, or as soon as no Uninterrupted lives. A failed write becomes an error.
void handle_signals();
/// Text for standard error when a signal ends the process. It must stay valid, and may be "".
void set_parting_text(const char* text);

/// For the time in which a file has a temporary name.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  Uninterrupted& operator=(const Uninterrupted&) = delete;
  ~Uninterrupted();
};

}  // namespace clfilter::apps
