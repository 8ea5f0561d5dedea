#include <clfilter/error.hpp>
#include <clfilter/image.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "platform/memory.hpp"
#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter {
namespace detail {
namespace {

std::byte* allocate_pixels(const Shape& shape) {
  require_valid(shape);
  void* memory = allocate_pages(shape.bytes());
  if (memory == nullptr) throw Error(cat("not enough host memory for an image of ", to_string(shape)));
  return static_cast<std::byte*>(memory);
}

}  // namespace

void require_valid(const Shape& shape) {
  if (shape.channels < 1 || shape.channels > 4) {
    throw InvalidArgument(cat("an image has 1 to 4 channels, not ", shape.channels));
  }
  if (shape.alpha && shape.channels % 2 != 0) {
    throw InvalidArgument(cat("an image with alpha has 2 or 4 channels, not ", shape.channels));
  }
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  constexpr std::size_t most_pixels = std::size_t{1} << 35;
  if (shape.width == 0 || shape.height == 0 || shape.height > most_rows ||
      shape.width > most_pixels / shape.height) {
    throw InvalidArgument(
        cat("an image has 1 to 2^35 pixels in at most 2^30 rows, not ", shape.width, " x ", shape.height));
  }
}

void require_inside(const Rect& area, const Shape& shape) {
  if (area.width == 0 || area.height == 0 || area.width > shape.width || area.height > shape.height ||
      area.x > shape.width - area.width || area.y > shape.height - area.height) {
    throw InvalidArgument(cat("the region ", area.x, ",", area.y, ",", area.width, ",", area.height,
                              " (X,Y,W,H) must have at least one pixel and lie inside the ", shape.width,
                              " x ", shape.height, " image"));
  }
}

void copy_pixels(ConstView from, View to) {
  for (std::size_t y = 0; y < from.shape().height; ++y) {
    std::memcpy(to.row(y), from.row(y), from.shape().row_bytes());
  }
}

void make_opaque(View image) {
  const Shape& shape = image.shape();
  const std::size_t size = size_of(shape.type);
  for (std::size_t y = 0; y < shape.height; ++y) {
    for (std::size_t x = 1; x <= shape.width; ++x)
      std::memset(image.row(y) + x * shape.pixel_bytes() - size, 0xff, size);
  }
}

std::size_t extent(const Shape& shape, std::size_t stride) {
  return (shape.height - 1) * stride + shape.row_bytes();
}

bool may_overlap(ConstView a, ConstView b) {
  const auto range = [](ConstView view) {
    const auto start =
        reinterpret_cast<std::uintptr_t>(view.row(view.stride() < 0 ? view.shape().height - 1 : 0));
    return std::pair(start, start + extent(view.shape(), std::abs(view.stride())));
  };
  return range(a).first < range(b).second && range(b).first < range(a).second;
}

}  // namespace detail

std::string to_string(SampleType type) { return std::string(sample_traits(type).name); }

SampleType parse_sample_type(std::string_view text) {
  std::vector<std::string> names;
  for (const SampleTraits& each : sample_types) {
    if (each.name == detail::lower_case(text)) return each.type;
    names.emplace_back(each.name);
  }
  throw InvalidArgument(
      detail::cat("unknown type ", detail::in_quotes(text), "; use ", detail::one_of(names)));
}

std::string to_string(const Shape& shape) {
  return detail::cat(shape.width, " x ", shape.height, " x ", shape.channels, " ", to_string(shape.type));
}

template <class Byte>
BasicView<Byte>::BasicView(Qualified<void>* data, const Shape& shape, std::ptrdiff_t stride)
    : data_(static_cast<Byte*>(data)), shape_(shape), stride_(stride) {
  detail::require_valid(shape);
  if (data == nullptr) throw InvalidArgument("a view needs memory, but its pointer is null");
  const std::size_t size = size_of(shape.type);
  const auto distance = static_cast<std::size_t>(std::abs(stride));
  if (reinterpret_cast<std::uintptr_t>(data) % size != 0 || distance % size != 0) {
    throw InvalidArgument(detail::cat("the pointer and stride of a view of ", to_string(shape.type),
                                      " must be multiples of ", size, " bytes"));
  }
  if (shape.height > 1 && distance < shape.row_bytes()) {
    throw InvalidArgument(
        detail::cat("a stride of ", stride, " bytes is less than a row's ", shape.row_bytes(), " bytes"));
  }
}

template <class Byte>
BasicView<Byte> BasicView<Byte>::crop(const Rect& area) const {
  detail::require_inside(area, shape_);
  return {row(area.y) + area.x * shape_.pixel_bytes(), detail::with_size(shape_, area.width, area.height),
          stride_};
}

template class BasicView<std::byte>;
template class BasicView<const std::byte>;

Image::Image(const Shape& shape) : shape_(shape), data_(detail::allocate_pixels(shape), std::free) {}

Image::Image(ConstView pixels) : Image(pixels.shape()) { detail::copy_pixels(pixels, view()); }

Image::Image(const Image& other) : Image(other.view()) { metadata_ = other.metadata_; }

}  // namespace clfilter
