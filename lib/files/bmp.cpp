// Reads BMP. stb_image misplaces the pixels behind several kinds of header, and has no run-length coding.

#include <clfilter/error.hpp>

#include <bit>
#include <utility>

#include "files/codecs.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

constexpr std::size_t file_header_size = 14;
enum BmpCoding { plain = 0, runs_of_8 = 1, runs_of_4 = 2, bit_fields = 3, bit_fields_with_alpha = 6 };

[[noreturn]] void refuse_bmp(std::string_view cause) { throw FileError(cat("the BMP is ", cause)); }

/// The `count` bytes from `at` on, which the file must have.
Bytes part_of(Bytes file, std::size_t at, std::size_t count) {
  if (at > file.size() || count > file.size() - at) refuse_bmp("cut off");
  return file.subspan(at, count);
}

template <class Number>
Number number_at(Bytes file, std::size_t at) {
  return read_number<Number>(part_of(file, at, sizeof(Number)), 0, false);
}

struct BmpHeader {
  explicit BmpHeader(Bytes file);

  bool has_runs() const { return coding == runs_of_8 || coding == runs_of_4; }
  /// The image's row for a row in the file's order.
  std::size_t row(std::size_t stored) const { return top_down ? stored : height - 1 - stored; }

  std::size_t pixels_at;
  std::size_t size;  ///< It tells the versions apart: 12 is OS/2 1, 16 and 64 are OS/2 2, the others Windows.
  std::size_t width = 0;
  std::size_t height = 0;
  bool top_down = false;
  unsigned bits = 0;
  unsigned coding = plain;
  std::array<std::uint32_t, 4> masks{};  ///< The bits of red, green, blue and alpha in a pixel.
};

BmpHeader::BmpHeader(Bytes file)
    : pixels_at(number_at<std::uint32_t>(file, 10)), size(number_at<std::uint32_t>(file, 14)) {
  constexpr std::array<std::size_t, 8> known_sizes{12, 16, 40, 52, 56, 64, 108, 124};
  if (std::ranges::count(known_sizes, size) == 0) refuse_kind(cat("a BMP with a header of ", size, " bytes"));
  if (size == 12) {
    width = number_at<std::uint16_t>(file, 18);
    height = number_at<std::uint16_t>(file, 20);
    bits = number_at<std::uint16_t>(file, 24);
  } else {
    const std::int64_t rows = static_cast<std::int32_t>(number_at<std::uint32_t>(file, 22));
    width = number_at<std::uint32_t>(file, 18);
    height = std::abs(rows);
    top_down = rows < 0;
    bits = number_at<std::uint16_t>(file, 28);
    if (size > 16) coding = number_at<std::uint32_t>(file, 30);
  }

  const bool has_masks =
      (coding == bit_fields || coding == bit_fields_with_alpha) && (bits == 16 || bits == 32);
  const bool is_plain = coding == plain && (bits == 24 || (std::has_single_bit(bits) && bits <= 32));
  if (!has_masks && !is_plain && !(has_runs() && bits == (coding == runs_of_8 ? 8 : 4)))
    refuse_kind(cat("a BMP of ", bits, " bits under compression method ", coding));

  masks = bits == 16 ? std::array{0x7c00U, 0x3e0U, 0x1fU, 0U} : std::array{0xff0000U, 0xff00U, 0xffU, 0U};
  if (bits == 32 && !has_masks) masks[3] = 0xff000000;
  const std::size_t given_masks = !has_masks ? 0 : size >= 56 || coding == bit_fields_with_alpha ? 4 : 3;
  for (std::size_t k = 0; k < given_masks; ++k) masks[k] = number_at<std::uint32_t>(file, 54 + 4 * k);
  if (pixels_at < std::max(file_header_size + size, has_masks ? 54 + 4 * given_masks : 0))
    refuse_bmp("damaged (its pixels start inside its header)");
  if ((masks[0] | masks[1] | masks[2]) == 0) refuse_bmp("damaged (its pixels have no bits of colour)");
}

/// Rows are padded to four bytes, which some writers leave out after the last.
Bytes stored_row(Bytes file, const BmpHeader& header, std::size_t stored) {
  const std::size_t bytes = divide_up(header.width * header.bits, 8);
  return part_of(file, header.pixels_at + stored * round_up(bytes, 4), bytes);
}

/// Index `k` of those that are packed into `bytes`, from the high bits down.
std::size_t index_at(Bytes bytes, std::size_t k, unsigned bits) {
  return std::to_integer<unsigned>(bytes[k * bits / 8]) >> (8 - bits - k * bits % 8) & ((1U << bits) - 1);
}

/// Calls `put(x, stored row, index)` for each pixel of run-length coded data. It may skip pixels.
template <class Put>
void expand_runs(Bytes file, const BmpHeader& header, Put&& put) {
  enum Escape { end_of_row, end_of_image, skip };
  std::size_t at = header.pixels_at;
  const auto take = [&](std::size_t count) { return part_of(file, std::exchange(at, at + count), count); };
  for (std::size_t x = 0, y = 0; y < header.height && (y + 1 < header.height || x < header.width);) {
    const auto count = std::to_integer<std::size_t>(take(1)[0]);
    const Bytes value = take(1);
    const auto escape = std::to_integer<std::size_t>(value[0]);
    if (count > 0) {
      for (std::size_t k = 0; k < count; ++k)
        put(x++, y, index_at(value, k % (8 / header.bits), header.bits));
    } else if (escape == end_of_row) {
      x = 0;
      ++y;
    } else if (escape == end_of_image) {
      return;
    } else if (escape == skip) {
      x += std::to_integer<std::size_t>(take(1)[0]);
      y += std::to_integer<std::size_t>(take(1)[0]);
    } else {
      const Bytes literal = take(2 * divide_up(escape * header.bits, 16));
      for (std::size_t k = 0; k < escape; ++k) put(x++, y, index_at(literal, k, header.bits));
    }
  }
}

Image read_indexed(Bytes file, const BmpHeader& header, Warnings& warnings) {
  const std::size_t entry = header.size == 12 ? 3 : 4;
  const Bytes palette =
      part_of(file, file_header_size + header.size, header.pixels_at - file_header_size - header.size);
  Image image({header.width, header.height, 3});
  std::size_t given = 0;
  const auto put = [&](std::size_t x, std::size_t stored, std::size_t index) {
    if (x >= header.width) return;  // Some writers code a row's padding too.
    if (index >= palette.size() / entry) refuse_bmp("damaged (a pixel's colour is not in its palette)");
    std::reverse_copy(&palette[index * entry], &palette[index * entry] + 3,
                      image.row(header.row(stored)) + 3 * x);
    ++given;
  };
  for (std::size_t y = 0; y < header.height; ++y) {
    const Bytes row = header.has_runs() ? Bytes{} : stored_row(file, header, y);
    for (std::size_t x = 0; x < header.width; ++x) put(x, y, row.empty() ? 0 : index_at(row, x, header.bits));
  }
  if (!header.has_runs()) return image;
  given = 0;
  expand_runs(file, header, put);
  if (given < header.width * header.height)
    warnings.emplace_back("the BMP skips some pixels, which got the first colour of its palette");
  return image;
}

/// A channel's bits in a pixel.
class BitField {
 public:
  BitField(std::uint32_t mask = 0) : mask_(mask), shift_(mask == 0 ? 0 : std::countr_zero(mask)) {}
  int width() const { return static_cast<int>(std::bit_width(mask_ >> shift_)); }

  /// Widened by repeating its bits, so that all ones stay all ones.
  template <class Sample>
  Sample of(std::uint32_t pixel) const {
    constexpr int wanted = 8 * sizeof(Sample);
    std::uint64_t value = (pixel & mask_) >> shift_;
    int filled = mask_ == 0 ? wanted : width();
    for (; filled < wanted; filled *= 2) value |= value << filled;
    return static_cast<Sample>(value >> (filled - wanted));
  }

 private:
  std::uint32_t mask_;
  int shift_;
};

template <class Sample>
Image read_direct(Bytes file, const BmpHeader& header, const std::array<BitField, 4>& fields) {
  const int channels = header.masks[3] != 0 ? 4 : 3;
  Image image({header.width, header.height, channels, sizeof(Sample) == 1 ? SampleType::u8 : SampleType::u16,
               channels == 4});
  const std::size_t pixel_bytes = header.bits / 8;
  bool has_alpha = header.coding != plain;  // In a plain file, a fourth byte that is always 0 is padding.
  for (std::size_t y = 0; y < header.height; ++y) {
    const Bytes row = stored_row(file, header, y);
    auto* sample = image.row<Sample>(header.row(y));
    for (std::size_t at = 0; at < row.size(); at += pixel_bytes) {
      std::uint32_t pixel = 0;
      for (std::size_t k = 0; k < pixel_bytes; ++k)
        pixel |= std::to_integer<std::uint32_t>(row[at + k]) << 8 * k;
      for (int c = 0; c < channels; ++c) *sample++ = fields[c].of<Sample>(pixel);
      has_alpha = has_alpha || (pixel & header.masks[3]) != 0;
    }
  }
  if (channels == 4 && !has_alpha) make_opaque(image);
  return image;
}

}  // namespace

Image decode_bmp(Bytes file, const ReadOptions& options, Warnings& warnings) {
  const BmpHeader header(file);
  // Runs hold up to 128 pixels a byte, and may skip more.
  require_believable(header.width, header.height,
                     header.has_runs() ? 4096 * file.size() : 8 * file.size() / header.bits);
  if (const std::size_t end = number_at<std::uint32_t>(file, 2);
      end > header.pixels_at && end < file.size() && as_text(file.subspan(end)).starts_with("BM"))
    require_one_image(options, "the file holds several BMPs, one after another");
  std::array<BitField, 4> fields;
  std::ranges::copy(header.masks, fields.begin());
  const bool deep = std::ranges::any_of(fields, [](const BitField& field) { return field.width() > 8; });
  Image image = header.bits <= 8 ? read_indexed(file, header, warnings)
                : deep           ? read_direct<std::uint16_t>(file, header, fields)
                                 : read_direct<std::uint8_t>(file, header, fields);
  // The largest header may say that a profile is embedded, and then gives its place and its size.
  if (header.size == 124 && as_text(part_of(file, 70, 4)) == "DEBM") {
    const Bytes profile = part_of(file, file_header_size + number_at<std::uint32_t>(file, 126),
                                  number_at<std::uint32_t>(file, 130));
    image.metadata().profile.assign(profile.begin(), profile.end());
  }
  return image;
}

}  // namespace clfilter::detail
