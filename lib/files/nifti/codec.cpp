// A NIfTI file is a header, perhaps some extensions, and then the samples as one array. libnifti reads whole
// files by their names alone, so the array is streamed here.

#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include <bit>

#include "files/array_order.hpp"
#include "files/gzip.hpp"
#include "files/nifti/header.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

constexpr bool is_big_endian_machine = std::endian::native == std::endian::big;

[[noreturn]] void refuse_short_scan() {
  throw FileError("the NIfTI file is cut off: it is too short for its size");
}

/// A packed file goes from start to end once, so all rows come at once if their samples lie apart.
std::size_t grain_for(const NiftiHeader& header, bool is_packed) {
  const ArrayOrder order(header.shape, header.axes());
  return is_packed && !order.is_plain() ? all_rows(header.shape) : order.grain();
}

class NiftiDecoder final : public Decoder {
 public:
  NiftiDecoder(InputFile& file, const std::string& axes) : file_(file) {
    if (is_gzip(file.text(0, 3))) packed_.emplace(file);
    const std::string head = text_at(0, nifti_header_bytes(2));
    const int version = nifti_version_of(head);
    if (version == 0) throw FileError("the file is packed by gzip, and holds no NIfTI scan; unpack it first");
    if (head.size() < nifti_header_bytes(version)) refuse_short_scan();
    header_ = read_nifti_header(head);
    require_room();
    format = "NIfTI";
    shape = header_.shape;
    metadata = header_.metadata;
    if (!metadata.calibration.empty())
      metadata.calibration.resize(shape.channels, Calibration(metadata.calibration[0]));
    if (head[nifti_header_bytes(version) - 4] != 0) read_extensions(nifti_header_bytes(version));
    if (const std::string own = axes_of(shape, metadata);
        !axes.empty() && lower_case(axes) != lower_case(own))
      throw InvalidArgument(Message()
                            << Mention{"axes"} << cat(": this scan's are ", own, ", not ", in_quotes(axes)));
    grain = grain_for(header_, packed_.has_value());
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    std::vector<std::byte> wide(header_.wide_sign ? rows * stored().row_bytes() : 0);
    const std::span samples(header_.wide_sign ? wide.data() : to, rows * stored().row_bytes());
    ArrayOrder(stored(), header_.axes())
        .gather(first, rows, samples.data(), [&](std::size_t offset, std::span<std::byte> run) {
          if (!packed_) return file_.read(header_.data_start + offset, run);
          if (packed_->read(header_.data_start + offset, run) < run.size()) refuse_short_scan();
        });
    if (packed_ && first + rows == all_rows(shape)) packed_->finish();
    if (header_.is_swapped) swap_bytes(samples, size_of(stored().type));
    narrow_integers(wide, header_.wide_sign.value_or(false), std::nullopt, to);
  }

 private:
  /// Integers of 64 bits are moved as doubles, which have their size.
  Shape stored() const {
    return header_.wide_sign ? with_type(header_.shape, SampleType::f64) : header_.shape;
  }

  std::string text_at(std::size_t offset, std::size_t most) {
    if (!packed_) return file_.text(offset, most);
    std::string text(most, '\0');
    text.resize(packed_->read(offset, std::as_writable_bytes(std::span(text))));
    return text;
  }

  void require_room() const {
    const std::size_t most = file_.size() * (packed_ ? GzipReader::best_ratio : 1);
    const Shape all = stored();
    std::size_t room = most - std::min(most, header_.data_start);
    for (const std::size_t size : {all.pixel_bytes(), all.width, all.height, all.depth, all.frames})
      room /= size;
    if (room == 0) refuse_short_scan();
  }

  /// Each has its length and its code, and then its bytes.
  void read_extensions(std::size_t start) {
    const std::string all = text_at(start, header_.data_start - start);
    const bool is_big_endian = header_.is_swapped != is_big_endian_machine;
    for (std::string_view rest = all; rest.size() >= 16;) {
      const auto length = read_number<std::uint32_t>(as_bytes(rest), 0, is_big_endian);
      if (length == 0) return;
      if (length < 8 || length > rest.size()) {
        warnings.emplace_back("an extension of the NIfTI header is damaged, and is left out");
        return;
      }
      metadata.scan->extensions.emplace_back(read_number<std::uint32_t>(as_bytes(rest), 4, is_big_endian),
                                             rest.substr(8, length - 8));
      rest.remove_prefix(length);
    }
  }

  InputFile& file_;
  std::optional<GzipReader> packed_;
  NiftiHeader header_;
};

class NiftiEncoder final : public Encoder {
 public:
  NiftiEncoder(const EncoderSetup& setup, bool is_packed)
      : output_(setup.output), header_{setup.shape, setup.metadata} {
    const Shape& shape = setup.shape;
    Metadata& metadata = header_.metadata;
    header_.has_colours = shape.type == SampleType::u8 && shape.channels == (shape.alpha ? 4 : 3) &&
                          metadata.is_rgb.value_or(true);
    if (!metadata.hyperstack) metadata.hyperstack.emplace();
    Scan& scan = metadata.scan ? *metadata.scan : metadata.scan.emplace();
    if (std::max<std::size_t>({shape.width, shape.height, shape.depth, shape.frames,
                               static_cast<std::size_t>(shape.channels)}) > INT16_MAX)
      scan.version = 2;
    std::string extensions{scan.extensions.empty() ? '\0' : '\1', '\0', '\0', '\0'};
    for (const auto& [code, bytes] : scan.extensions) {
      const std::size_t length = round_up(bytes.size() + 8, 16);
      append_number(extensions, length, 4, is_big_endian_machine);
      append_number(extensions, code, 4, is_big_endian_machine);
      extensions.append(bytes).append(length - 8 - bytes.size(), '\0');
    }
    header_.data_start = nifti_header_bytes(scan.version) - 4 + extensions.size();
    const std::string start = nifti_header_as_bytes(header_) + extensions;
    if (is_packed) packed_.emplace(output_, setup.options.compression);
    put(0, as_bytes(start));
    grain = grain_for(header_, is_packed);
  }

  void write(std::size_t first, std::size_t rows, const std::byte* from) override {
    ArrayOrder(header_.shape, header_.axes()).scatter(first, rows, from, [&](std::size_t offset, Bytes run) {
      put(header_.data_start + offset, run);
    });
    if (packed_ && first + rows == all_rows(header_.shape)) packed_->finish();
  }

 private:
  void put(std::size_t offset, Bytes bytes) {
    packed_ ? packed_->append(bytes) : output_.write_at(offset, bytes);
  }

  Output& output_;
  NiftiHeader header_;
  std::optional<GzipWriter> packed_;
};

}  // namespace

std::unique_ptr<Decoder> open_nifti(InputFile& file, const Request& request) {
  return std::make_unique<NiftiDecoder>(file, request.options.axes);
}

std::unique_ptr<Encoder> make_nifti_encoder(Format format, const EncoderSetup& setup) {
  return std::make_unique<NiftiEncoder>(setup, format == Format::nifti_gz);
}

}  // namespace clfilter::detail
