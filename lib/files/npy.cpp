// NumPy's format: a Python dictionary of descr, fortran_order and shape, and then the samples.

#include <clfilter/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {
namespace {

constexpr char native_order = std::endian::native == std::endian::big ? '>' : '<';

[[noreturn]] void refuse_header() { throw FileError("the .npy header is damaged or cut off"); }

/// All of the header that follows `key` and its colon.
std::string_view after_key(std::string_view header, std::string_view key) {
  const std::size_t colon = header.find(':', header.find(key));
  if (colon == std::string_view::npos) refuse_header();
  return trim(header.substr(colon + 1));
}

/// The value of `key` without the quotes or brackets around it, of which `closers` has the second.
std::string_view npy_field(std::string_view header, std::string_view key, std::string_view closers) {
  const std::string_view value = after_key(header, key);
  const std::size_t end = value.find_first_of(closers, 1);
  if (end == std::string_view::npos) refuse_header();
  return value.substr(1, end - 1);
}

std::vector<std::size_t> npy_sizes(std::string_view header) {
  std::vector<std::size_t> sizes;
  for (std::string_view part : split(npy_field(header, "shape", ")"), ',')) {
    if (part.ends_with('L')) part.remove_suffix(1);
    if (part.empty()) continue;
    const auto size = to_number<std::size_t>(part);
    if (!size) refuse_header();
    sizes.push_back(*size);
  }
  if (sizes.empty() || sizes.size() > 3 || (sizes.size() == 3 && sizes[2] > 4) ||
      std::ranges::count(sizes, 0) != 0) {
    throw FileError(cat("the array's shape is ", in_quotes(npy_field(header, "shape", ")")),
                        "; it must be N, H x W or H x W x C, with 1 to 4 channels and no size of 0"));
  }
  return sizes;
}

/// Copies items of `size` bytes into C order and the machine's byte order.
void arrange(Bytes data, std::size_t size, bool fortran, bool swapped, const Shape& shape, std::byte* to) {
  if (!fortran && !swapped) {
    std::memcpy(to, data.data(), data.size());
    return;
  }
  const auto channels = static_cast<std::size_t>(shape.channels);
  for (std::size_t y = 0, k = 0; y < shape.height; ++y) {
    for (std::size_t x = 0; x < shape.row_samples(); ++x, ++k, to += size) {
      const std::size_t from = fortran ? (x % channels * shape.width + x / channels) * shape.height + y : k;
      std::memcpy(to, &data[from * size], size);
      if (swapped) std::reverse(to, to + size);
    }
  }
}

double integer_at(Bytes item, bool is_signed, bool big_endian) {
  std::uint64_t bits =
      is_signed && (big_endian ? item.front() : item.back()) >= std::byte{128} ? ~std::uint64_t{0} : 0;
  for (std::size_t k = 0; k < item.size(); ++k)
    bits = bits << 8 | std::to_integer<unsigned>(item[big_endian ? k : item.size() - 1 - k]);
  return is_signed ? static_cast<double>(static_cast<std::int64_t>(bits)) : static_cast<double>(bits);
}

}  // namespace

Image decode_npy(Bytes file, bool any_number) {
  if (file.size() < 12) refuse_header();
  const bool short_length = file[6] == std::byte{1};
  const std::size_t start = short_length ? 10 : 12;
  const std::size_t length =
      short_length ? read_number<std::uint16_t>(file, 8, false) : read_number<std::uint32_t>(file, 8, false);
  if (length > std::min<std::size_t>(file.size() - start, 65535)) refuse_header();
  const std::string_view header = as_text(file.subspan(start, length));

  const std::string_view descr = npy_field(header, "descr", "'\"");
  const std::string_view code = descr.size() == 3 ? descr.substr(1) : "";
  const auto* known = std::ranges::find(sample_types, code == "b1" ? "u1" : code, &SampleTraits::numpy_code);
  const bool widens = known == sample_types.end();
  constexpr std::array<std::string_view, 6> integers{"i1", "i2", "i4", "i8", "u4", "u8"};
  if (widens && (!any_number || std::ranges::count(integers, code) == 0)) {
    throw FileError(cat("the array's dtype is ", in_quotes(descr),
                        "; save it as uint8, uint16, float32 or float64, with astype()"));
  }
  const std::size_t size = code[1] - '0';
  const std::string_view order = after_key(header, "fortran_order");
  const bool fortran = order.starts_with("True");
  if (!fortran && !order.starts_with("False")) refuse_header();

  const std::vector<std::size_t> sizes = npy_sizes(header);
  const Bytes data = file.subspan(start + length);
  std::size_t bytes = size;
  for (const std::size_t axis : sizes) {
    if (axis > data.size() / bytes)
      throw FileError("the .npy file is cut off: it is too short for its shape");
    bytes *= axis;
  }
  if (bytes != data.size())
    throw FileError("the .npy file holds more data than its shape; it is damaged, or several arrays");
  const Shape shape{sizes[sizes.size() > 1 ? 1 : 0], sizes.size() > 1 ? sizes[0] : 1,
                    sizes.size() > 2 ? static_cast<int>(sizes[2]) : 1,
                    widens ? SampleType::f64 : known->type};

  Image image(shape);
  image.metadata().axes = static_cast<int>(sizes.size());
  const bool big_endian = (descr[0] == '<' || descr[0] == '>' ? descr[0] : native_order) == '>';
  if (!widens) {
    arrange(data, size, fortran, big_endian != (native_order == '>'), shape, image.row(0));
    return image;
  }
  std::vector<double> numbers(bytes / size);
  for (std::size_t k = 0; k < numbers.size(); ++k)
    numbers[k] = integer_at(data.subspan(k * size, size), code[0] == 'i', big_endian);
  arrange(std::as_bytes(std::span(numbers)), sizeof(double), fortran, false, shape, image.row(0));
  return image;
}

std::string npy_header(const Image& image) {
  const Shape& shape = image.shape();
  const int axes = image.metadata().axes;
  std::string sizes = cat(shape.height, ", ", shape.width);
  if (shape.channels > 1 || axes == 3) {
    sizes += cat(", ", shape.channels);
  } else if (shape.height == 1 && axes == 1) {
    sizes = cat(shape.width, ",");
  }
  std::string header =
      cat("\x93NUMPY\x01...{'descr': '", size_of(shape.type) == 1 ? '|' : native_order,
          sample_traits(shape.type).numpy_code, "', 'fortran_order': False, 'shape': (", sizes, "), }");
  header.resize(127, ' ');
  header += '\n';
  header[7] = header[9] = 0;
  header[8] = static_cast<char>(header.size() - 10);
  return header;
}

}  // namespace clfilter::detail
