#include "context/sources.hpp"

#include <clfilter/error.hpp>

#include <dlfcn.h>

#include <cmath>

#include "files/bytes.hpp"

namespace clfilter::detail {
namespace {

/// share/clfilter/cl of the prefix that holds this code, be it in a program, a library or a Python module.
std::filesystem::path installed_folder() {
  Dl_info self{};
  if (dladdr(reinterpret_cast<void*>(&installed_folder), &self) == 0) return {};
  std::error_code error;
  for (const char* binary : {self.dli_fname, "/proc/self/exe"}) {
    std::filesystem::path prefix = std::filesystem::canonical(binary, error).parent_path();
    for (int up = 0; up < 3 && !error; ++up, prefix = prefix.parent_path()) {
      std::error_code absent;
      auto folder = prefix / "share" / "clfilter" / "cl";
      if (std::filesystem::is_directory(folder, absent)) return folder;
    }
  }
  return {};
}

}  // namespace

Constants& Constants::set(const char* name, std::span<const int> values) {
  text_ += cat("#define ", name, " {");
  for (const int value : values) text_ += cat(value, ",");
  text_ += "}\n";
  return *this;
}

Constants& Constants::set(const char* name, std::span<const double> values, bool as_double) {
  text_ += cat("#define ", name, " {");
  for (const double value : values) {
    std::array<char, 32> digits{};
    const double size = std::abs(as_double ? value : static_cast<float>(value));
    const char* end =
        std::to_chars(digits.data(), digits.data() + digits.size(), size, std::chars_format::hex).ptr;
    text_ += cat(value < 0 ? "-0x" : "0x", std::string_view(digits.data(), end), as_double ? "," : "f,");
  }
  text_ += "}\n";
  return *this;
}

Constants& Constants::add(const Constants& more) {
  text_ += more.text_;
  return *this;
}

Sources::Sources(std::filesystem::path folder) : folder_(std::move(folder)) {
  if (folder_.empty()) folder_ = environment("CLFILTER_KERNEL_DIR");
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

std::string Sources::assemble(const Recipe& recipe) const {
  std::vector<const char*> files{"dialect.cl", "lanes.cl", "plane.cl"};
  files.insert(files.end(), recipe.files.begin(), recipe.files.end());
  std::string source = recipe.constants.text();
  for (const char* file : files) source += cat("\n#line 1 \"", file, "\"\n", read(file));
  return source;
}

}  // namespace clfilter::detail
