// What reading whole and reading by rows share.
#pragma once

#include <clfilter/error.hpp>
#include <clfilter/file_rows.hpp>

#include "files/codecs.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

/// Of a file that starts so, and that is held in memory whole. Throws if it is no image.
std::size_t most_piped_bytes(std::string_view head, const std::filesystem::path& path);

/// A file with the decoder for its content. Errors and warnings start with its name, if it has one.
class OpenImage {
 public:
  OpenImage(const std::filesystem::path& path, ReadOptions options);
  OpenImage(Bytes contents, ReadOptions options, const std::string& name = "");

  /// As it is once upright.
  const ImageInfo& info() const { return info_; }
  Image read_whole();
  /// For one that is streamed, as in Decoder.
  std::size_t grain() const { return decoder_->grain; }
  void read(std::size_t first, std::size_t rows, std::byte* to);
  /// Hands on those that have come since the last call.
  void tell_warnings();

 private:
  void open(const std::filesystem::path& path);
  template <class Action>
  auto naming(Action&& action) const {
    try {
      return action();
    } catch (const Error& error) {
      throw FileError(error.message().after(name_));
    }
  }

  std::string name_;  ///< With its colon.
  ReadOptions options_;
  InputFile file_;
  std::unique_ptr<Decoder> decoder_;
  ImageInfo info_;
};

}  // namespace clfilter::detail
