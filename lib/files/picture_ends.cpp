#include "files/picture_ends.hpp"

#include <cstdint>

#include "files/bytes.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

using Length = std::optional<std::size_t>;

Length length_of_png(const FirstBytes& first_bytes) {
  // After the signature, each chunk has its length, its name, its data and a checksum.
  for (std::size_t at = 8; first_bytes(at + 8).size() >= at + 8;) {
    const std::string_view bytes = first_bytes(at + 8);
    const bool is_last = bytes.substr(at + 4, 4) == "IEND";
    at += std::size_t{12} + read_number<std::uint32_t>(as_bytes(bytes), at, true);
    if (is_last) return first_bytes(at).size() >= at ? Length(at) : std::nullopt;
  }
  return std::nullopt;
}

struct JpegSpan {
  std::size_t end;
  bool is_from_camera;
};

std::optional<JpegSpan> span_of_jpeg(const FirstBytes& first_bytes, std::size_t at) {
  if (first_bytes(at + 3).substr(at, 3) != "\xFF\xD8\xFF") return std::nullopt;
  bool is_from_camera = false;
  for (at += 2; first_bytes(at + 2).size() >= at + 2;) {
    const std::string_view bytes = first_bytes(at + 2);
    const auto marker = static_cast<unsigned char>(bytes[at + 1]);
    if (bytes[at] != '\xFF') {
      at = std::min(bytes.find('\xFF', at), bytes.size());
    } else if (marker == 0xD9) {
      return JpegSpan{at + 2, is_from_camera};
    } else if (marker < 0xC0 || marker == 0xFF || (marker >= 0xD0 && marker <= 0xD8)) {
      ++at;  // It is coded data, or a marker without a length.
    } else {
      const std::string_view segment = first_bytes(at + 8).substr(at);
      if (segment.size() < 8) break;
      is_from_camera = is_from_camera || segment.substr(4, 4) == "Exif";
      at += 2 + read_number<std::uint16_t>(as_bytes(segment), 2, true);
    }
  }
  return std::nullopt;
}

/// Cameras put previews and gain maps after the picture. Those have no EXIF of their own, or are declared in
/// it.
Length length_of_jpeg(const FirstBytes& first_bytes) {
  std::optional<JpegSpan> picture = span_of_jpeg(first_bytes, 0);
  if (!picture) return std::nullopt;
  const bool declares_more =
      first_bytes(picture->end).substr(0, picture->end).find(std::string_view("MPF\0", 4)) < (1 << 17);
  if (declares_more) return std::nullopt;
  while (picture->is_from_camera) {
    const std::optional<JpegSpan> next = span_of_jpeg(first_bytes, picture->end);
    if (!next || next->is_from_camera) break;
    picture->end = next->end;
  }
  return picture->end;
}

/// Only for a header without comments, whose numbers each have one blank after them.
Length length_of_pnm(const FirstBytes& first_bytes) {
  const auto byte_at = [&](std::size_t at) {
    return first_bytes(at + 1).size() > at ? first_bytes(at + 1)[at] : '\0';
  };
  const auto is_gap = [](char c) { return c == '#' || is_blank(c); };
  std::size_t at = 2;
  std::array<std::size_t, 3> numbers{};
  for (std::size_t& number : numbers) {
    if (byte_at(at) != ' ' && byte_at(at) != '\n') return std::nullopt;
    for (++at; byte_at(at) >= '0' && byte_at(at) <= '9' && number < 1 << 24; ++at)
      number = 10 * number + (byte_at(at) - '0');
    if (number == 0) return std::nullopt;
  }
  if (byte_at(at++) != '\n') return std::nullopt;
  const std::size_t end =
      at + numbers[0] * numbers[1] * (byte_at(1) == '6' ? 3 : 1) * (numbers[2] > 255 ? 2 : 1);
  if (first_bytes(end).size() < end) return std::nullopt;
  // A first sample that looks like a blank might be one. What follows the samples then decides.
  const bool is_unclear = is_gap(byte_at(at)) && first_bytes(end + 1).size() > end && byte_at(end) != 'P';
  return is_unclear ? std::nullopt : Length(end);
}

}  // namespace

std::optional<std::size_t> length_of_picture(const FirstBytes& first_bytes) {
  const std::string_view start = first_bytes(4);
  if (start.starts_with("\x89PNG")) return length_of_png(first_bytes);
  if (start.starts_with("P5") || start.starts_with("P6")) return length_of_pnm(first_bytes);
  return length_of_jpeg(first_bytes);
}

bool is_whole_jpeg(std::string_view file) {
  return span_of_jpeg([&](std::size_t) { return file; }, 0).has_value();
}

}  // namespace clfilter::detail
