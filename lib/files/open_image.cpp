#include "files/open_image.hpp"

#include <cstring>

#include "files/beside.hpp"
#include "files/deflate.hpp"
#include "files/picture_ends.hpp"
#include "files/png_chunks.hpp"
#include "files/xmp.hpp"
#include "platform/descriptor.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace detail {
namespace {

enum class Content { png, jpeg, tiff, npy, nifti, pnm, bmp, tga };

std::optional<Content> content_by_signature(std::string_view head) {
  using namespace std::string_view_literals;
  if (head.starts_with("\x89PNG")) return Content::png;
  if (head.starts_with("\xFF\xD8\xFF")) return Content::jpeg;
  if (std::ranges::count(std::array{"II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv}, head.substr(0, 4)) != 0)
    return Content::tiff;
  if (is_npy(head)) return Content::npy;
  if (is_gzip(head) || nifti_version_of(head) != 0) return Content::nifti;
  return std::nullopt;
}

Content content_of(std::string_view head) {
  if (head.empty()) throw FileError("the file is empty");
  if (const std::optional<Content> content = content_by_signature(head)) return *content;
  if (head.size() > 2 && head[0] == 'P' && head[1] >= '1' && head[1] <= '6') return Content::pnm;
  if (head.starts_with("BM")) return Content::bmp;
  if (is_tga(as_bytes(head))) return Content::tga;
  throw FileError(
      "not an image that clfilter reads; convert it to PNG, JPEG, TIFF, NIfTI, BMP, TGA, PBM, PGM, PPM or "
      ".npy");
}

/// For what is held in memory whole: a pipe, or a format that is not streamed.
constexpr std::size_t most_whole_file = std::size_t{4} << 30;

/// For the formats that one function decodes.
class WholeDecoder final : public Decoder {
 public:
  WholeDecoder(const char* name, Image (*decode)(Bytes, const ReadOptions&, Warnings&), InputFile& file,
               const ReadOptions& options)
      : image_(decode(within_limit(file), options, warnings)) {
    if (options.palette == PaletteUse::classes)
      throw FileError(cat("clfilter reads no classes from a ", name, " file; save it as PNG or TIFF"));
    format = name;
    shape = image_.shape();
    metadata = image_.metadata();
    needs_whole = true;
    file.release();
  }

  void read(std::size_t, std::size_t, std::byte* to) override {
    std::memcpy(to, Image(std::move(image_)).row(0), shape.bytes());
  }

 private:
  static Bytes within_limit(InputFile& file) {
    if (file.size() > most_whole_file)
      throw FileError(cat("the file is larger than the limit of ", most_whole_file >> 20, " MiB"));
    return file.whole();
  }

  Image image_;
};

std::unique_ptr<Decoder> open_picture(Content content, InputFile& file, const Request& request) {
  if (content == Content::png) return open_png(file, request);
  if (content == Content::jpeg) return open_jpeg(file, request);
  if (content == Content::pnm)
    return std::make_unique<WholeDecoder>("PNM", decode_pnm, file, request.options);
  if (content == Content::bmp)
    return std::make_unique<WholeDecoder>("BMP", decode_bmp, file, request.options);
  return std::make_unique<WholeDecoder>("TGA", decode_tga, file, request.options);
}

/// The pictures that follow one another in a pipe.
std::vector<Bytes> pictures_in(Bytes piped) {
  std::vector<Bytes> pictures;
  while (may_be_a_frame(as_text(piped))) {
    pictures.push_back(
        piped.first(length_of_picture([&](std::size_t) { return as_text(piped); }).value_or(piped.size())));
    piped = piped.subspan(pictures.back().size());
  }
  if (pictures.size() > 1 && !trim(as_text(piped)).empty())
    throw FileError(cat("what follows picture ", pictures.size(), " is no PNG, JPEG or PPM"));
  return pictures;
}

/// Several pictures as the frames of a series. The first has the metadata.
class FramesDecoder final : public Decoder {
 public:
  FramesDecoder(std::vector<Bytes> pictures, const ReadOptions& options)
      : pictures_(std::move(pictures)), options_{.palette = options.palette} {
    const ImageInfo first = OpenImage(pictures_[0], options_).info();
    format = "pictures in a pipe";
    shape = first.shape;
    shape.frames = pictures_.size();
    metadata = first.metadata;
    grain = shape.height;
  }

  void read(std::size_t first, std::size_t rows, std::byte* to) override {
    for (std::size_t frame = first / shape.height; frame < (first + rows) / shape.height; ++frame) {
      OpenImage picture(pictures_[frame], options_, cat("picture ", frame + 1));
      Shape own = picture.info().shape;
      own.frames = shape.frames;
      if (own != shape)
        throw FileError(cat("picture ", frame + 1, " is ", to_string(picture.info().shape),
                            ", unlike the first; only standard output takes pictures that differ"));
      to = std::copy_n(picture.read_whole().row(0), shape.row_bytes() * shape.height, to);
    }
  }

 private:
  std::vector<Bytes> pictures_;
  ReadOptions options_;
};

std::unique_ptr<Decoder> open_decoder(InputFile& file, const Request& request) {
  if (!request.options.series && !request.path.empty() && is_stream(request.path)) {
    if (std::vector<Bytes> pictures = pictures_in(file.whole()); pictures.size() > 1)
      return std::make_unique<FramesDecoder>(std::move(pictures), request.options);
  }
  const Content content = content_of(file.text(0, 4096));
  if (content == Content::tiff) return open_tiff(file, request);
  chosen_series(request.options, 1);
  if (content == Content::npy) return open_npy(file, request);
  if (content == Content::nifti) return open_nifti(file, request);
  std::unique_ptr<Decoder> decoder = open_picture(content, file, request);
  read_files_beside(request.path, decoder->shape, decoder->metadata);
  const std::string& axes = request.options.axes;
  const std::string own = decoder->shape.channels > 1 ? "YXC" : "YX";
  if (axes.empty() || lower_case(axes) == lower_case(own)) return decoder;
  throw InvalidArgument(Message() << Mention{"axes"}
                                  << cat(": this picture's are ", own, ", not ", in_quotes(axes)));
}

}  // namespace

std::size_t most_piped_bytes(std::string_view head, const std::filesystem::path& path) {
  try {
    return content_of(head) == Content::npy ? 16 * most_whole_file : most_whole_file;
  } catch (const FileError& error) {
    throw FileError(error.message().after(cat(path.string(), ": ")));
  }
}

int nifti_version_of(std::string_view head) {
  const auto has_mark = [&](std::size_t at, char version) {
    return head.size() >= at + 4 && head[at] == 'n' && (head[at + 1] == '+' || head[at + 1] == 'i') &&
           head[at + 2] == version && head[at + 3] == 0;
  };
  const auto has_length = [&](std::uint32_t length) {
    return read_number<std::uint32_t>(as_bytes(head), 0, false) == length ||
           read_number<std::uint32_t>(as_bytes(head), 0, true) == length;
  };
  return has_mark(344, '1') && has_length(348) ? 1 : has_mark(4, '2') && has_length(540) ? 2 : 0;
}

bool is_image(std::string_view head) { return content_by_signature(head).has_value(); }

void refuse_kind(std::string_view kind) {
  throw FileError(cat("clfilter does not read ", kind, "; save it as PNG"));
}

void require_held(std::size_t width, std::size_t height, std::size_t most_held) {
  if (width == 0 || height == 0) throw FileError("the image has no pixels");
  if (width > most_held / height)
    throw FileError(cat("the file is cut off: it is too short for ", width, " x ", height, " pixels"));
}

void require_believable(std::size_t width, std::size_t height, std::size_t most_held) {
  if (height > 0 && width > most_file_pixels / height)
    throw FileError(cat("the image declares ", width, " x ", height,
                        " pixels, beyond the limit of 2^30 for a picture that is decoded whole; use TIFF or "
                        ".npy for larger ones"));
  require_held(width, height, most_held);
}

OpenImage::OpenImage(const std::filesystem::path& path, ReadOptions options)
    : name_(cat(path.string(), ": ")),
      options_(std::move(options)),
      file_((refuse_zarr(path), path), [&](std::string_view head) { return most_piped_bytes(head, path); }) {
  open(path);
}

OpenImage::OpenImage(Bytes contents, ReadOptions options, const std::string& name)
    : name_(name.empty() ? "" : cat(name, ": ")), options_(std::move(options)), file_(contents) {
  open({});
}

void OpenImage::open(const std::filesystem::path& path) {
  naming([&] {
    decoder_ = open_decoder(file_, {options_, path});
    // A stack or a map is not turned, because its metadata speaks of the pixels as they are stored.
    if (Metadata& metadata = decoder_->metadata;
        decoder_->shape.slices() > 1 || metadata.georeference || metadata.mask)
      metadata.orientation = std::exchange(decoder_->orientation, 1);
    decoder_->metadata.xmp = without_stale_xmp(decoder_->metadata.xmp);
    info_ = {decoder_->format, decoder_->shape, decoder_->metadata,
             !decoder_->needs_whole && decoder_->orientation == 1};
    if (!info_.is_streamed) require_believable(info_.shape.width, info_.shape.height, SIZE_MAX);
    if (decoder_->orientation >= 5) {
      std::swap(info_.shape.width, info_.shape.height);
      if (auto& resolution = info_.metadata.resolution) std::swap(resolution->x, resolution->y);
      drop_png_chunk(info_.metadata, "pHYs");
    }
    require_valid(info_.shape);
  });
}

Image OpenImage::read_whole() {
  return naming([&] {
    Image image(decoder_->shape);
    decoder_->read(0, all_rows(image.shape()), image.row(0));
    image = make_upright(std::move(image), decoder_->orientation);
    image.metadata() = info_.metadata;
    return image;
  });
}

void OpenImage::read(std::size_t first, std::size_t rows, std::byte* to) {
  naming([&] { decoder_->read(first, rows, to); });
}

void OpenImage::tell_warnings() {
  for (const std::string& warning : std::exchange(decoder_->warnings, {})) {
    if (options_.warn) options_.warn(name_ + warning);
  }
}

}  // namespace detail

ImageInfo read_info(const std::filesystem::path& path, const ReadOptions& options) {
  detail::OpenImage file(path, options);
  return file.tell_warnings(), file.info();
}

Image decode_image(std::span<const std::byte> file, const ReadOptions& options) {
  detail::OpenImage open(file, options);
  Image image = open.read_whole();
  open.tell_warnings();
  return image;
}

Image read_image(const std::filesystem::path& path, const ReadOptions& options) {
  detail::OpenImage open(path, options);
  Image image = open.read_whole();
  open.tell_warnings();
  return image;
}

}  // namespace clfilter
