#include <clfilter/error.hpp>
#include <clfilter/image.hpp>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "platform/memory.hpp"
#include "platform/text.hpp"
#include "values/samples.hpp"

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
  constexpr int most_channels = 1 << 20;
  if (shape.channels < 1 || shape.channels > most_channels) {
    throw InvalidArgument(cat("an image has 1 to 2^20 channels, not ", shape.channels));
  }
  if (shape.alpha && shape.channels == 1)
    throw InvalidArgument("an image with alpha has at least 2 channels");
  constexpr std::size_t most_rows = std::size_t{1} << 30;
  constexpr std::size_t most_pixels = std::size_t{1} << 35;
  if (shape.width == 0 || shape.height == 0 || shape.height > most_rows ||
      shape.width > most_pixels / shape.height) {
    throw InvalidArgument(
        cat("an image has 1 to 2^35 pixels in at most 2^30 rows, not ", shape.width, " x ", shape.height));
  }
  // Channels that are taken apart count as frames.
  const std::size_t planes = shape.channels / channels_at_once(shape);
  const std::size_t most_slices = std::min(most_rows, most_pixels / (shape.width * shape.height)) / planes;
  if (shape.depth == 0 || shape.frames == 0 || shape.depth > most_slices / shape.frames)
    throw InvalidArgument(
        cat("an image has 1 to 2^35 pixels in at most 2^30 slices, not ", to_string(shape)));
}

void require_inside(const Rect& area, const Shape& shape) {
  if (area.width == 0 || area.height == 0 || area.width > shape.width || area.height > shape.height ||
      area.x > shape.width - area.width || area.y > shape.height - area.height) {
    throw InvalidArgument(cat("the region ", area.x, ",", area.y, ",", area.width, ",", area.height,
                              " (X,Y,W,H) must have at least one pixel and lie inside the ", shape.width,
                              " x ", shape.height, " image"));
  }
  for (const auto& [name, first, count, all] :
       {std::tuple("slices", area.z, area.depth, shape.depth),
        std::tuple("frames", area.frame, area.frames, shape.frames)}) {
    if (first >= all || count > all - first)
      throw InvalidArgument(cat("the region's ", name, " start at ", first, " and number ", count,
                                ", but the image has ", all));
  }
}

void copy_pixels(ConstView from, View to) {
  for (std::size_t row = 0; row < all_rows(from.shape()); ++row)
    std::memcpy(any_row(to, row), any_row(from, row), from.shape().row_bytes());
}

void make_opaque(View image) {
  const Shape& shape = image.shape();
  const std::size_t size = size_of(shape.type);
  for (std::size_t y = 0; y < shape.height; ++y) {
    for (std::size_t x = 1; x <= shape.width; ++x)
      std::memset(image.row(y) + x * shape.pixel_bytes() - size, 0xff, size);
  }
}

std::size_t extent(const Shape& shape, const Strides& strides) {
  const Strides sizes{std::abs(strides.row), std::abs(strides.slice), std::abs(strides.frame)};
  return offset_of_row(shape, sizes, all_rows(shape) - 1) + shape.row_bytes();
}

bool may_overlap(ConstView a, ConstView b) {
  const auto range = [](ConstView view) {
    const auto [row, slice, frame] = view.strides();
    const Strides back{std::min<Index>(row, 0), std::min<Index>(slice, 0), std::min<Index>(frame, 0)};
    const auto start = reinterpret_cast<std::uintptr_t>(
        view.row(0) + offset_of_row(view.shape(), back, all_rows(view.shape()) - 1));
    return std::pair(start, start + extent(view.shape(), view.strides()));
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

bool Shape::operator==(const Shape& other) const {
  return detail::has_same_size(*this, other) && type == other.type && alpha == other.alpha &&
         is_volume() == other.is_volume();
}

std::string to_string(const Shape& shape) {
  using detail::cat;
  return cat(shape.width, " x ", shape.height, " x ", shape.channels, " ", to_string(shape.type),
             shape.depth != 1 ? cat(", ", shape.depth, " slices") : "",
             shape.frames != 1 ? cat(", ", shape.frames, " frames") : "");
}

template <class Byte>
BasicView<Byte>::BasicView(Qualified<void>* data, const Shape& shape, std::ptrdiff_t stride)
    : BasicView(data, shape, (detail::require_valid(shape), detail::even_strides(shape, stride))) {}

template <class Byte>
BasicView<Byte>::BasicView(Qualified<void>* data, const Shape& shape, const Strides& strides)
    : data_(static_cast<Byte*>(data)), shape_(shape), strides_(strides) {
  detail::require_valid(shape);
  if (data == nullptr) throw InvalidArgument("a view needs memory, but its pointer is null");
  const std::size_t size = size_of(shape.type);
  if ((reinterpret_cast<std::uintptr_t>(data) | strides.row | strides.slice | strides.frame) % size != 0) {
    throw InvalidArgument(detail::cat("the pointer and stride of a view of ", to_string(shape.type),
                                      " must be multiples of ", size, " bytes"));
  }
  for (const auto& [count, stride] :
       {std::pair(shape.height, strides.row), {shape.depth, strides.slice}, {shape.frames, strides.frame}}) {
    if (count == 1 || static_cast<std::size_t>(std::abs(stride)) >= shape.row_bytes()) continue;
    throw InvalidArgument(
        detail::cat("a stride of ", stride, " bytes is less than a row's ", shape.row_bytes(), " bytes"));
  }
}

template <class Byte>
BasicView<Byte> BasicView<Byte>::crop(const Rect& area) const {
  detail::require_inside(area, shape_);
  const detail::Index slice = static_cast<detail::Index>(area.z) * strides_.slice +
                              static_cast<detail::Index>(area.frame) * strides_.frame;
  return {row(area.y) + slice + area.x * shape_.pixel_bytes(), detail::with_size(shape_, area), strides_};
}

template <class Byte>
BasicView<Byte> BasicView<Byte>::slice(std::size_t z, std::size_t frame) const {
  BasicView flat = crop({0, 0, shape_.width, shape_.height, z, 1, frame, 1});
  flat.shape_.has_z = false;
  return flat;
}

template class BasicView<std::byte>;
template class BasicView<const std::byte>;

Image::Image(const Shape& shape) : shape_(shape), data_(detail::allocate_pixels(shape), detail::free_pages) {}

Image::Image(ConstView pixels) : Image(pixels.shape()) { detail::copy_pixels(pixels, view()); }

Image::Image(const Image& other) : Image(other.view()) { metadata_ = other.metadata_; }

}  // namespace clfilter
