// libjpeg's objects, with its errors as exceptions.
#pragma once

#include <algorithm>

#include <clfilter/error.hpp>

#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <csetjmp>
#include <cstdlib>

#include "files/codecs.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

/// libjpeg is C, and reports an error by a jump.
template <class Info>
class Jpeg {
 public:
  /// `failure` starts the message of an error.
  explicit Jpeg(const char* failure) : failure_(failure) {
    info.err = jpeg_std_error(&errors_);
    info.client_data = this;
    errors_.error_exit = [](j_common_ptr common) {
      std::longjmp(static_cast<Jpeg*>(common->client_data)->escape_, 1);
    };
    errors_.emit_message = [](j_common_ptr common, int level) {
      const bool is_warning = level < 0;
      if (is_warning && !static_cast<Jpeg*>(common->client_data)->tolerates(common->err->msg_code))
        common->err->error_exit(common);
    };
  }
  Jpeg(const Jpeg&) = delete;
  Jpeg& operator=(const Jpeg&) = delete;
  ~Jpeg() {
    jpeg_destroy(reinterpret_cast<j_common_ptr>(&info));
    std::free(written_);
  }

  /// Makes calls to libjpeg. `calls` may hold nothing that has a destructor.
  template <class Calls>
  void guarded(Calls&& calls) {
    if (setjmp(escape_) == 0) return calls();
    std::array<char, JMSG_LENGTH_MAX> message{};
    errors_.format_message(reinterpret_cast<j_common_ptr>(&info), message.data());
    constexpr std::array<int, 7> unsupported{
        JERR_BAD_PRECISION,        JERR_SOF_UNSUPPORTED, JERR_NOT_COMPILED, JERR_CONVERSION_NOTIMPL,
        JERR_FRACT_SAMPLE_NOTIMPL, JERR_EMPTY_IMAGE,     JERR_IMAGE_TOO_BIG};
    if (std::ranges::count(unsupported, errors_.msg_code) != 0)
      refuse_kind(cat("this kind of JPEG (", message.data(), ")"));
    throw FileError(cat(failure_, " (", message.data(), ")"));
  }

  /// These two go inside guarded().
  void read_from(Bytes file) {
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  }
  void write_to_memory() {
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &finished_, &written_size_);
  }

  std::vector<std::byte> finish_writing() {
    guarded([&] { jpeg_finish_compress(&info); });
    written_ = finished_;
    const Bytes bytes = std::as_bytes(std::span(written_, written_size_));
    return {bytes.begin(), bytes.end()};
  }

  Info info{};
  /// libjpeg only warns of data that is damaged or missing, and makes up the pixels. So a warning is an
  /// error, unless this says otherwise of its code. It may not throw.
  std::function<bool(int)> tolerates = [](int) { return false; };

 private:
  const char* failure_;
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
  unsigned char* finished_ = nullptr;  ///< libjpeg keeps this up to date only once it has finished.
  unsigned char* written_ = nullptr;
  unsigned long written_size_ = 0;
};

}  // namespace clfilter::detail
