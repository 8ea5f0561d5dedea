#include "context/sources.hpp"

#include <clfilter/error.hpp>
#include <clfilter/path.hpp>

#include <algorithm>

#include "platform/files.hpp"
#include "platform/process.hpp"

namespace clfilter::detail {
namespace {

/// A program that is linked statically may lie beside the files of another release.
bool is_of_this_release(const std::filesystem::path& folder) {
  constexpr const char* stamp = "common/release.cl";
  std::error_code absent;
  return std::filesystem::is_regular_file(folder / stamp, absent) &&
         read_file(folder / stamp, 1 << 20) == embedded_source(stamp);
}

/// share/clfilter/cl of the prefix that holds this code, be it in a program, a library or a Python module.
std::filesystem::path installed_folder() {
  std::error_code error;
  for (const auto& binary : {binary_holding(reinterpret_cast<void*>(&installed_folder)), program_path()}) {
    std::filesystem::path prefix = std::filesystem::canonical(binary, error).parent_path();
    for (int up = 0; up < 3 && !error; ++up, prefix = prefix.parent_path()) {
      auto folder = prefix / "share" / "clfilter" / "cl";
      if (is_of_this_release(folder)) return folder;
    }
  }
  return {};
}

}  // namespace

Sources::Sources(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) folder_ = as_path(environment("CLFILTER_KERNEL_DIR"));
  if (folder_.empty()) folder_ = installed_folder();
}

std::string Sources::read(const char* file) const {
  if (folder_.empty()) return std::string(embedded_source(file));
  try {
    std::string text = read_file(folder_ / file, std::size_t{16} << 20);
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
  } catch (const FileError& error) {
    throw FileError(cat(error.what(), " (CLFILTER_KERNEL_DIR says where clfilter's .cl files are)"));
  }
}

std::vector<std::string> Sources::edited() const {
  std::vector<std::string> files;
  for (const auto& [name, text] : embedded_sources()) {
    const std::string file(name);
    if (!folder_.empty() && file.ends_with(".cl") &&
        (!std::filesystem::exists(folder_ / file) || read(file.c_str()) != text))
      files.push_back(file);
  }
  return files;
}

std::string_view embedded_source(std::string_view file) {
  const auto found = std::ranges::find(embedded_sources(), file, &EmbeddedSource::file);
  return found != embedded_sources().end() ? found->text : "";
}

std::string Sources::assemble(const ProgramSource& source) const {
  std::vector<const char*> files{"common/dialect.cl", "common/lanes.cl", "common/types.cl", "common/grid.cl",
                                 "common/plane.cl"};
  files.insert(files.end(), source.files.begin(), source.files.end());
  std::string text = source.constants.text();
  for (const char* file : files) text += cat("\n#line 1 \"", file, "\"\n", read(file));
  return text;
}

}  // namespace clfilter::detail
