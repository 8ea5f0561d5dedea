#include "pipeline/bands.hpp"

#include <cstring>

namespace clfilter::detail {
namespace {

/// The input for `size` outputs from `begin` on, along an axis with `in` inputs and `out` outputs.
Span span_of(std::size_t begin, std::size_t size, std::size_t in, std::size_t out, std::size_t halo,
             bool wraps) {
  if (size == out) return {0, in};
  if (wraps) return {static_cast<Index>(begin) - static_cast<Index>(halo), size + 2 * halo};
  const std::size_t first = begin - std::min(begin, halo);
  return {static_cast<Index>(first), std::min(in, begin + size + halo + (in - out)) - first};
}

bool inside(const Span& span, std::size_t size) { return span.begin >= 0 && span.begin + span.size <= size; }

}  // namespace

std::size_t device_bytes(const Segment& segment, std::size_t width, std::size_t height) {
  // A matrix product's output may be the wider. The additions stand for padding, aprons and tables.
  const std::size_t widest = std::max(width, segment.reach.whole_rows ? segment.out.width : 0);
  return (widest + 16) * height * segment.pixel_bytes / 8 * 9 + 1024;
}

std::size_t wanted_bytes(const Plan& plan) {
  std::size_t fixed = 0;
  for (const Stage& stage : plan.stages) fixed = std::max(fixed, stage.pass->needs.fixed_bytes);
  return device_bytes(Segment::whole(plan), plan.input.width, plan.input.height) + fixed;
}

std::optional<Bands> Bands::within(const Segment& segment, std::size_t bytes) {
  Bands bands(segment);
  while (bands.bytes() > bytes) {
    if (!bands.shrink()) return std::nullopt;
  }
  return bands;
}

std::size_t Bands::bytes() const {
  const Segment& segment = *segment_;
  const Reach& reach = segment.reach;
  return device_bytes(segment, width_ == segment.out.width ? segment.in.width : width_ + reach.overlap_x(),
                      height_ == segment.out.height ? segment.in.height : height_ + reach.overlap_y());
}

bool Bands::shrink() {
  const Reach& reach = segment_->reach;
  const std::size_t halo_x = reach.overlap_x();
  const std::size_t halo_y = reach.overlap_y();
  const bool can_narrow = width_ > 1 && !reach.whole_rows;
  // Whole rows are contiguous, and so they are kept until the overlap grows costly.
  const bool lower = height_ > 8 * halo_y || height_ * (halo_x + 16) > width_ * halo_y;
  std::size_t& side = height_ > 1 && (lower || !can_narrow) ? height_ : width_;
  if (&side == &width_ && !can_narrow) return false;
  side = side > 64 ? round_up(side * 3 / 4, 16) : side * 3 / 4;
  return true;
}

Band Bands::operator[](std::size_t index) const {
  const Shape& in = segment_->in;
  const Shape& out = segment_->out;
  const Reach& reach = segment_->reach;
  const std::size_t x = index % across() * width_;
  const std::size_t y = index / across() * height_;
  const Rect core{x, y, std::min(width_, out.width - x), std::min(height_, out.height - y)};
  const bool wraps = reach.edge == Reach::Edge::wraps;
  return {core, span_of(x, core.width, in.width, out.width, reach.x, wraps),
          span_of(y, core.height, in.height, out.height, reach.y, wraps)};
}

ConstView input_of(const Band& band, ConstView image, std::optional<Image>& storage) {
  const Shape& shape = image.shape();
  if (inside(band.x, shape.width) && inside(band.y, shape.height)) {
    return image.crop({static_cast<std::size_t>(band.x.begin), static_cast<std::size_t>(band.y.begin),
                       band.x.size, band.y.size});
  }
  const auto wrapped = [](const Span& span, std::size_t k, std::size_t size) {
    return static_cast<std::size_t>(
        remap(span.begin + static_cast<Index>(k), static_cast<Index>(size), Border::wrap));
  };
  storage.emplace(with_size(shape, band.x.size, band.y.size));
  const std::size_t pixel = shape.pixel_bytes();
  for (std::size_t y = 0; y < band.y.size; ++y) {
    for (std::size_t x = 0; x < band.x.size;) {
      const std::size_t from = wrapped(band.x, x, shape.width);
      const std::size_t run = std::min(shape.width - from, band.x.size - x);
      std::memcpy(storage->row(y) + x * pixel, image.row(wrapped(band.y, y, shape.height)) + from * pixel,
                  run * pixel);
      x += run;
    }
  }
  return storage->view();
}

}  // namespace clfilter::detail
