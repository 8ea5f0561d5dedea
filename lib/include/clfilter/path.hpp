#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace clfilter {

/// The file that this text names. On Windows the text is UTF-8, which std::filesystem::path's own constructor
/// takes for a code page with some compilers. Elsewhere its bytes are the name.
inline std::filesystem::path as_path(std::string_view text) {
  return std::u8string(text.begin(), text.end());
}

}  // namespace clfilter
