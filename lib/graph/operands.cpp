// The second images of steps, where they need memory of their own.

#include <clfilter/file_rows.hpp>
#include <clfilter/missing.hpp>

#include "context/engine.hpp"
#include "values/missing.hpp"
#include "values/strided_copy.hpp"
#include "values/waiting_image.hpp"

namespace clfilter {
namespace detail {
namespace {

/// Calls `fill(rows, first_row)` for some rows of a slice at a time, so that few are in memory.
template <class Fill>
void fill_in_strips(WaitingImage& image, Fill&& fill) {
  const Shape& shape = image.shape();
  const std::size_t each = divide_up(std::size_t{8} << 20, shape.row_bytes());
  for (std::size_t slice = 0; slice < shape.slices(); ++slice) {
    for (std::size_t y = 0; y < shape.height; y += each) {
      fill(Rect{0, y, shape.width, std::min(each, shape.height - y), slice % shape.depth, 1,
                slice / shape.depth, 1},
           slice * shape.height + y);
      image.release();
    }
  }
}

}  // namespace

Operand Access::with_missing_marked(const Operand& operand) {
  const Shape& shape = operand.shape();
  const auto floats =
      std::make_shared<WaitingImage>(with_type(shape, real_for(shape.type)), operand.waiting_ != nullptr);
  fill_in_strips(*floats, [&](const Rect& rows, std::size_t first_row) {
    mark_missing(operand.host_.value().crop(rows), *operand.metadata_, first_row, floats->view().crop(rows));
    if (operand.waiting_) operand.waiting_->release();
  });
  Operand marked(floats->view());
  marked.metadata_ = std::make_shared<Metadata>(*operand.metadata_);
  marked.file_ = operand.file_;
  marked.waiting_ = floats;
  return marked;
}

}  // namespace detail

Operand Operand::of_array(const ConstArray& array) {
  if (const std::optional<ConstView> own = view_of(array)) return *own;
  Image copy(array.layout.shape());
  detail::StridedCopy(array.layout, array.layout.in_image()).run(array.data, copy.row(0));
  Operand operand(std::move(copy));
  operand.metadata_.reset();
  return operand;
}

Operand Operand::of_file(const std::filesystem::path& path, const ReadOptions& options, bool ignores_nodata) {
  ImageReader reader(path, options);
  const auto image = std::make_shared<detail::WaitingImage>(reader.shape(), true);
  detail::fill_in_strips(*image,
                         [&](const Rect& rows, std::size_t) { reader.read(image->view().crop(rows)); });
  const auto metadata = std::make_shared<Metadata>(reader.info().metadata);
  if (ignores_nodata) clear_missing(*metadata);
  Operand operand(image->view());
  operand.metadata_ = metadata;
  operand.file_ = path;
  operand.waiting_ = image;
  return operand;
}

}  // namespace clfilter
