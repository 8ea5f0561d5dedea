#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter {
namespace detail {
namespace {

using Decoder = Image (*)(Bytes, Warnings&);

/// Null for a .npy array, which has more to be told.
Decoder decoder_for(std::string_view head) {
  if (head.empty()) throw FileError("the file is empty");
  if (head.starts_with("\x89PNG")) return decode_png;
  if (head.starts_with("\xFF\xD8\xFF")) return decode_jpeg;
  if (is_npy(head)) return nullptr;
  if (head.size() > 2 && head[0] == 'P' && head[1] >= '1' && head[1] <= '6') return decode_pnm;
  if (head.starts_with("BM")) return decode_bmp;
  if (is_tga(as_bytes(head))) return decode_tga;
  throw FileError(
      "not an image that clfilter reads; convert it to PNG, JPEG, BMP, TGA, PBM, PGM, PPM or .npy");
}

template <class Action>
auto naming(const std::filesystem::path& path, Action&& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw FileError(cat(path.string(), ": ", error.what()));
  }
}

Bytes pixels_of(const Image& image) { return {image.row(0), image.shape().bytes()}; }

void require_axes_of_picture(const Shape& shape, const std::string& given) {
  const std::string own = shape.channels > 1 ? "YXC" : "YX";
  if (given.empty() || lower_case(given) == lower_case(own)) return;
  throw InvalidArgument(Message() << Mention{"axes"}
                                  << cat(": this picture's are ", own, ", not ", in_quotes(given)));
}

Image decode_with_axes(Bytes file, const std::string& axes, Warnings& warnings) {
  try {
    const Decoder decoder = decoder_for(as_text(file));
    if (decoder == nullptr) return decode_npy(file, axes);
    Image image = decoder(file, warnings);
    require_axes_of_picture(image.shape(), axes);
    return image;
  } catch (const InvalidArgument& error) {
    throw FileError(error.message());
  }
}

/// True is white.
Image as_bytes_picture(const Image& truths) {
  Image picture(with_type(truths.shape(), SampleType::u8));
  picture.metadata() = truths.metadata();
  std::ranges::transform(pixels_of(truths), picture.row(0),
                         [](std::byte truth) { return truth == std::byte{0} ? truth : std::byte{255}; });
  return picture;
}

/// `warn` with the file's name before each message.
Warn naming_warnings(const std::filesystem::path& path, const Warn& warn) {
  return [=](const std::string& message) {
    if (warn) warn(cat(path.string(), ": ", message));
  };
}

void warn_of_losses(Format format, const Image& image, const Warn& warn) {
  if (!warn) return;
  if (format != Format::png && has_colour_profile(image.metadata())) warn(profile_is_dropped);
  if (format != Format::npy && image.shape().width * image.shape().height > most_file_pixels)
    warn("clfilter cannot read a picture of more than 2^30 pixels back; .npy has no such limit");
}

}  // namespace

void refuse_kind(std::string_view kind) {
  throw FileError(cat("clfilter does not read ", kind, "; save it as PNG"));
}

void require_believable(std::size_t width, std::size_t height, std::size_t most_held) {
  if (width == 0 || height == 0) throw FileError("the image has no pixels");
  if (width > most_file_pixels / height) {
    throw FileError(cat("the image declares ", width, " x ", height,
                        " pixels, beyond the limit of 2^30; use .npy for larger ones"));
  }
  if (width * height > most_held)
    throw FileError(cat("the file is cut off: it is too short for ", width, " x ", height, " pixels"));
}

}  // namespace detail

Format format_of(const std::filesystem::path& path) {
  const std::string extension = detail::lower_case(path.extension().string());
  if (extension == ".png") return Format::png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::jpeg;
  if (extension == ".bmp") return Format::bmp;
  if (extension == ".tga") return Format::tga;
  if (extension == ".npy") return Format::npy;
  throw InvalidArgument(detail::cat(
      path.string(),
      ": the extension names no format that clfilter writes; use .png, .jpg, .bmp, .tga or .npy"));
}

void require_writable(Format format, const Shape& shape) {
  using detail::cat;
  if (format == Format::npy) return;
  const char* name = std::array{"PNG", "JPEG", "BMP", "TGA"}.at(static_cast<std::size_t>(format));
  if (shape.slices() > 1 || shape.channels > 4) {
    throw InvalidArgument(
        cat(name, " holds one picture of up to 4 channels, not ", to_string(shape), "; write .npy"));
  }
  if (shape.type != SampleType::u8 && shape.type != SampleType::u16 && shape.type != SampleType::boolean) {
    throw InvalidArgument(
        Message(cat(name, " cannot hold ", to_string(shape.type), " samples; write .npy, or use "))
        << Mention{"type", "u8"});
  }
  if (format != Format::png && shape.type == SampleType::u16) {
    throw InvalidArgument(Message(cat(name, " cannot hold 16 bits; write .png, or use "))
                          << Mention{"type", "u8"});
  }
  if ((format == Format::jpeg && shape.channels % 2 == 0) || (format == Format::bmp && shape.channels == 2)) {
    throw InvalidArgument(
        cat(name, " cannot hold ", shape.channels == 2 ? "grey with " : "", "alpha; write .png"));
  }
  const std::size_t longest = format == Format::jpeg ? 65500 : format == Format::tga ? 65535 : INT32_MAX;
  const bool by_stb = format == Format::bmp || format == Format::tga;
  if (std::max(shape.width, shape.height) > longest ||
      (by_stb && shape.width * shape.height * 4 >= detail::most_stb_bytes)) {
    throw InvalidArgument(
        cat(name, " cannot hold ", shape.width, " x ", shape.height, " pixels; write .npy"));
  }
}

Image decode_image(std::span<const std::byte> file, const ReadOptions& options) {
  detail::Warnings warnings;
  Image image = detail::decode_with_axes(file, options.axes, warnings);
  for (const std::string& warning : warnings) {
    if (options.warn) options.warn(warning);
  }
  return image;
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options) {
  const std::string file = detail::read_file(path, [&](std::string_view head) {
    detail::naming(path, [&] { return detail::decoder_for(head); });
    return std::size_t{detail::is_npy(head) ? 64U : 4U} << 30;
  });
  return detail::naming(path, [&] {
    return decode_image(detail::as_bytes(file), {detail::naming_warnings(path, options.warn), options.axes});
  });
}

std::vector<std::byte> encode_image(Format format, const Image& image, const WriteOptions& options) {
  using namespace detail;
  require_writable(format, image.shape());
  if (options.quality < 1 || options.quality > 100)
    throw InvalidArgument(cat("the quality is 1 to 100, not ", options.quality));
  if (options.compression < 0 || options.compression > 9)
    throw InvalidArgument(cat("the compression is 0 to 9, not ", options.compression));
  if (format != Format::npy && image.shape().type == SampleType::boolean)
    return encode_image(format, as_bytes_picture(image), options);
  warn_of_losses(format, image, options.warn);
  if (format == Format::png) return encode_png(image, options.compression);
  if (format == Format::jpeg) return encode_jpeg(image, options.quality);
  if (format != Format::npy) return encode_with_stb(format, image, 0);
  const std::string header = npy_header(image);
  std::vector<std::byte> file(header.size() + image.shape().bytes());
  const auto rearranged = rearranged_for_npy(image);
  std::ranges::copy(rearranged ? Bytes(*rearranged) : pixels_of(image),
                    std::ranges::copy(as_bytes(header), file.begin()).out);
  return file;
}

void write_image(const std::filesystem::path& path, const Image& image, const WriteOptions& options) {
  using namespace detail;
  const Format format = format_of(path);
  const WriteOptions named{options.quality, options.compression, naming_warnings(path, options.warn)};
  if (format != Format::npy) return replace_file(path, {encode_image(format, image, named)}, named.warn);
  warn_of_losses(format, image, named.warn);
  const auto rearranged = rearranged_for_npy(image);
  replace_file(path, {as_bytes(npy_header(image)), rearranged ? Bytes(*rearranged) : pixels_of(image)},
               named.warn);
}

}  // namespace clfilter
