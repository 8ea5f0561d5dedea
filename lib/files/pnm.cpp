// PGM and PPM. stb_image swaps the bytes of their 16-bit samples, and ignores their white level.

#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_pnm() { throw FileError("the PGM or PPM is damaged or cut off"); }

/// The next decimal number, after any space and comments.
std::size_t take_number(std::string_view& text) {
  while (!text.empty() && (text[0] == '#' || text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r'))) {
    text.remove_prefix(text[0] == '#' ? std::min(text.find_first_of("\r\n"), text.size()) : 1);
  }
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{}) refuse_pnm();
  text.remove_prefix(end - text.data());
  return value;
}

}  // namespace

Image decode_pnm(Bytes file) {
  std::string_view text = as_text(file);
  if (text.size() < 2) refuse_pnm();
  const bool binary = text[1] >= '5';
  const int channels = text[1] == '3' || text[1] == '6' ? 3 : 1;
  text.remove_prefix(2);
  const std::size_t width = take_number(text);
  const std::size_t height = take_number(text);
  const std::size_t white = take_number(text);
  if (white == 0 || white > 65535 || text.empty()) refuse_pnm();
  const Shape shape{width, height, channels, white > 255 ? SampleType::u16 : SampleType::u8};
  require_believable(width, height, (text.size() - 1) / shape.pixel_bytes());
  // A header that was written with CRLF has one byte more before the samples.
  if (binary) text.remove_prefix(text.starts_with("\r\n") && text.size() == shape.bytes() + 2 ? 2 : 1);

  Image image(shape);
  visit_type(shape.type, [&]<class Sample>(Sample) {
    if constexpr (std::is_integral_v<Sample>) {
      constexpr std::size_t top = std::numeric_limits<Sample>::max();
      for (std::size_t k = 0, count = shape.row_samples() * height; k < count; ++k) {
        const std::size_t value =
            binary ? read_number<Sample>(as_bytes(text), k * sizeof(Sample), true) : take_number(text);
        if (value > white) refuse_pnm();
        image.row<Sample>(0)[k] =
            static_cast<Sample>(white == top ? value : (value * top + white / 2) / white);
      }
    }
  });
  return image;
}

}  // namespace clfilter::detail
