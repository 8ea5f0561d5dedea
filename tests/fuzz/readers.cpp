// The libFuzzer target for the reader that the environment variable READER names: kernel, npy, png, exif,
// pnm, bmp, jpeg, tiff, stack, nifti, expression or recipe.

#include <clfilter/error.hpp>
#include <clfilter/recipe.hpp>

#include <cstdlib>

#include "files/exif.hpp"
#include "files/kernel_text.hpp"
#include "files/open_image.hpp"
#include "platform/process.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

/// Reads it if it is small, and writes it with its metadata in one of the formats.
void read_and_write(Bytes bytes, const std::string& axes = "") {
  OpenImage file(bytes, {.axes = axes});
  if (file.info().shape.bytes() > 1 << 12) return;
  encode_image(std::array{Format::npy, Format::tiff, Format::png, Format::jpeg}.at(bytes.size() / 4 % 4),
               file.read_whole());
}

/// Six pages of one pixel each, with this description.
std::string tiff_described_by(std::string_view description) {
  constexpr std::size_t pages = 6, pixels_at = 8, text_at = pixels_at + pages, page_bytes = 2 + 7 * 12 + 4;
  constexpr std::size_t ascii = 2, whole = 4;
  // A text of up to four bytes would have to stand in its entry.
  const std::string text = std::string(description) + std::string(6 - description.size() % 2, '\0');
  std::string file = "II";
  const auto append = [&](std::size_t number, int bytes) { append_number(file, number, bytes, false); };
  append(42, 2);
  append(text_at + text.size(), 4);
  file.append(pages, '\1').append(text);
  for (std::size_t page = 0; page < pages; ++page) {
    const std::size_t next = page + 1 < pages ? file.size() + page_bytes : 0;
    const std::array<std::array<std::size_t, 4>, 7> entries{{{256, whole, 1, 1},
                                                             {257, whole, 1, 1},
                                                             {258, whole, 1, 8},
                                                             {262, whole, 1, 1},
                                                             {270, ascii, text.size(), text_at},
                                                             {273, whole, 1, pixels_at + page},
                                                             {279, whole, 1, 1}}};
    append(entries.size(), 2);
    for (const auto& [tag, type, count, value] : entries) {
      append(tag, 2);
      append(type, 2);
      append(count, 4);
      append(value, 4);
    }
    append(next, 4);
  }
  return file;
}

void read_as(const std::string& reader, Bytes bytes) {
  Warnings warnings;
  if (reader == "kernel") {
    const Kernel kernel = read_kernel_text(as_text(bytes), static_cast<TextOrigin>(bytes.size() % 3));
    if (read_kernel_text(to_string(kernel), TextOrigin::file) != kernel) std::abort();
  } else if (reader == "npy") {
    decode_npy_numbers(bytes);
    read_and_write(bytes, std::array{"", "XZ", "CXY", "TXCZ"}.at(bytes.size() % 4));
  } else if (reader == "png" || reader == "jpeg" || reader == "tiff" || reader == "nifti") {
    read_and_write(bytes);
  } else if (reader == "stack") {
    const std::string file = tiff_described_by(as_text(bytes));
    read_and_write(std::as_bytes(std::span(file)));
  } else if (reader == "exif") {
    Metadata metadata;
    make_upright(Image(Shape{3, 2}), Exif::from_block(bytes).move_to(metadata));
    Exif::from_block(metadata.exif).for_tiff(Exif::camera_tag, 8, true);
  } else if (reader == "pnm") {
    decode_pnm(bytes, {}, warnings);
  } else if (reader == "bmp") {
    decode_bmp(bytes, {}, warnings);
  } else if (reader == "expression") {
    Pipeline().calc(std::string(as_text(bytes))).output_shape(Shape{4, 4, 3});
  } else if (reader == "recipe") {
    parse_recipe(as_text(bytes));
  } else {
    std::abort();
  }
}

}  // namespace
}  // namespace clfilter::detail

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace clfilter::detail;
  static const std::string reader = environment("READER");
  try {
    read_as(reader, std::as_bytes(std::span(data, size)));
  } catch (const clfilter::Error&) {
    return 0;
  } catch (const TextFault&) {
    return 0;
  }
  return 0;
}
