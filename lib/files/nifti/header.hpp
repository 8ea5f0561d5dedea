// NIfTI's header, which libnifti reads and writes. A build without that library has header_absent.cpp.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

/// With the four bytes that say whether extensions follow.
constexpr std::size_t nifti_header_bytes(int version) { return version == 1 ? 352 : 544; }

struct NiftiHeader {
  /// As they lie in the file. Channels are the slowest, but for the colours of RGB and RGBA.
  const char* axes() const { return has_colours ? "TZYXC" : "CTZYX"; }

  Shape shape;
  Metadata metadata;  ///< It has a scan and a hyperstack.
  std::size_t data_start = 0;
  bool has_colours = false;
  bool is_swapped = false;
  /// For integers of 64 bits, which become i32: whether they have a sign.
  std::optional<bool> wide_sign{};
};

/// `head` has at least nifti_header_bytes(). The scan does not yet have its extensions.
NiftiHeader read_nifti_header(std::string_view head);
/// In this machine's byte order, and without those four bytes.
std::string nifti_header_as_bytes(const NiftiHeader& header);

}  // namespace clfilter::detail
