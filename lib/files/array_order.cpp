#include "files/array_order.hpp"

#include <clfilter/axes.hpp>

#include "values/samples.hpp"
#include "values/strided_copy.hpp"

namespace clfilter::detail {

ArrayOrder::ArrayOrder(const Shape& shape, std::string_view letters) : shape_(shape) {
  const auto is_long = [&](char axis) { return size_along(shape, axis) > 1; };
  std::ranges::copy_if(letters, std::back_inserter(letters_), is_long);
  std::ranges::copy_if(std::string_view("TZYXC"), std::back_inserter(own_letters_), is_long);
}

// In another order, rows come in whole steps along the image's slowest axis, which is X only if there is one
// row.
std::size_t ArrayOrder::grain() const {
  return is_plain() || all_rows(shape_) == 1 ? 1 : all_rows(shape_) / size_along(shape_, own_letters_[0]);
}

void ArrayOrder::for_each_run(std::size_t first, std::size_t rows, std::span<std::byte> runs,
                              const std::function<void(std::size_t, std::span<std::byte>)>& visit) const {
  if (rows == all_rows(shape_)) return visit(0, runs);
  std::size_t count = 1;
  for (const char slower : letters_.substr(0, letters_.find(own_letters_[0])))
    count *= size_along(shape_, slower);

  const std::size_t length = runs.size() / count;
  const std::size_t start = first / grain() * (grain() * shape_.row_bytes() / count);
  for (std::size_t k = 0; k < count; ++k)
    visit(k * (shape_.bytes() / count) + start, runs.subspan(k * length, length));
}

ArrayLayout ArrayOrder::layout_of(std::size_t rows) const {
  std::vector<std::size_t> sizes;
  for (const char axis : letters_)
    sizes.push_back(axis == own_letters_[0] && rows < all_rows(shape_) ? rows / grain()
                                                                       : size_along(shape_, axis));
  return ArrayLayout::contiguous(shape_.type, sizes, letters_);
}

void ArrayOrder::gather(std::size_t first, std::size_t rows, std::byte* to,
                        const std::function<void(std::size_t, std::span<std::byte>)>& read) const {
  if (is_plain()) return read(first * shape_.row_bytes(), {to, rows * shape_.row_bytes()});
  std::vector<std::byte> runs(rows * shape_.row_bytes());
  for_each_run(first, rows, runs, read);
  StridedCopy(layout_of(rows), layout_of(rows).in_image()).run(runs.data(), to);
}

void ArrayOrder::scatter(std::size_t first, std::size_t rows, const std::byte* from,
                         const std::function<void(std::size_t, Bytes)>& write) const {
  if (is_plain()) return write(first * shape_.row_bytes(), {from, rows * shape_.row_bytes()});
  std::vector<std::byte> runs(rows * shape_.row_bytes());
  StridedCopy(layout_of(rows).in_image(), layout_of(rows)).run(from, runs.data());
  for_each_run(first, rows, runs, write);
}

}  // namespace clfilter::detail
