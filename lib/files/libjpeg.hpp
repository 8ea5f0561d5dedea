// libjpeg's objects, with its errors as exceptions.
#pragma once

#include <clfilter/error.hpp>

#include <cstdio>  // jpeglib.h uses FILE, and does not include it.
// clang-format off
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include <csetjmp>
#include <cstdlib>

#include "files/codecs.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

/// Hands libjpeg's bytes to an Output. An exception cannot pass through libjpeg, and so waits here.
struct JpegDestination : jpeg_destination_mgr {
  explicit JpegDestination(Output& to) : jpeg_destination_mgr{}, output(to) {
    init_destination = term_destination = [](j_compress_ptr info) {
      of(info).flush(of(info).buffer.size() - info->dest->free_in_buffer);
    };
    empty_output_buffer = [](j_compress_ptr info) -> boolean {
      return of(info).flush(of(info).buffer.size()), TRUE;
    };
    free_in_buffer = buffer.size();
  }

  static JpegDestination& of(j_compress_ptr info) { return *static_cast<JpegDestination*>(info->dest); }

  void flush(std::size_t count) noexcept {
    try {
      if (!fault) output.append(std::as_bytes(std::span(buffer).first(count)));
    } catch (...) {
      fault = std::current_exception();
    }
    next_output_byte = buffer.data();
    free_in_buffer = buffer.size();
  }

  Output& output;
  std::vector<JOCTET> buffer = std::vector<JOCTET>(std::size_t{1} << 18);
  std::exception_ptr fault;
};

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
  ~Jpeg() { jpeg_destroy(reinterpret_cast<j_common_ptr>(&info)); }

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

  /// It goes inside guarded().
  void read_from(Bytes file) {
    jpeg_create_decompress(&info);
    jpeg_mem_src(&info, reinterpret_cast<const unsigned char*>(file.data()), file.size());
  }

  Info info{};
  /// libjpeg only warns of data that is damaged or missing, and makes up the pixels. So a warning is an
  /// error, unless this says otherwise of its code. It may not throw.
  std::function<bool(int)> tolerates = [](int) { return false; };

 private:
  const char* failure_;
  jpeg_error_mgr errors_{};
  std::jmp_buf escape_{};
};

}  // namespace clfilter::detail
