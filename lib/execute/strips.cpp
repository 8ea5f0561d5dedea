#include "execute/strips.hpp"

#include <cstring>

#include "graph/region.hpp"

namespace clfilter::detail {

Region strip_of(const Shape& shape, std::size_t axis, const Region::Interval& interval) {
  Region strip = Region::whole(shape);
  strip.axes[axis] = interval;
  return strip;
}

std::vector<Region> strips_of(const Shape& shape, std::size_t axis, std::size_t each) {
  std::vector<Region> strips;
  for (std::size_t first = 0, all = Region::whole(shape).axes[axis].size; first < all; first += each)
    strips.push_back(strip_of(shape, axis, {static_cast<Index>(first), std::min(each, all - first)}));
  return strips;
}

InputImage RowWindow::holding(const Region& region) {
  const Region::Interval& rows = region.axes[axis_];
  // The rows before a crop pass one at a time.
  while (held_.end() < rows.begin) move_to(held_.end(), held_.end() + 1);
  if (rows.end() > held_.end()) move_to(std::min(rows.begin, held_.end()), rows.end());
  const Region held = strip(held_.begin, held_.end());
  return {ConstView(rows_->row(0), with_size(shape_, held)), held, shape_};
}

void RowWindow::read_rest() {
  while (held_.end() < Region::whole(shape_).axes[axis_].end()) move_to(held_.end(), held_.end() + 1);
}

void RowWindow::move_to(Index begin, Index end) {
  const std::size_t each = with_size(shape_, strip(0, 1)).bytes();
  const std::size_t kept = (held_.end() - begin) * each;
  const std::byte* from = rows_ ? rows_->row(0) + (begin - held_.begin) * each : nullptr;
  std::optional<Image> old;
  // The first strip has a halo on one side only, so the room is made for more. What is never touched costs
  // nothing.
  if (!rows_ || rows_->shape().bytes() < (end - begin) * each)
    old = std::exchange(
        rows_, Image(with_size(
                   shape_, strip(0, std::min(2 * (end - begin), Region::whole(shape_).axes[axis_].end())))));
  if (kept > 0) std::memmove(rows_->row(0), from, kept);
  old.reset();
  source_.read(View(rows_->row(0) + kept, with_size(shape_, strip(held_.end(), end))));
  held_ = strip(begin, end).axes[axis_];
}

}  // namespace clfilter::detail
