// Gathers rows into chunks, and encodes those on a thread of its own.

#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>
#include <clfilter/file_rows.hpp>

#include <cstring>

#include "files/array_order.hpp"
#include "files/chunk_ring.hpp"
#include "files/png_chunks.hpp"
#include "platform/text.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace detail {
namespace {

void require_sound(Format format, const Shape& shape, const WriteOptions& options) {
  require_valid(shape);
  require_writable(format, shape);
  if (options.quality < 1 || options.quality > 100)
    throw InvalidArgument(cat("the quality is 1 to 100, not ", options.quality));
  if (options.compression < 0 || options.compression > 9)
    throw InvalidArgument(cat("the compression is 0 to 9, not ", options.compression));
}

void warn_of_losses(Format format, const Metadata& metadata, const Warn& warn) {
  if (!warn || format == Format::tiff) return;
  const bool has_profile = !metadata.profile.empty();
  if (format != Format::png && (has_profile ? format != Format::jpeg : has_png_chunk(metadata, "iCCP")))
    warn(profile_is_dropped);
  if (metadata.georeference && !metadata.georeference->keys.empty())
    warn("the georeference is dropped; only TIFF keeps it");
}

/// In a picture, true is white.
EncoderSetup as_stored(Format format, EncoderSetup setup) {
  if (setup.shape.type == SampleType::boolean && format != Format::npy && format != Format::tiff)
    setup.shape.type = SampleType::u8;
  return setup;
}

std::unique_ptr<Encoder> make_encoder(Format format, const EncoderSetup& setup) {
  warn_of_losses(format, setup.metadata, setup.options.warn);
  if (format == Format::png) return make_png_encoder(setup);
  if (format == Format::jpeg) return make_jpeg_encoder(setup);
  if (format == Format::tiff) return make_tiff_encoder(setup);
  return format == Format::npy ? make_npy_encoder(setup) : make_stb_encoder(format, setup);
}

}  // namespace

class Encoding {
 public:
  Encoding(Format format, EncoderSetup setup)
      : type_(setup.shape.type),
        setup_(as_stored(format, std::move(setup))),
        encoder_(make_encoder(format, setup_)),
        ring_(setup_.shape, encoder_->grain, most_bytes_behind),
        chunks_(ring_.room()) {
    encoding_ = chunks_.serve([this] {
      for (std::size_t first = 0; const std::optional<View> chunk = chunks_.take();
           first += ring_.rows_each())
        encoder_->write(first, chunk->shape().height, chunk->row(0));
    });
  }
  Encoding(const Encoding&) = delete;
  Encoding& operator=(const Encoding&) = delete;
  ~Encoding() { chunks_.close(); }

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
  stream_->options.warn = [path, warn = options.warn](const std::string& message) {
    if (warn) warn(detail::cat(path.string(), ": ", message));
  };
}

ImageWriter::~ImageWriter() = default;

void ImageWriter::begin(const Shape& shape) {
  auto& [path, format, options, metadata, file, encoding] = *stream_;
  detail::require_sound(format, shape, options);
  const bool in_order = format == Format::npy ? detail::ArrayOrder(shape, axes_of(shape, metadata)).is_plain()
                                              : format != Format::tiff;
  encoding.reset();
  file = std::make_unique<detail::NewFile>(path, in_order);
  encoding =
      std::make_unique<detail::Encoding>(format, detail::EncoderSetup{*file, shape, metadata, options});
}

void ImageWriter::write(ConstView rows) { stream_->begun().write(rows); }

void ImageWriter::finish() {
  stream_->begun().finish();
  stream_->encoding.reset();
  std::exchange(stream_->file, nullptr)->commit(stream_->options.warn);
}

std::vector<std::byte> encode_image(Format format, const Image& image, const WriteOptions& options) {
  detail::require_sound(format, image.shape(), options);
  detail::MemoryOutput output;
  detail::Encoding encoding(format, {output, image.shape(), image.metadata(), options});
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
