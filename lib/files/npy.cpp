// NumPy's format: a Python dictionary of descr, fortran_order and shape, and then the samples.

#include <clfilter/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

#include <clfilter/axes.hpp>

#include <numeric>
#include <valarray>

#include "files/codecs.hpp"
#include "files/rearrange.hpp"
#include "values/sample_types.hpp"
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
  if (sizes.empty() || std::ranges::count(sizes, 0) != 0) {
    throw FileError(cat("the array's shape is ", in_quotes(npy_field(header, "shape", ")")),
                        "; it must have an axis, and no size of 0"));
  }
  return sizes;
}

/// A file, as far as its header describes it.
struct NpyArray {
  explicit NpyArray(Bytes file) {
    if (file.size() < 12) refuse_header();
    const bool short_length = file[6] == std::byte{1};
    const std::size_t start = short_length ? 10 : 12;
    const std::size_t length = short_length ? read_number<std::uint16_t>(file, 8, false)
                                            : read_number<std::uint32_t>(file, 8, false);
    if (length > std::min<std::size_t>(file.size() - start, 65535)) refuse_header();
    const std::string_view header = as_text(file.subspan(start, length));
    descr = npy_field(header, "descr", "'\"");
    const std::string_view code = descr.size() == 3 ? descr.substr(1) : "";
    const auto* known = std::ranges::find(sample_types, code, &SampleTraits::numpy_code);
    if (known != sample_types.end()) type = known->type;
    if (!type && code != "i8" && code != "u8") refuse_type();
    item_bytes = code[1] - '0';
    const std::string_view order = after_key(header, "fortran_order");
    is_fortran = order.starts_with("True");
    if (!is_fortran && !order.starts_with("False")) refuse_header();
    sizes = npy_sizes(header);
    data = file.subspan(start + length);
    require_whole();
  }

  [[noreturn]] void refuse_type() const {
    throw FileError(cat("the array's dtype is ", in_quotes(descr),
                        "; save it as bool, as floats or as integers of up to 32 bits, with astype()"));
  }

  void require_whole() const {
    std::size_t bytes = item_bytes;
    for (const std::size_t size : sizes) {
      if (size > data.size() / bytes)
        throw FileError("the .npy file is cut off: it is too short for its shape");
      bytes *= size;
    }
    if (bytes != data.size())
      throw FileError("the .npy file holds more data than its shape; it is damaged, or several arrays");
  }

  /// In the machine's byte order, with the axes in the order of their numbers in `order`.
  void copy_to(std::byte* to, const std::vector<std::size_t>& order) const {
    std::vector<SourceAxis> axes;
    for (const std::size_t axis : order) {
      const auto faster = is_fortran ? std::span(sizes).first(axis) : std::span(sizes).subspan(axis + 1);
      axes.push_back(
          {sizes[axis], std::reduce(faster.begin(), faster.end(), std::size_t{1}, std::multiplies())});
    }
    rearrange(data.data(), axes, item_bytes, to);
    const std::span copied(to, data.size());
    if (descr[0] == (native_order == '<' ? '>' : '<')) {
      for (std::size_t at = 0; at < copied.size(); at += item_bytes)
        std::ranges::reverse(copied.subspan(at, item_bytes));
    }
    if (type != SampleType::boolean) return;
    for (std::byte& truth : copied) truth = std::min(truth, std::byte{1});
  }

  std::string_view descr;
  std::optional<SampleType> type;  ///< Nothing for integers of 64 bits.
  std::size_t item_bytes;
  bool is_fortran;
  std::vector<std::size_t> sizes;
  Bytes data;
};

/// The order in which an image holds its axes.
constexpr std::string_view image_axes = "TZYXC";

/// Those that the image was read with, and any others that it needs.
std::string axes_to_write(const Image& image) {
  const Shape& shape = image.shape();
  const Metadata& metadata = image.metadata();
  const std::string& named = metadata.axis_letters;
  std::string needed;
  std::string usual;
  for (const char axis : image_axes) {
    const bool is_needed = size_along(shape, axis) > 1 || axis == 'X';
    const bool is_usual = (axis == 'Y' && metadata.axes != 1) || (axis == 'Z' && shape.is_volume()) ||
                          (axis == 'C' && metadata.axes == 3 && named.empty());
    if (is_needed) needed += axis;
    if (is_needed || is_usual) usual += axis;
  }
  if (named.empty() || needed.find_first_not_of(named) != std::string::npos)
    return usual == "XC" ? "YXC" : usual;
  return axes_for(std::vector<std::size_t>(named.size(), 1), named);
}

}  // namespace

Image decode_npy(Bytes file, std::string_view axes) {
  const NpyArray array(file);
  if (!array.type) array.refuse_type();
  const std::string letters = axes_for(array.sizes, axes);
  Image image(shape_for(array.sizes, letters, *array.type));
  image.metadata().axes = static_cast<int>(letters.size());
  if (!axes.empty()) image.metadata().axis_letters = letters;
  std::vector<std::size_t> order;
  for (const char axis : image_axes) {
    if (letters.find(axis) != std::string::npos) order.push_back(letters.find(axis));
  }
  array.copy_to(image.row(0), order);
  return image;
}

NumberArray decode_npy_numbers(Bytes file) {
  const NpyArray array(file);
  std::vector<std::size_t> order(array.sizes.size());
  std::iota(order.begin(), order.end(), 0);
  NumberArray numbers{array.sizes, std::vector<double>(array.data.size() / array.item_bytes)};
  const auto widen = [&]<class Item>(Item) {
    auto items = std::valarray<Item>(numbers.values.size());
    array.copy_to(reinterpret_cast<std::byte*>(&items[0]), order);
    for (std::size_t k = 0; k < numbers.values.size(); ++k) numbers.values[k] = static_cast<double>(items[k]);
  };
  if (array.type) {
    visit_type(*array.type, widen);
  } else if (array.descr[1] == 'i') {
    widen(std::int64_t{});
  } else {
    widen(std::uint64_t{});
  }
  return numbers;
}

std::optional<std::vector<std::byte>> rearranged_for_npy(const Image& image) {
  const Shape& shape = image.shape();
  std::vector<SourceAxis> axes;
  for (const char axis : axes_to_write(image)) {
    std::size_t step = 1;
    for (const char faster : image_axes.substr(image_axes.find(axis) + 1)) step *= size_along(shape, faster);
    if (size_along(shape, axis) > 1) axes.push_back({size_along(shape, axis), step});
  }
  if (std::ranges::is_sorted(axes, std::greater(), &SourceAxis::step)) return std::nullopt;
  std::vector<std::byte> samples(shape.bytes());
  rearrange(image.row(0), axes, size_of(shape.type), samples.data());
  return samples;
}

std::string npy_header(const Image& image) {
  const Shape& shape = image.shape();
  const std::string axes = axes_to_write(image);
  std::string sizes;
  for (const char axis : axes) sizes += cat(sizes.empty() ? "" : ", ", size_along(shape, axis));
  std::string header = cat("\x93NUMPY\x01...{'descr': '", size_of(shape.type) == 1 ? '|' : native_order,
                           sample_traits(shape.type).numpy_code, "', 'fortran_order': False, 'shape': (",
                           sizes, axes.size() == 1 ? "," : "", "), }");
  header.resize(127, ' ');
  header += '\n';
  header[7] = header[9] = 0;
  header[8] = static_cast<char>(header.size() - 10);
  return header;
}

}  // namespace clfilter::detail
