// NumPy's format: a Python dictionary of descr, fortran_order and shape, and then the samples.

#include <clfilter/error.hpp>

#include <algorithm>
#include <bit>
#include <cstring>

#include <clfilter/axes.hpp>

#include <numeric>
#include <valarray>

#include "files/array_order.hpp"
#include "files/codecs.hpp"
#include "platform/text.hpp"
#include "values/sample_types.hpp"
#include "values/strided_copy.hpp"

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
  /// `file` need only be the start of one of `file_size` bytes.
  NpyArray(Bytes file, std::size_t file_size) {
    if (file.size() < 12) refuse_header();
    const bool short_length = file[6] == std::byte{1};
    const std::size_t start = short_length ? 10 : 12;
    const std::size_t length = short_length ? read_number<std::uint16_t>(file, 8, false)
                                            : read_number<std::uint32_t>(file, 8, false);
    if (length > std::min<std::size_t>(file.size() - start, 65535)) refuse_header();
    const std::string_view header = as_text(file.subspan(start, length));
    descr = npy_field(header, "descr", "'\"");
    const std::string_view code = descr.size() == 3 ? std::string_view(descr).substr(1) : "";
    const auto* known = std::ranges::find(sample_types, code, &SampleTraits::numpy_code);
    if (known != sample_types.end() && known->type != SampleType::bf16) type = known->type;
    if (!type && code != "i8" && code != "u8") refuse_type();
    item_bytes = code[1] - '0';
    const std::string_view order = after_key(header, "fortran_order");
    is_fortran = order.starts_with("True");
    if (!is_fortran && !order.starts_with("False")) refuse_header();
    sizes = npy_sizes(header);
    data_start = start + length;
    data_bytes = file_size - data_start;
    require_whole();
  }

  [[noreturn]] void refuse_type() const {
    throw FileError(cat("the array's dtype is ", in_quotes(descr),
                        "; save it as bool, as floats or as integers, with astype()"));
  }

  void require_whole() const {
    std::size_t bytes = item_bytes;
    for (const std::size_t size : sizes) {
      if (size > data_bytes / bytes)
        throw FileError("the .npy file is cut off: it is too short for its shape");
      bytes *= size;
    }
    if (bytes != data_bytes)
      throw FileError("the .npy file holds more data than its shape; it is damaged, or several arrays");
  }

  /// Brings samples into the machine's byte order, and truths to 0 or 1.
  void make_native(std::span<std::byte> copied) const {
    if (descr[0] == (native_order == '<' ? '>' : '<')) swap_bytes(copied, item_bytes);
    if (type != SampleType::boolean) return;
    for (std::byte& truth : copied) truth = std::min(truth, std::byte{1});
  }

  std::string descr;
  std::optional<SampleType> type;  ///< Nothing for integers of 64 bits.
  std::size_t item_bytes;
  bool is_fortran;
  std::vector<std::size_t> sizes;
  std::size_t data_start, data_bytes;
};

class NpyDecoder final : public Decoder {
 public:
  NpyDecoder(InputFile& file, const std::string& axes)
      : file_(file), array_(as_bytes(file.text(0, 1 << 17)), file.size()) {
    letters_ = axes_for(array_.sizes, axes);
    format = ".npy";
    shape = shape_for(array_.sizes, letters_, array_.type.value_or(SampleType::i32));
    metadata.axes = static_cast<int>(letters_.size());
    if (!axes.empty()) metadata.axis_letters = letters_;
    if (array_.is_fortran) std::ranges::reverse(letters_);
    grain = ArrayOrder(shape, letters_).grain();
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    // Integers of 64 bits are moved as doubles, which have their size.
    Shape stored = shape;
    stored.type = array_.type.value_or(SampleType::f64);
    std::vector<std::byte> wide(array_.type ? 0 : rows * stored.row_bytes());
    const std::span samples(array_.type ? to : wide.data(), rows * stored.row_bytes());
    ArrayOrder(stored, letters_)
        .gather(first, rows, samples.data(), [&](std::size_t offset, std::span<std::byte> run) {
          file_.read(array_.data_start + offset, run);
        });
    array_.make_native(samples);
    narrow_integers(wide, array_.descr[1] == 'i', std::nullopt, to);
  }

 private:
  InputFile& file_;
  NpyArray array_;
  std::string letters_;  ///< As they lie in the file, the slowest first.
};

class NpyEncoder final : public Encoder {
 public:
  explicit NpyEncoder(const EncoderSetup& setup)
      : output_(setup.output), order_(setup.shape, axes_of(setup.shape, setup.metadata)) {
    const Shape& shape = setup.shape;
    const std::string axes = axes_of(shape, setup.metadata);
    std::string sizes;
    for (const char axis : axes) sizes += cat(sizes.empty() ? "" : ", ", size_along(shape, axis));
    std::string header = cat("\x93NUMPY\x01...{'descr': '", size_of(shape.type) == 1 ? '|' : native_order,
                             sample_traits(shape.type).numpy_code, "', 'fortran_order': False, 'shape': (",
                             sizes, axes.size() == 1 ? "," : "", "), }");
    header.resize(header_bytes - 1, ' ');
    header += '\n';
    header[7] = header[9] = 0;
    header[8] = static_cast<char>(header.size() - 10);
    output_.append(as_bytes(header));
    grain = order_.grain();
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    order_.scatter(first, rows, from,
                   [&](std::size_t offset, Bytes run) { output_.write_at(header_bytes + offset, run); });
  }

 private:
  static constexpr std::size_t header_bytes = 128;

  Output& output_;
  ArrayOrder order_;
};

}  // namespace

std::unique_ptr<Decoder> open_npy(InputFile& file, const Request& request) {
  return std::make_unique<NpyDecoder>(file, request.options.axes);
}

std::unique_ptr<Encoder> make_npy_encoder(const EncoderSetup& setup) {
  return std::make_unique<NpyEncoder>(setup);
}

NumberArray decode_npy_numbers(Bytes file) {
  const NpyArray array(file, file.size());
  const std::span sizes(array.sizes);
  const auto stride_over = [&](std::span<const std::size_t> faster) {
    return static_cast<Index>(std::reduce(faster.begin(), faster.end(), array.item_bytes, std::multiplies()));
  };
  std::vector<StridedCopy::Axis> axes(sizes.size());
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const Index stride = stride_over(sizes.subspan(axis + 1));
    axes[axis] = {sizes[axis], array.is_fortran ? stride_over(sizes.first(axis)) : stride, stride};
  }
  NumberArray numbers{array.sizes, std::vector<double>(array.data_bytes / array.item_bytes)};
  const auto widen = [&]<class Item>(Item) {
    auto items = std::valarray<Item>(numbers.values.size());
    const std::span bytes(reinterpret_cast<std::byte*>(&items[0]), array.data_bytes);
    StridedCopy(axes, array.item_bytes).run(&file[array.data_start], bytes.data());
    array.make_native(bytes);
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

}  // namespace clfilter::detail
