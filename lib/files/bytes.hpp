// A file's contents as bytes or as text.
#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "platform/files.hpp"

namespace clfilter::detail {

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

}  // namespace clfilter::detail
