// Finds the .cl files, and joins them into the text of a program.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "lowering/program_source.hpp"

namespace clfilter::detail {

class Sources {
 public:
  /// With an empty `folder`: CLFILTER_KERNEL_DIR, else the folder installed with the library, else, for a
  /// program that was linked statically and moved away, the copy inside the library.
  explicit Sources(std::filesystem::path folder);

  /// Without a user's filter.
  std::string assemble(const ProgramSource& source) const;
  /// The files that differ from those that the library was built with.
  std::vector<std::string> edited() const;
  /// Empty for the copy inside the library.
  const std::filesystem::path& folder() const { return folder_; }

 private:
  std::string read(const char* file) const;

  std::filesystem::path folder_;
};

/// A file of cl/ as it was when the library was built.
struct EmbeddedSource {
  std::string_view file, text;
};
/// cmake/embed.cmake generates this.
std::span<const EmbeddedSource> embedded_sources();
/// Empty for a file that there is not.
std::string_view embedded_source(std::string_view file);

}  // namespace clfilter::detail
