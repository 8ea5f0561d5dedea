#include "files/png_chunks.hpp"

#include <clfilter/error.hpp>

#include <cmath>

#include "files/deflate.hpp"
#include "files/exif.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// A chunk's length, name and checksum.
constexpr std::size_t chunk_frame = 12;
constexpr std::size_t most_metadata_bytes = std::size_t{32} << 20;
constexpr double inches_a_metre = 1 / 0.0254;

/// XMP's keyword, and then: not compressed, no language, and no translation of the keyword.
constexpr std::string_view xmp_head{"XML:com.adobe.xmp\0\0\0\0\0", 22};

/// A reader may pass over a chunk whose name starts with a small letter.
bool is_critical(std::string_view name) { return name[0] < 'a' || name[0] > 'z'; }

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::count(names, name) != 0;
}

/// A PNG counts pixels a metre, which is how a whole number for each inch gets rounded.
Resolution resolution_in(Bytes data) {
  const double x = read_number<std::uint32_t>(data, 0, true);
  const double y = read_number<std::uint32_t>(data, 4, true);
  if (data[8] == std::byte{0}) return {x, y, Resolution::Unit::none};
  const Resolution in_inches{std::round(x / inches_a_metre), std::round(y / inches_a_metre)};
  const bool is_whole =
      std::abs(in_inches.x * inches_a_metre - x) < 1 && std::abs(in_inches.y * inches_a_metre - y) < 1;
  return is_whole ? in_inches : Resolution{x / 100, y / 100, Resolution::Unit::centimetre};
}

void take_metadata(std::string_view chunk, PngChunks& chunks, Metadata& metadata) {
  const std::string_view name = chunk.substr(4, 4);
  const std::string_view data = chunk.substr(8, chunk.size() - chunk_frame);
  if (is_among(name, {"iCCP", "sRGB", "gAMA", "cHRM", "cICP", "pHYs"}) && !data.empty())
    std::ranges::copy(as_bytes(chunk), std::back_inserter(metadata.png_chunks));
  if (name == "pHYs" && data.size() == 9) set_resolution(metadata, resolution_in(as_bytes(data)));
  if (name == "eXIf") chunks.orientation = Exif::from_block(as_bytes(data)).move_to(metadata);
  if (name == "acTL" && data.size() == 8)
    chunks.is_animated = read_number<std::uint32_t>(as_bytes(data), 0, true) > 1;
  if (name == "iTXt" && data.starts_with(xmp_head)) {
    metadata.xmp = data.substr(xmp_head.size());
  } else if (is_among(name, {"tEXt", "zTXt", "iTXt"})) {
    metadata.png_texts.emplace_back(chunk);
  }
  // A profile follows its name and the number of its method.
  if (const std::size_t end = data.find('\0');
      name == "iCCP" && end != std::string_view::npos && end + 2 < data.size())
    metadata.profile = inflated(as_bytes(data.substr(end + 2)), most_metadata_bytes);
}

/// Empty if there is none of that name.
Bytes find_chunk(Bytes chunks, std::string_view name) {
  while (chunks.size() >= chunk_frame) {
    const Bytes chunk =
        chunks.first(std::min(chunks.size(), chunk_frame + read_number<std::uint32_t>(chunks, 0, true)));
    if (as_text(chunk.subspan(4, 4)) == name) return chunk;
    chunks = chunks.subspan(chunk.size());
  }
  return {};
}

/// Chunks that follow one another make one range.
void note_needed(PngChunks& chunks, std::size_t begin, std::size_t end) {
  if (chunks.needed.back().second != begin) chunks.needed.emplace_back(begin, begin);
  chunks.needed.back().second = end;
}

}  // namespace

PngChunks walk_png_chunks(const InputFile& file, Metadata& metadata, Warnings& warnings) {
  if (file.text(0, png_signature.size()) != png_signature)
    throw FileError("the PNG's signature is damaged, as by a transfer in text mode");
  PngChunks chunks{{{0, png_signature.size()}}};
  bool has_pixels = false;
  for (std::size_t at = png_signature.size(), end = 0;; at = end) {
    const std::string head = file.text(at, 8);
    end = at + chunk_frame + (head.size() == 8 ? read_number<std::uint32_t>(as_bytes(head), 0, true) : 0);
    if (end > file.size()) throw FileError("the PNG is cut off");
    const std::string name = head.substr(4);
    has_pixels = has_pixels || name == "IDAT";
    if (is_among(name, {"IDAT", "IEND"}) || (!has_pixels && is_among(name, {"IHDR", "PLTE", "tRNS"})))
      note_needed(chunks, at, end);
    if (name == "IDAT" || (end - at > most_metadata_bytes && !is_critical(name))) continue;

    const std::string chunk = file.text(at, std::min(end - at, most_metadata_bytes));
    if (crc_of(std::string_view(chunk).substr(4, chunk.size() - 8)) ==
        read_number<std::uint32_t>(as_bytes(chunk), chunk.size() - 4, true)) {
      chunks.is_followed = name == "IEND" && file.text(end, png_signature.size()) == png_signature;
      if (name == "IEND") return chunks;
      if (is_critical(name) && !is_among(name, {"IHDR", "PLTE"}))
        refuse_kind(cat("a PNG with the chunk ", in_quotes(name)));
      take_metadata(chunk, chunks, metadata);
    } else if (is_critical(name) || name == "tRNS") {
      throw FileError(cat("the PNG is damaged (the checksum of the chunk at byte ", at, " is wrong)"));
    } else {
      warnings.push_back(cat("the PNG's chunk ", in_quotes(name), " is damaged, and was passed over"));
    }
  }
}

std::string png_chunk(std::string_view name, std::string_view data) {
  std::string chunk;
  chunk.reserve(data.size() + chunk_frame);
  append_number(chunk, data.size(), 4, true);
  chunk.append(name).append(data);
  append_number(chunk, crc_of(std::string_view(chunk).substr(4)), 4, true);
  return chunk;
}

bool has_png_chunk(const Metadata& metadata, std::string_view name) {
  return !find_chunk(metadata.png_chunks, name).empty();
}

void drop_png_chunk(Metadata& metadata, std::string_view name) {
  auto& all = metadata.png_chunks;
  if (const Bytes chunk = find_chunk(all, name); !chunk.empty()) {
    const auto first = all.begin() + (chunk.data() - all.data());
    all.erase(first, first + std::ssize(chunk));
  }
}

std::string png_chunks_for(const Metadata& metadata) {
  std::string chunks(as_text(metadata.png_chunks));
  if (!metadata.profile.empty() && !has_png_chunk(metadata, "iCCP"))
    chunks += png_chunk("iCCP", cat("ICC profile", '\0', '\0', deflated(metadata.profile, 6)));
  if (const auto& resolution = metadata.resolution; resolution && !has_png_chunk(metadata, "pHYs")) {
    const double factor =
        std::array{1000.0, inches_a_metre, 100.0}.at(static_cast<std::size_t>(resolution->unit));
    std::string data;
    for (const double count : {resolution->x, resolution->y})
      append_number(data, std::llround(std::clamp<double>(count * factor, 1, INT32_MAX)), 4, true);
    chunks += png_chunk("pHYs", data + (resolution->unit == Resolution::Unit::none ? '\0' : '\1'));
  }
  for (const std::string& text : metadata.png_texts) chunks += text;
  if (!metadata.xmp.empty()) chunks += png_chunk("iTXt", cat(xmp_head, metadata.xmp));
  return metadata.exif.empty() ? chunks : chunks + png_chunk("eXIf", as_text(metadata.exif));
}

}  // namespace clfilter::detail
