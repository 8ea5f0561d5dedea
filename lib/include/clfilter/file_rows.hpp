// Files as sources and sinks of rows. Each works on threads of its own, a few megabytes ahead of or behind
// its caller.
#pragma once

#include <clfilter/files.hpp>
#include <clfilter/rows.hpp>

namespace clfilter {

/// What a file holds.
struct ImageInfo {
  std::string format;  ///< As in "TIFF".
  Shape shape;
  Metadata metadata;
  bool is_streamed;  ///< False for a file that can only be decoded whole.
};

/// Decodes no pixels, where the format allows that.
ImageInfo read_info(const std::filesystem::path& path, const ReadOptions& options = {});

class ImageReader final : public RowSource {
 public:
  explicit ImageReader(const std::filesystem::path& path, const ReadOptions& options = {});
  /// It borrows the contents of a file. Messages call that `name`.
  ImageReader(std::span<const std::byte> contents, const std::string& name, const ReadOptions& options);
  ImageReader(const ImageReader&) = delete;
  ImageReader& operator=(const ImageReader&) = delete;
  ~ImageReader() override;

  const ImageInfo& info() const;
  Shape shape() const override { return info().shape; }
  /// Damage may show only in a later call, and at the latest in the last.
  void read(View rows) override;

 private:
  class Stream;
  std::unique_ptr<Stream> stream_;
};

/// The PNGs, JPEGs or PPMs that follow one another in a pipe, each as soon as it has arrived. A file of
/// another kind is one picture.
class PictureStream {
 public:
  explicit PictureStream(const std::filesystem::path& path);
  PictureStream(const PictureStream&) = delete;
  PictureStream& operator=(const PictureStream&) = delete;
  ~PictureStream();

  /// The contents of the next picture's file, which are valid until the next call. Nothing after the last.
  std::optional<std::span<const std::byte>> next();

 private:
  struct State;
  std::unique_ptr<State> pipe_;
};

/// The file appears with finish(). Until then, and after a failure, an existing one stays as it was.
class ImageWriter final : public RowSink {
 public:
  explicit ImageWriter(const std::filesystem::path& path, const WriteOptions& options = {},
                       const Metadata& metadata = {});
  ImageWriter(const ImageWriter&) = delete;
  ImageWriter& operator=(const ImageWriter&) = delete;
  ~ImageWriter() override;

  void begin(const Shape& shape) override;
  void write(ConstView rows) override;
  void finish();

 private:
  struct Stream;
  std::unique_ptr<Stream> stream_;
};

}  // namespace clfilter
