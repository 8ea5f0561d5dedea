#include "files/jpeg_leftovers.hpp"

#include "files/libjpeg.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

/// libjpeg reads so many bytes ahead of those that it has used.
constexpr std::size_t read_ahead = 8;

[[noreturn]] void refuse_leftovers() {
  throw FileError(
      "the JPEG is damaged or cut off (its coded pixels run into bytes that do not belong to them)");
}

bool is_repeated(std::string_view bytes) {
  return bytes.find_first_not_of(bytes[0]) == std::string_view::npos;
}

bool is_text(std::string_view bytes) {
  return std::ranges::all_of(bytes,
                             [](char c) { return (c >= ' ' && c <= '~') || (c >= '\t' && c <= '\r'); });
}

/// The coded data between one restart marker and the next, from `at` to the end of the scan.
std::vector<std::string_view> restart_intervals(Bytes file, std::size_t at) {
  std::vector<std::string_view> intervals;
  while (true) {
    const std::size_t end = next_jpeg_marker(file, at);
    intervals.push_back(as_text(file.subspan(at, end - at)));
    if (end == file.size() || (std::to_integer<int>(file[end + 1]) & ~7) != JPEG_RST0) return intervals;
    at = end + 2;
  }
}

/// The coefficients of a file of one scan, coded again with its own tables. Empty for any other file.
std::vector<std::byte> coded_again(Bytes file) {
  Jpeg<jpeg_decompress_struct> in("the JPEG is damaged");
  MemoryOutput coded;
  JpegDestination destination(coded);
  Jpeg<jpeg_compress_struct> out("the JPEG is damaged");
  in.tolerates = [](int) { return true; };
  jvirt_barray_ptr* coefficients = nullptr;
  in.guarded([&] {
    in.read_from(file);
    jpeg_read_header(&in.info, TRUE);
    if (jpeg_has_multiple_scans(&in.info) == 0 && in.info.arith_code == 0)
      coefficients = jpeg_read_coefficients(&in.info);
  });
  if (coefficients == nullptr) return {};
  out.guarded([&] {
    jpeg_create_compress(&out.info);
    out.info.dest = &destination;
    jpeg_copy_critical_parameters(&in.info, &out.info);
    // With whole blocks as the size, those that pad the edges are kept and not made anew.
    if (in.info.num_components > 1) {
      out.info.image_width = round_up(in.info.image_width, 8L * in.info.max_h_samp_factor);
      out.info.image_height = round_up(in.info.image_height, 8L * in.info.max_v_samp_factor);
    }
    out.info.restart_interval = in.info.restart_interval;
    std::ranges::copy(in.info.dc_huff_tbl_ptrs, out.info.dc_huff_tbl_ptrs);
    std::ranges::copy(in.info.ac_huff_tbl_ptrs, out.info.ac_huff_tbl_ptrs);
    for (int c = 0; c < in.info.num_components; ++c) {
      out.info.comp_info[c].dc_tbl_no = in.info.comp_info[c].dc_tbl_no;
      out.info.comp_info[c].ac_tbl_no = in.info.comp_info[c].ac_tbl_no;
    }
    jpeg_write_coefficients(&out.info, coefficients);
    jpeg_finish_compress(&out.info);
  });
  return coded.bytes;
}

/// Whether each stretch of coded data is, up to its last bit, what an encoder writes for the decoded pixels.
/// Damaged data seldom is.
bool ends_as_encoded(Bytes file, std::size_t scan_start) {
  const std::vector<std::string_view> found = restart_intervals(file, scan_start);
  const std::vector<std::byte> again = coded_again(file.first(found.back().end() - as_text(file).begin()));
  if (again.empty()) return false;
  const std::size_t scan = as_text(again).rfind("\xFF\xDA") + 2;
  const std::vector<std::string_view> expected =
      restart_intervals(again, scan + read_number<std::uint16_t>(again, scan, true));
  return found.size() >= expected.size() &&
         std::equal(expected.begin(), expected.end(), found.begin(),
                    [](std::string_view coded, std::string_view there) { return there.starts_with(coded); });
}

}  // namespace

std::size_t next_jpeg_marker(Bytes file, std::size_t at) {
  for (; at + 1 < file.size(); ++at) {
    if (file[at] == std::byte{0xff} && file[at + 1] != std::byte{0} && file[at + 1] != std::byte{0xff})
      return at;
  }
  return file.size();
}

void require_padding(Bytes file, std::size_t scan_start, std::span<const std::size_t> positions,
                     Warnings& warnings) {
  const std::string_view bytes = as_text(file);
  std::size_t longest = 0;
  const auto is_plainly_padding = [&](std::size_t at) {
    const std::size_t end = next_jpeg_marker(file, at);
    // With some bytes that the decoder has used. If they are padding too, it has made pixels of padding.
    const auto from = [&](std::size_t back) { return bytes.substr(at - back, end - at + back); };
    if (end == at && end < file.size()) return true;
    if (is_repeated(from(read_ahead + 3)) || is_text(from(2 * read_ahead))) refuse_leftovers();
    longest = std::max(longest, end - at);
    return end == at || is_repeated(from(0)) || (end - at > read_ahead && is_text(from(0)));
  };
  if (std::ranges::count_if(positions, is_plainly_padding) == std::ssize(positions)) return;
  if (!ends_as_encoded(file, scan_start)) refuse_leftovers();
  if (longest > read_ahead)
    warnings.emplace_back(
        "bytes after the JPEG's pixels were passed over; if the picture looks wrong, it is damaged");
}

}  // namespace clfilter::detail
