// The libFuzzer target for the reader that the environment variable READER names: kernel, npy, png, exif,
// pnm, bmp, jpeg, tiff or stack.

#include <clfilter/error.hpp>

#include <cstdlib>

#include "files/exif.hpp"
#include "files/kernel_text.hpp"
#include "files/open_image.hpp"
#include "files/tiff/stack.hpp"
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

void read_as(const std::string& reader, Bytes bytes) {
  Warnings warnings;
  if (reader == "kernel") {
    const Kernel kernel = read_kernel_text(as_text(bytes), static_cast<TextOrigin>(bytes.size() % 3));
    if (read_kernel_text(to_string(kernel), TextOrigin::file) != kernel) std::abort();
  } else if (reader == "npy") {
    decode_npy_numbers(bytes);
    read_and_write(bytes, std::array{"", "XZ", "CXY", "TXCZ"}.at(bytes.size() % 4));
  } else if (reader == "png" || reader == "jpeg" || reader == "tiff") {
    read_and_write(bytes);
  } else if (reader == "stack") {
    const PageStack stack = read_stack(std::string(as_text(bytes)), 6, 1, warnings);
    if (stack.page_of(stack.size_along('T') - 1, stack.size_along('Z') - 1, stack.size_along('C') - 1) >= 6)
      std::abort();
  } else if (reader == "exif") {
    Metadata metadata;
    make_upright(Image(Shape{3, 2}), Exif::from_block(bytes).move_to(metadata));
    Exif::from_block(metadata.exif).for_tiff(Exif::camera_tag, 8, true);
  } else if (reader == "pnm") {
    decode_pnm(bytes, warnings);
  } else if (reader == "bmp") {
    decode_bmp(bytes, warnings);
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
