// The libFuzzer target for the reader that the environment variable READER names: kernel, npy, png, exif,
// pnm, bmp or jpeg.

#include <clfilter/error.hpp>

#include <cstdlib>

#include "files/codecs.hpp"
#include "files/kernel_text.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

void read_as(const std::string& reader, Bytes bytes) {
  Warnings warnings;
  if (reader == "kernel") {
    const Kernel kernel = read_kernel_text(as_text(bytes), static_cast<TextOrigin>(bytes.size() % 3));
    if (read_kernel_text(to_string(kernel), TextOrigin::file) != kernel) std::abort();
  } else if (reader == "npy") {
    decode_npy_numbers(bytes);
    rearranged_for_npy(decode_npy(bytes, std::array{"", "XZ", "CXY", "TXCZ"}.at(bytes.size() % 4)));
  } else if (reader == "png") {
    walk_png_chunks(bytes, warnings);
  } else if (reader == "exif") {
    make_upright(Image(Shape{3, 2}), exif_orientation(bytes));
  } else if (reader == "pnm") {
    decode_pnm(bytes, warnings);
  } else if (reader == "bmp") {
    decode_bmp(bytes, warnings);
  } else if (reader == "jpeg") {
    decode_jpeg(bytes, warnings);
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
