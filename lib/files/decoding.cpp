// What several decoders share.

#include <clfilter/error.hpp>

#include <cstring>

#include "files/codecs.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter {

PaletteUse parse_palette_use(std::string_view text) {
  const std::string name = detail::lower_case(text);
  if (name == "auto") return PaletteUse::automatic;
  if (name == "classes") return PaletteUse::classes;
  if (name == "colours" || name == "colors") return PaletteUse::colours;
  throw InvalidArgument(
      detail::cat("unknown use of a palette ", detail::in_quotes(text), "; use auto, classes or colours"));
}

namespace detail {

void require_one_image(const ReadOptions& options, std::string_view what) {
  if (options.series == 0U) return;
  throw FileError(Message(cat(what, "; split it into a file for each picture, or read the first alone with "))
                  << Mention{"series", "0"});
}

std::size_t chosen_series(const ReadOptions& options, std::size_t count, const std::string& joined_axes) {
  if (count == 1 && options.series_is_optional) return 0;
  if (options.series.value_or(0) >= count)
    throw FileError(Message() << Mention{"series"}
                              << cat(": there is no series ", options.series.value_or(0),
                                     "; clfilter can read ", count, " of this file, counted from 0"));
  if (options.series || count == 1) return options.series.value_or(0);
  Message message(cat("the file holds ", count, " images; read one of them with "));
  message << Mention{"series", "0"} << cat(" (up to ", count - 1, ")");
  if (!joined_axes.empty()) message << ", or all as one stack with " << Mention{"axes", joined_axes};
  throw FileError(message);
}

bool is_grey_ramp(const Palette& palette) {
  const auto last = static_cast<double>(palette.colours.size() - 1);
  for (std::size_t k = 0; k < palette.colours.size(); ++k) {
    const auto [red, green, blue, alpha] = palette.colours[k];
    // Writers widen 8 bits to 16 by 256 or by 257.
    const bool is_in_place = std::abs(red - 65535 * static_cast<double>(k) / last) <= 256;
    if (red != green || red != blue || alpha != 65535 || !is_in_place) return false;
  }
  return true;
}

void narrow_integers(Bytes wide, bool is_signed, std::optional<double> nodata, std::byte* to) {
  for (std::size_t k = 0; k < wide.size() / 8; ++k) {
    std::uint64_t bits = 0;
    std::memcpy(&bits, &wide[8 * k], sizeof bits);
    const double value =
        is_signed ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
    const bool fits = value >= INT32_MIN && value <= INT32_MAX;
    if (!fits && value != nodata)
      throw FileError(cat("integers of 64 bits are read as i32, which cannot hold the sample ",
                          with_digits(value, 19), "; save the image as floats, or number its labels anew"));
    const std::int32_t narrow = fits ? static_cast<std::int32_t>(value) : INT32_MIN;
    std::memcpy(to + 4 * k, &narrow, sizeof narrow);
  }
}

std::shared_ptr<const MissingMask> read_mask(Decoder& decoder) {
  const Shape& shape = decoder.shape;
  if (size_of(shape.type) != 1 || shape.slices() > 1)
    throw FileError("its mask is not one page of bits or bytes");
  auto mask = std::make_shared<MissingMask>(MissingMask{shape.channels});
  const std::size_t each =
      decoder.needs_whole ? shape.height : round_up(divide_up(1 << 20, shape.row_bytes()), decoder.grain);
  std::vector<std::byte> rows;
  for (std::size_t first = 0; first < shape.height; first += each) {
    rows.resize(std::min(each, shape.height - first) * shape.row_bytes());
    decoder.read(first, rows.size() / shape.row_bytes(), rows.data());
    for (const std::byte valid : rows) mask->missing.push_back(valid == std::byte{0});
  }
  return mask;
}

}  // namespace detail
}  // namespace clfilter
