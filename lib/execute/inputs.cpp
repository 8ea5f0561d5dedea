#include "execute/inputs.hpp"

#include <clfilter/error.hpp>

#include "context/transfer.hpp"
#include "methods/common/pointwise.hpp"

namespace clfilter::detail {

Plane InputImage::fetch(Session& session, Lowering& lowering, const Region& region) const {
  if (plane_) {
    const Plane whole = lowering.adopt(*plane_);
    return contains(held_, region) ? whole.crop(rect_within(held_, region))
                                   : gather_on_device(lowering, whole, region);
  }
  // The launches so far release their memory before this image takes its own.
  lowering.flush();
  const auto bring = [&](ConstView image) {
    std::optional<Plane> shared = lowering.takes_host_memory() ? share(session, image, false) : std::nullopt;
    return lowering.adopt(shared ? std::move(*shared) : upload(session, image), image.shape().bytes());
  };
  if (contains(held_, region)) return bring(host_->crop(rect_within(held_, region)));
  const auto gathered = std::make_shared<const Image>(gather(region));
  session.hold(gathered);
  return bring(*gathered);
}

/// Along an axis on which the region reaches beyond what is held, the whole image is held.
Image InputImage::gather(const Region& region) const {
  const auto place_of = [&](std::size_t axis, std::size_t k) {
    const Index at = region.axes[axis].begin + static_cast<Index>(k);
    const bool is_held = contains(held_.axes[axis], region.axes[axis]);
    return static_cast<std::size_t>(is_held ? at - held_.axes[axis].begin
                                            : remap(at, whole_.axes[axis].end(), Border::wrap));
  };
  const Shape& shape = host_->shape();
  const std::size_t pixel = shape.pixel_bytes();
  Image gathered(with_size(shape, region));
  const Shape& size = gathered.shape();
  for (std::size_t y = 0; y < all_rows(size); ++y) {
    const std::size_t slice = y / size.height;
    const std::byte* row = host_->slice(place_of(2, slice % size.depth), place_of(3, slice / size.depth))
                               .row(place_of(1, y % size.height));
    for (std::size_t x = 0; x < gathered.shape().width;) {
      const std::size_t from = place_of(0, x);
      const std::size_t run = std::min(shape.width - from, gathered.shape().width - x);
      std::memcpy(gathered.row(y) + x * pixel, row + from * pixel, run * pixel);
      x += run;
    }
  }
  return gathered;
}

Plane InputImage::gather_on_device(Lowering& lowering, const Plane& whole, const Region& region) const {
  Plane gathered = lowering.allocate(with_size(whole.shape, region));
  // Cuts the region along one axis after another, wherever it crosses an edge.
  const std::function<void(std::size_t, Region, Region)> copy = [&](std::size_t axis, Region from,
                                                                    Region to) {
    if (axis == filtered_axes)
      return copy_plane(lowering, whole.crop(rect_within(held_, from)).loose(),
                        gathered.crop(rect_within(region, to)).loose());
    for (Index at = region.axes[axis].begin; at < region.axes[axis].end(); at = to.axes[axis].end()) {
      const Index size = whole_.axes[axis].end();
      const Index first = remap(at, size, Border::wrap);
      const auto count = static_cast<std::size_t>(std::min(size - first, region.axes[axis].end() - at));
      from.axes[axis] = {first, count};
      to.axes[axis] = {at, count};
      copy(axis + 1, from, to);
    }
  };
  copy(0, region, region);
  return gathered;
}

std::vector<InputImage> second_images(const Engine& engine, const Steps& steps) {
  std::vector<InputImage> images;
  for (const auto& step : steps) {
    for (const Operand& image : step->images) {
      if (const auto& host = Access::host(image)) {
        images.emplace_back(*host, Access::waiting(image));
      } else if (const auto& resident = Access::device(image)) {
        images.emplace_back(Access::plane(engine, *resident));
      } else {
        throw InvalidArgument("a pipeline with a placeholder for an image can be planned, but not run");
      }
    }
  }
  return images;
}

}  // namespace clfilter::detail
