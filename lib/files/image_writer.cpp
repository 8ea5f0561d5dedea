// Gathers rows into chunks, and encodes those on a thread of its own.

#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>
#include <clfilter/file_rows.hpp>

#include <cstring>

#include "files/array_order.hpp"
#include "files/beside.hpp"
#include "files/chunk_ring.hpp"
#include "files/gdal.hpp"
#include "files/png_chunks.hpp"
#include "platform/text.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace detail {
namespace {

void require_sound(Format format, const Shape& shape, const WriteOptions& options, const Metadata& metadata) {
  require_valid(shape);
  require_writable(format, shape, metadata);
  if (options.quality < 1 || options.quality > 100)
    throw InvalidArgument(cat("the quality is 1 to 100, not ", options.quality));
  if (options.compression < 0 || options.compression > 9)
    throw InvalidArgument(cat("the compression is 0 to 9, not ", options.compression));
  if (options.tile < 0 || options.tile > 4096 || options.tile % 16 != 0)
    throw InvalidArgument(cat("the side of a tile is a multiple of 16 up to 4096, not ", options.tile));
  if ((options.tile > 0 || options.cog) && format != Format::tiff)
    throw InvalidArgument(Message() << Mention{options.cog ? "cog" : "tile"} << " is for a TIFF; write .tif");
  if (options.cog && shape.slices() > 1)
    throw InvalidArgument(
        Message(cat("a cloud-optimised GeoTIFF holds one flat image, not ", to_string(shape), "; use "))
        << Mention{"tile"});
}

/// `writes_beside` says whether there can be a world file and an .aux.xml file.
std::vector<std::string> losses_in_picture(Format format, const Metadata& metadata, bool writes_beside) {
  std::vector<std::string> losses;
  const auto note = [&](bool is_lost, const char* what) {
    if (is_lost) losses.emplace_back(what);
  };
  const bool has_profile = !metadata.profile.empty();
  note(format != Format::png && (has_profile ? format != Format::jpeg : has_png_chunk(metadata, "iCCP")),
       "the colour profile");
  const auto& geo = metadata.georeference;
  note(geo && !(writes_beside && geo->is_from_beside && geo->keys.empty()), "the georeference");
  const bool has_gdal_file = writes_beside && !metadata.gdal_beside.empty();
  note(!metadata.calibration.empty() && !has_gdal_file && !(is_nifti(format) && has_one_scale(metadata)),
       "the scale and offset");
  note((metadata.nodata && !std::isnan(*metadata.nodata) && !has_gdal_file &&
        !(format == Format::png && metadata.palette)) ||
           metadata.mask || !metadata.nodata_pixel.empty(),
       "which samples are missing");
  note(metadata.palette && (metadata.palette->holds_classes ? !is_picture(format) : format != Format::npy),
       "the palette");
  note(metadata.hyperstack && metadata.hyperstack->imagej_keys.contains("cf"), "ImageJ's calibration curve");
  note(metadata.orientation != 1, "the orientation");
  note(format == Format::jpeg &&
           std::max({metadata.exif.size(), metadata.xmp.size(), metadata.iptc.size()}) > most_jpeg_segment,
       "EXIF, XMP or IPTC of more than 64 KB");
  return losses;
}

void warn_of_losses(Format format, const EncoderSetup& setup, bool has_name) {
  if (const auto& scan = setup.metadata.scan;
      scan && scan->affine().code != 0 && !is_nifti(format) && setup.options.warn)
    setup.options.warn("this format does not keep where the scan lies and how it is turned. NIfTI does");
  const bool is_tiff = format == Format::tiff;
  std::vector<std::string> losses =
      is_tiff ? losses_in_tiff(setup.shape, setup.metadata)
              : losses_in_picture(format, setup.metadata, has_name && is_picture(format));
  if (is_tiff && !has_name && !gdal_file_for(setup.metadata, 0, false).empty())
    losses.emplace_back(
        "what the input's .aux.xml file holds, such as a coordinate system, as OUT has no name");
  if (losses.empty() || !setup.options.warn) return;
  std::string list;
  for (const std::string& loss : losses) list += cat(list.empty() ? "" : "; ", loss);
  setup.options.warn(is_tiff ? cat("not copied: ", list)
                             : cat("this format does not keep ", list, ". A TIFF does"));
}

/// Without what was said of an image with other channels.
Metadata fitted(Metadata metadata, const Shape& shape) {
  const std::size_t colours = colours_of(shape);
  auto& calibration = metadata.calibration;
  if (!calibration.empty() && calibration.size() != colours) {
    const bool is_uniform = std::ranges::count(calibration, calibration[0]) == std::ssize(calibration);
    if (!is_uniform) metadata.not_held.emplace_back("the scales and offsets of other channels");
    calibration.resize(is_uniform ? colours : 0, Calibration(calibration[0]));
  }
  if (shape.channels != 1) metadata.palette.reset();
  if (metadata.mask &&
      metadata.mask->missing.size() != shape.width * all_rows(shape) * metadata.mask->channels)
    throw InvalidArgument("the metadata has the mask of an image of another size");
  return metadata;
}

/// Turns a row of a negative, which a picture cannot declare, into what it looks like.
void invert_colours(std::span<std::byte> row, const Shape& shape) {
  const std::size_t colour_bytes = shape.pixel_bytes() - (shape.alpha ? size_of(shape.type) : 0);
  for (std::size_t k = 0; k < row.size(); ++k)
    row[k] = k % shape.pixel_bytes() < colour_bytes ? ~row[k] : row[k];
}

/// In a picture, true is white.
EncoderSetup as_stored(Format format, EncoderSetup setup) {
  if (setup.shape.type == SampleType::boolean && is_picture(format)) setup.shape.type = SampleType::u8;
  setup.metadata = fitted(std::move(setup.metadata), setup.shape);
  return setup;
}

std::unique_ptr<Encoder> make_encoder(Format format, const EncoderSetup& setup) {
  if (format == Format::png) return make_png_encoder(setup);
  if (format == Format::jpeg) return make_jpeg_encoder(setup);
  if (format == Format::ppm) return make_ppm_encoder(setup);
  if (format == Format::tiff) return setup.options.cog ? make_cog_encoder(setup) : make_tiff_encoder(setup);
  if (is_nifti(format)) return make_nifti_encoder(format, setup);
  return format == Format::npy ? make_npy_encoder(setup) : make_stb_encoder(format, setup);
}

}  // namespace

class Encoding {
 public:
  Encoding(Format format, EncoderSetup setup, bool has_name)
      : type_(setup.shape.type),
        inverts_(setup.metadata.zero_is_white && is_picture(format)),
        setup_(as_stored(format, std::move(setup))),
        encoder_(make_encoder(format, setup_)),
        ring_(setup_.shape, encoder_->grain, most_bytes_behind),
        chunks_(ring_.room()) {
    warn_of_losses(format, setup_, has_name);
    encoding_ = chunks_.serve([this] {
      for (std::size_t first = 0; const std::optional<View> chunk = chunks_.take();
           first += ring_.rows_each())
        encoder_->write(first, chunk->shape().height, chunk->row(0));
    });
  }
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  ~Encoding() { chunks_.close(); }

  const EncoderSetup& setup() const { return setup_; }

  void write(ConstView rows) {
    const Shape& shape = setup_.shape;
    const std::size_t count = all_rows(rows.shape());
    if (rows.shape().row_bytes() != shape.row_bytes() || rows.shape().type != type_ ||
        count > all_rows(shape) - done_)
      throw InvalidArgument(
          cat("rows of ", to_string(rows.shape()), " do not fit what is left of ", to_string(shape)));
    for (std::size_t y = 0; y < count; ++y) {
      const std::size_t within = done_++ % ring_.rows_each();
      if (within == 0) chunk_ = ring_.chunk_at(done_ - 1);
      const std::span row(chunk_->row(within), shape.row_bytes());
      std::memcpy(row.data(), any_row(rows, y), row.size());
      if (type_ != shape.type)
        std::ranges::replace_if(
            row, [](std::byte truth) { return truth != std::byte{0}; }, std::byte{255});
      if (inverts_) invert_colours(row, shape);
      if (within + 1 == chunk_->shape().height && !chunks_.put(*chunk_)) encoding_.get();  // It has failed.
    }
  }

  void finish() {
    chunks_.close();
    encoding_.get();
    if (done_ < all_rows(setup_.shape))
      throw InvalidArgument(
          cat("only ", done_, " of the image's ", all_rows(setup_.shape), " rows have been written"));
  }

 private:
  static constexpr std::size_t most_bytes_behind = std::size_t{4} << 20;

  SampleType type_;
  bool inverts_;
  EncoderSetup setup_;
  std::unique_ptr<Encoder> encoder_;
  ChunkRing ring_;
  Handoff<View> chunks_;
  std::optional<View> chunk_;
  std::size_t done_ = 0;
  std::shared_future<void> encoding_;  ///< Last, so that it is waited for first.
};

}  // namespace detail

struct ImageWriter::Stream {
  detail::Encoding& begun() {
    if (!encoding) throw InvalidArgument("an ImageWriter takes rows between begin() and finish()");
    return *encoding;
  }

  std::filesystem::path path;
  Format format;
  WriteOptions options;
  Metadata metadata;
  std::unique_ptr<detail::NewFile> file{};
  std::unique_ptr<detail::Encoding> encoding{};
};

ImageWriter::ImageWriter(const std::filesystem::path& path, const WriteOptions& options,
                         const Metadata& metadata)
    : stream_(std::make_unique<Stream>(
          Stream{path, options.format ? *options.format : format_of(path), options, metadata})) {
  if (const std::string name = detail::lower_case(path.filename().string());
      name.ends_with(".ome.tif") || name.ends_with(".ome.tiff")) {
    std::optional<Hyperstack>& stack = stream_->metadata.hyperstack;
    (stack ? *stack : stack.emplace()).kind = Hyperstack::Kind::ome;
  }
  stream_->options.warn = [path, warn = options.warn](const std::string& message) {
    if (warn) warn(detail::cat(path.string(), ": ", message));
  };
}

ImageWriter::~ImageWriter() = default;

void ImageWriter::begin(const Shape& shape) {
  auto& [path, format, options, metadata, file, encoding] = *stream_;
  detail::require_sound(format, shape, options, metadata);
  const bool in_order = format == Format::npy ? detail::ArrayOrder(shape, axes_of(shape, metadata)).is_plain()
                                              : format != Format::tiff && format != Format::nifti;
  encoding.reset();
  file = std::make_unique<detail::NewFile>(path, in_order);
  encoding = std::make_unique<detail::Encoding>(format, detail::EncoderSetup{*file, shape, metadata, options},
                                                file->has_name());
}

void ImageWriter::write(ConstView rows) { stream_->begun().write(rows); }

void ImageWriter::finish() {
  stream_->begun().finish();
  const Shape shape = stream_->encoding->setup().shape;
  const Metadata metadata = stream_->encoding->setup().metadata;
  stream_->encoding.reset();
  const std::unique_ptr<detail::NewFile> file = std::move(stream_->file);
  file->commit(stream_->options.warn, stream_->options.flushes);
  if (file->has_name())
    detail::replace_files_beside(stream_->path, stream_->format, shape, metadata, stream_->options.warn);
}

std::vector<std::byte> encode_image(Format format, const Image& image, const WriteOptions& options) {
  detail::require_sound(format, image.shape(), options, image.metadata());
  detail::MemoryOutput output;
  detail::Encoding encoding(format, {output, image.shape(), image.metadata(), options}, false);
  encoding.write(image);
  encoding.finish();
  return output.bytes;
}

void write_image(const std::filesystem::path& path, ConstView image, const WriteOptions& options,
                 const Metadata& metadata) {
  ImageWriter writer(path, options, metadata);
  writer.begin(image.shape());
  writer.write(image);
  writer.finish();
}

void write_image(const std::filesystem::path& path, const Image& image, const WriteOptions& options) {
  write_image(path, image.view(), options, image.metadata());
}

}  // namespace clfilter
