// Files as strings, for tests that make or change them byte by byte.
#pragma once

#include <zlib.h>

#include "files/bytes.hpp"
#include "support/support.hpp"

namespace clfilter::test {

using namespace std::string_literals;

inline Image decode(std::string_view file) { return decode_image(detail::as_bytes(file)); }
inline std::string encode(Format format, const Image& image) {
  return std::string(detail::as_text(encode_image(format, image)));
}
inline std::string refusal_of(std::string_view file) {
  return message_of<FileError>([&] { return decode(file); });
}
/// All that reading the file warns of.
inline std::string warnings_of(std::string_view file) {
  std::string all;
  decode_image(detail::as_bytes(file), {.warn = [&](const std::string& text) { all += text; }});
  return all;
}

inline std::string big_endian(std::size_t n) {
  return {static_cast<char>(n >> 24), static_cast<char>(n >> 16), static_cast<char>(n >> 8),
          static_cast<char>(n)};
}
inline std::string little_endian(std::size_t n, std::size_t bytes = 4) {
  const std::string big = big_endian(n);
  return std::string(big.rbegin(), big.rend()).substr(0, bytes);
}

/// Of a PNG.
inline std::string chunk(const std::string& name_and_data) {
  return big_endian(name_and_data.size() - 4) + name_and_data +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(name_and_data.data()), name_and_data.size()));
}

}  // namespace clfilter::test
