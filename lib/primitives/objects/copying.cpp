#include "primitives/objects/copying.hpp"

namespace clfilter::detail {

void copy_on_host(Host& host, const Copying& copying, const HostChannel& in, const HostChannel& out) {
  using enum Copying::Way;
  if (copying.way == as_they_are && in.shape().channels == 1 && out.shape().channels == 1) {
    return for_each_row<std::byte>(&host, in.shape(), 8, [&](std::size_t row, std::byte*) {
      std::copy_n(any_row(in.view, row), in.shape().row_bytes(), any_row(out.view, row));
    });
  }
  const auto copy_of = [&](std::uint64_t bits) {
    const std::uint32_t label = checked_label(bits, in, copying.highest);
    if (copying.way == keeping_listed && label != 0 && !std::ranges::binary_search(copying.listed, label))
      return std::uint64_t{0};
    return in.shape().type == out.shape().type ? bits : device_code::bits_of_label(label, &out.format);
  };
  for_each_row<std::uint64_t>(&host, in.shape(), 32, [&](std::size_t row, std::uint64_t* cells) {
    in.read(row, cells);
    std::uint64_t last = 0;
    std::uint64_t its_copy = 0;
    for (std::size_t x = 0; copying.way != as_they_are && x < in.shape().width; ++x) {
      if (cells[x] != last) its_copy = copy_of(last = cells[x]);
      cells[x] = its_copy;
    }
    out.write(row, cells);
  });
}

}  // namespace clfilter::detail
