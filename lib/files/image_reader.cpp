// Decodes a file on a thread of its own, some chunks ahead of the rows that are asked for.

#include <cstring>

#include "files/chunk_ring.hpp"
#include "files/open_image.hpp"
#include "platform/threads.hpp"
#include "values/samples.hpp"

namespace clfilter {

class ImageReader::Stream {
 public:
  /// As for an OpenImage.
  template <class... Source>
  explicit Stream(const Source&... source)
      : file_(source...),
        shape_(file_.info().shape),
        ring_(shape_, file_.grain(), most_bytes_ahead),
        chunks_(ring_.room()) {
    file_.tell_warnings();
    decoding_ = chunks_.serve([this] { decode(); });
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { chunks_.close(); }

  const ImageInfo& info() const { return file_.info(); }

  void read(View rows) {
    const std::size_t count = detail::all_rows(rows.shape());
    if (rows.shape().row_bytes() != shape_.row_bytes() || rows.shape().type != shape_.type ||
        count > detail::all_rows(shape_) - done_)
      throw InvalidArgument(detail::cat("rows of ", to_string(rows.shape()), " do not fit what is left of ",
                                        to_string(shape_)));
    for (std::size_t y = 0; y < count; ++y, ++done_) {
      if (!chunk_ || used_ == detail::all_rows(chunk_->shape())) take_chunk();
      std::memcpy(detail::any_row(rows, y), detail::any_row(*chunk_, used_++), shape_.row_bytes());
    }
    if (done_ < detail::all_rows(shape_)) return;
    decoding_.get();
    whole_.reset();
    file_.tell_warnings();
  }

 private:
  static constexpr std::size_t most_bytes_ahead = std::size_t{12} << 20;

  void decode() {
    if (!info().is_streamed) return static_cast<void>(chunks_.put(whole_.emplace(file_.read_whole()).view()));
    for (std::size_t first = 0; first < detail::all_rows(shape_); first += ring_.rows_each()) {
      const View chunk = ring_.chunk_at(first);
      file_.read(first, chunk.shape().height, chunk.row(0));
      if (!chunks_.put(chunk)) return;
    }
  }

  void take_chunk() {
    chunk_ = chunks_.take();
    used_ = 0;
    if (!chunk_) decoding_.get();  // It has failed.
  }

  detail::OpenImage file_;
  Shape shape_;
  detail::ChunkRing ring_;
  std::optional<Image> whole_;  ///< In place of the ring, for a file that is not streamed.
  detail::Handoff<View> chunks_;
  std::optional<View> chunk_;
  std::size_t used_ = 0, done_ = 0;
  std::shared_future<void> decoding_;  ///< Last, so that it is waited for first.
};

ImageReader::ImageReader(const std::filesystem::path& path, const ReadOptions& options)
    : stream_(std::make_unique<Stream>(path, options)) {}

ImageReader::ImageReader(std::span<const std::byte> contents, const std::string& name,
                         const ReadOptions& options)
    : stream_(std::make_unique<Stream>(contents, options, name)) {}

ImageReader::~ImageReader() = default;

const ImageInfo& ImageReader::info() const { return stream_->info(); }

void ImageReader::read(View rows) { stream_->read(rows); }

}  // namespace clfilter
