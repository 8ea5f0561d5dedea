#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>

namespace clfilter::apps {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::span<const std::byte> bytes) {
  std::string text;
  for (std::size_t k = 0; k < bytes.size(); k += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - k);
    unsigned bits = 0;
    for (std::size_t n = 0; n < count; ++n) bits |= std::to_integer<unsigned>(bytes[k + n]) << (16 - 8 * n);
    for (std::size_t n = 0; n < 4; ++n) text += n <= count ? base64_digits[bits >> (18 - 6 * n) & 63] : '=';
  }
  return text;
}

/// Whether the text holds exactly these bytes.
inline bool from_base64(std::string_view text, std::span<std::byte> bytes) {
  if (text.size() != (bytes.size() + 2) / 3 * 4) return false;
  unsigned bits = 0;
  for (std::size_t k = 0, read = 0; k < bytes.size(); ++k) {
    for (; 6 * read < 8 * (k + 1); ++read) {
      const std::size_t digit = base64_digits.find(text[read]);
      if (digit == std::string_view::npos) return false;
      bits = bits << 6 | static_cast<unsigned>(digit);
    }
    bytes[k] = static_cast<std::byte>(bits >> (6 * read - 8 * (k + 1)) & 255);
  }
  return true;
}

}  // namespace clfilter::apps
