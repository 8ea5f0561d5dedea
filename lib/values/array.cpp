#include <clfilter/array.hpp>
#include <clfilter/axes.hpp>
#include <clfilter/error.hpp>

#include <numeric>
#include <utility>

#include "platform/text.hpp"
#include "values/samples.hpp"
#include "values/strided_copy.hpp"

namespace clfilter {
namespace detail {
namespace {

constexpr std::string_view image_axes = "TZYXC";
/// A value for each of those.
template <class Value>
using PerImageAxis = std::array<Value, image_axes.size()>;

/// The place in `image_axes` of the axis that an array's axis is a part of.
std::size_t image_axis_of(const ArrayLayout& layout, const ArrayLayout::Axis& axis) {
  const std::size_t place = image_axes.find(axis.name == 'C' && layout.channels_as_frames ? 'T' : axis.name);
  if (place >= image_axes.size()) throw InvalidArgument("an axis is X, Y, Z, C or T");
  return place;
}

bool has_axis(const ArrayLayout& layout, char name) {
  return std::ranges::count(layout.axes, name, &ArrayLayout::Axis::name) != 0;
}

void close_gaps(ArrayLayout& layout) {
  auto stride = static_cast<Index>(size_of(layout.type));
  for (std::size_t k = layout.axes.size(); k-- > 0;)
    layout.axes[k].stride = std::exchange(stride, stride * static_cast<Index>(layout.axes[k].size));
}

}  // namespace
}  // namespace detail

ArrayLayout ArrayLayout::contiguous(SampleType type, std::span<const std::size_t> sizes,
                                    std::string_view names) {
  if (sizes.size() != names.size())
    throw InvalidArgument(detail::cat(detail::in_quotes(names), " must name ", sizes.size(), " axes"));
  ArrayLayout layout{type};
  for (std::size_t k = 0; k < sizes.size(); ++k) layout.axes.push_back({names[k], sizes[k], 0});
  layout.shape();
  detail::close_gaps(layout);
  return layout;
}

ArrayLayout ArrayLayout::contiguous(const Shape& shape, std::string_view names) {
  ArrayLayout layout{shape.type, {}, shape.alpha};
  for (const char name : names) layout.axes.push_back({name, size_along(shape, name), 0});
  detail::close_gaps(layout);
  return layout;
}

Shape ArrayLayout::shape() const {
  using namespace detail;
  PerImageAxis<std::size_t> sizes{1, 1, 1, 1, 1};
  for (const Axis& axis : axes) {
    std::size_t& size = sizes[image_axis_of(*this, axis)];
    size = size != 0 && axis.size > SIZE_MAX / size ? SIZE_MAX : size * axis.size;
  }
  const auto [frames, depth, height, width, channels] = sizes;
  const Shape shape{width,
                    height,
                    static_cast<int>(std::min<std::size_t>(channels, INT32_MAX)),
                    type,
                    alpha,
                    depth,
                    frames,
                    has_axis(*this, 'Z'),
                    has_axis(*this, 'Y')};
  require_valid(shape);
  return shape;
}

std::vector<std::size_t> ArrayLayout::image_order() const {
  std::vector<std::size_t> order(axes.size());
  std::iota(order.begin(), order.end(), 0);
  // Channels that count as frames come after the true frames, wherever they stand.
  std::ranges::sort(order, {}, [&](std::size_t k) {
    return std::tuple(detail::image_axis_of(*this, axes[k]), axes[k].name == 'C', k);
  });
  return order;
}

ArrayLayout ArrayLayout::in_image(std::optional<Strides> strides) const {
  using namespace detail;
  const Shape image = shape();
  const auto [row, slice, frame] =
      strides.value_or(even_strides(image, static_cast<Index>(image.row_bytes())));
  PerImageAxis<Index> next{frame, slice, row, static_cast<Index>(image.pixel_bytes()),
                           static_cast<Index>(size_of(type))};
  ArrayLayout placed = *this;
  const std::vector<std::size_t> order = image_order();
  for (std::size_t k = order.size(); k-- > 0;) {
    Axis& axis = placed.axes[order[k]];
    Index& stride = next[image_axis_of(*this, axis)];
    axis.stride = std::exchange(stride, stride * static_cast<Index>(axis.size));
  }
  return placed;
}

std::optional<Strides> ArrayLayout::image_strides() const {
  using namespace detail;
  const Shape image = shape();
  // Each of the image's axes has the stride of its fastest part. All other strides must follow from those.
  const auto row_bytes = static_cast<Index>(image.row_bytes());
  PerImageAxis<Index> fastest{};
  for (const std::size_t k : image_order()) {
    if (axes[k].size == 1) continue;
    const std::size_t along = image_axis_of(*this, axes[k]);
    const bool is_between_rows = along < image_axes.find('X');
    if (is_between_rows &&
        (std::abs(axes[k].stride) < row_bytes || axes[k].stride % static_cast<Index>(size_of(type)) != 0))
      return std::nullopt;
    fastest[along] = axes[k].stride;
  }
  const Strides strides{fastest[2], fastest[1], fastest[0]};
  const auto agree = [](const Axis& a, const Axis& b) { return a.size == 1 || a.stride == b.stride; };
  return std::ranges::equal(axes, in_image(strides).axes, agree) ? std::optional(strides) : std::nullopt;
}

ArrayLayout ArrayLayout::for_result(const Shape& result) const {
  using namespace detail;
  const Shape own = shape();
  ArrayLayout layout{result.type, axes, result.alpha, channels_as_frames};
  if (result.channels != own.channels && !has_axis(*this, 'C')) layout.axes.push_back({'C', 1, 0});
  if (result.channels != own.channels && result.channels == 1)
    std::erase_if(layout.axes, [](const Axis& axis) { return axis.name == 'C'; });
  if (own.is_volume() && !result.is_volume())
    std::erase_if(layout.axes, [](const Axis& axis) { return axis.name == 'Z'; });
  for (Axis& axis : layout.axes) {
    const char name = image_axes[image_axis_of(*this, axis)];
    if (size_along(result, name) != size_along(own, name)) axis.size = size_along(result, name);
  }
  if (!has_same_size(layout.shape(), result))
    throw InvalidArgument(
        cat("an array with the input's axes cannot hold the result, which is ", to_string(result)));
  close_gaps(layout);
  return layout;
}

std::optional<ConstView> view_of(const ConstArray& array) {
  const std::optional<Strides> strides = array.layout.image_strides();
  if (array.data == nullptr) throw InvalidArgument("an array needs memory, but its pointer is null");
  if (!strides || reinterpret_cast<std::uintptr_t>(array.data) % size_of(array.layout.type) != 0)
    return std::nullopt;
  return ConstView(array.data, array.layout.shape(), *strides);
}

void read_as_image(const ConstArray& array, const std::function<void(ConstView)>& read) {
  if (const std::optional<ConstView> own = view_of(array)) return read(*own);
  Image copy(array.layout.shape());
  detail::StridedCopy(array.layout, array.layout.in_image()).run(array.data, copy.row(0));
  read(copy);
}

void write_as_image(const Array& array, const std::function<void(View)>& write) {
  if (const std::optional<ConstView> own = view_of(array))
    return write(View(array.data, own->shape(), own->strides()));
  Image copy(array.layout.shape());
  write(copy);
  detail::StridedCopy(array.layout.in_image(), array.layout).run(copy.row(0), array.data);
}

}  // namespace clfilter
