// A file's contents as bytes, as text and as numbers.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "platform/files.hpp"

namespace clfilter::detail {

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
inline Bytes as_bytes(std::string_view text) { return std::as_bytes(std::span(text)); }

template <class Number>
Number read_number(Bytes bytes, std::size_t at, bool big_endian) {
  Number value = 0;
  for (std::size_t k = 0; k < sizeof value; ++k) {
    value = static_cast<Number>(value << 8 |
                                std::to_integer<Number>(bytes[at + (big_endian ? k : sizeof value - 1 - k)]));
  }
  return value;
}

inline void append_number(std::string& bytes, std::uint64_t value, std::size_t size, bool big_endian) {
  for (std::size_t k = 0; k < size; ++k)
    bytes += static_cast<char>(value >> 8 * (big_endian ? size - 1 - k : k));
}

/// Turns each item of `size` bytes to the other byte order.
inline void swap_bytes(std::span<std::byte> items, std::size_t size) {
  for (std::size_t at = 0; at + size <= items.size(); at += size)
    std::ranges::reverse(items.subspan(at, size));
}

/// In UTF-8, or nothing if it is damaged. The standard library converts it as a path.
inline std::optional<std::string> from_utf16(std::string_view bytes, bool big_endian) {
  std::u16string units(bytes.size() / 2, u' ');
  for (std::size_t k = 0; k < units.size(); ++k)
    units[k] = read_number<char16_t>(as_bytes(bytes), 2 * k, big_endian);
  try {
    const std::u8string text = std::filesystem::path(units).u8string();
    return std::string(text.begin(), text.end());
  } catch (const std::exception&) {
    return std::nullopt;
  }
}

}  // namespace clfilter::detail
