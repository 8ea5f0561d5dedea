// PBM, PGM and PPM. stb_image swaps the bytes of their 16-bit samples, and ignores their white level.

#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_pnm() { throw FileError("the PBM, PGM or PPM is damaged or cut off"); }

std::string_view after_blanks_and_comments(std::string_view text) {
  while (!text.empty() && (text[0] == '#' || is_blank(text[0])))
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  return text;
}

/// The next decimal number, of at most `most_digits`.
std::size_t take_number(std::string_view& text, std::size_t most_digits = SIZE_MAX) {
  text = after_blanks_and_comments(text);
  std::uint32_t value = 0;
  const auto [end, error] =
      std::from_chars(text.data(), text.data() + std::min(text.size(), most_digits), value);
  if (error != std::errc{}) refuse_pnm();
  text.remove_prefix(end - text.data());
  return value;
}

/// Takes the `size` bytes of binary samples from `text`, which follows the header's last number.
///
/// The format puts one blank between the two, but writers also put CRLF or a comment there. A sample can look
/// like either, so the file's length decides.
Bytes take_samples(std::string_view& text, std::size_t size) {
  if (text.size() <= size) refuse_pnm();
  const std::string_view gap = text.substr(0, text.size() - size);
  const std::string_view beyond = text.substr(size + 1);  // What is left over, if the gap is one blank.
  const bool gap_is_filler = is_blank(gap.back()) && after_blanks_and_comments(gap).empty();
  const bool looks_like_more =
      gap.starts_with("\r\n") ||
      (gap.substr(0, 3).find('#') != std::string_view::npos && gap.find('\n', 2) != std::string_view::npos);
  const bool both_fit = gap_is_filler && !beyond.empty() && std::ranges::all_of(beyond, is_blank);
  if ((looks_like_more && !gap_is_filler) || (both_fit && !looks_like_more)) {
    throw FileError(
        "it is unclear where the samples start, because more than one blank follows the header and further "
        "bytes follow the samples; save the file again");
  }
  if (!gap_is_filler && !is_blank(text[0])) refuse_pnm();
  const std::size_t start = gap_is_filler ? gap.size() : 1;
  const Bytes samples = as_bytes(text.substr(start, size));
  text.remove_prefix(start + size);
  return samples;
}

/// In a PBM, 1 is black.
void read_bits(std::string_view& text, bool binary, Image& image) {
  const Shape& shape = image.shape();
  const std::size_t pitch = divide_up(shape.width, 8);
  const Bytes packed = binary ? take_samples(text, pitch * shape.height) : Bytes{};
  for (std::size_t y = 0; y < shape.height; ++y) {
    for (std::size_t x = 0; x < shape.width; ++x) {
      const std::size_t bit = binary
                                  ? std::to_integer<std::size_t>(packed[y * pitch + x / 8]) >> (7 - x % 8) & 1
                                  : take_number(text, 1);
      if (bit > 1) refuse_pnm();
      image.row<std::uint8_t>(y)[x] = bit == 1 ? 0 : 255;
    }
  }
}

template <class Sample>
void read_levels(std::string_view& text, bool binary, std::size_t white, Image& image) {
  constexpr std::size_t top = std::numeric_limits<Sample>::max();
  const Shape& shape = image.shape();
  const Bytes samples = binary ? take_samples(text, shape.bytes()) : Bytes{};
  for (std::size_t k = 0, count = shape.row_samples() * shape.height; k < count; ++k) {
    const std::size_t value =
        binary ? read_number<Sample>(samples, k * sizeof(Sample), true) : take_number(text);
    if (value > white) refuse_pnm();
    image.row<Sample>(0)[k] = static_cast<Sample>(white == top ? value : (value * top + white / 2) / white);
  }
}

class PpmEncoder final : public Encoder {
 public:
  explicit PpmEncoder(const EncoderSetup& setup) : output_(setup.output), shape_(setup.shape) {}

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    if (first == 0)
      output_.append(as_bytes(cat(shape_.channels == 1 ? "P5\n" : "P6\n", shape_.width, " ", shape_.height,
                                  "\n", full_scale(shape_.type), "\n")));
    const Bytes samples(from, rows * shape_.row_bytes());
    if (shape_.type == SampleType::u8) return output_.append(samples);
    std::vector<std::byte> high_first(samples.size());
    for (std::size_t k = 0; k < samples.size(); ++k) high_first[k] = samples[k ^ 1];
    output_.append(high_first);
  }

 private:
  Output& output_;
  Shape shape_;
};

}  // namespace

std::unique_ptr<Encoder> make_ppm_encoder(const EncoderSetup& setup) {
  return std::make_unique<PpmEncoder>(setup);
}

Image decode_pnm(Bytes file, const ReadOptions& options, Warnings&) {
  std::string_view text = as_text(file);
  if (text.size() < 2) refuse_pnm();
  const char kind = text[1];
  const bool binary = kind >= '4';
  const bool bitmap = kind == '1' || kind == '4';
  text.remove_prefix(2);
  const std::size_t width = take_number(text);
  const std::size_t height = take_number(text);
  const std::size_t white = bitmap ? 1 : take_number(text);
  if (white == 0 || white > 65535 || text.empty()) refuse_pnm();
  const Shape shape{width, height, kind == '3' || kind == '6' ? 3 : 1,
                    white > 255 ? SampleType::u16 : SampleType::u8};
  require_believable(width, height, (text.size() - 1) * (kind == '4' ? 8 : 1) / shape.pixel_bytes());

  Image image(shape);
  if (bitmap) {
    read_bits(text, binary, image);
  } else if (white > 255) {
    read_levels<std::uint16_t>(text, binary, white, image);
  } else {
    read_levels<std::uint8_t>(text, binary, white, image);
  }
  if (const std::string_view rest = after_blanks_and_comments(text); rest.size() > 8 && rest[0] == 'P')
    require_one_image(options, "the file holds several pictures, one after another");
  return image;
}

}  // namespace clfilter::detail
