#pragma once

#include <clfilter/metadata.hpp>
#include <clfilter/unpacking.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clfilter {

enum class SampleType { u8, u16, f32, f64, i8, i16, u32, i32, f16, boolean, bf16 };

/// What sets a sample type apart.
struct SampleTraits {
  SampleType type;
  std::string_view name;
  std::string_view numpy_code;  ///< As in a .npy header, without the byte order. NumPy lacks bf16.
  std::size_t size;             ///< bytes
  bool is_integer;
  double full_scale;  ///< White, or opaque. For an integer, its highest value.
};

/// In the order of SampleType.
inline constexpr std::array sample_types{SampleTraits{SampleType::u8, "u8", "u1", 1, true, 255},
                                         SampleTraits{SampleType::u16, "u16", "u2", 2, true, 65535},
                                         SampleTraits{SampleType::f32, "f32", "f4", 4, false, 1},
                                         SampleTraits{SampleType::f64, "f64", "f8", 8, false, 1},
                                         SampleTraits{SampleType::i8, "i8", "i1", 1, true, 127},
                                         SampleTraits{SampleType::i16, "i16", "i2", 2, true, 32767},
                                         SampleTraits{SampleType::u32, "u32", "u4", 4, true, 4294967295},
                                         SampleTraits{SampleType::i32, "i32", "i4", 4, true, 2147483647},
                                         SampleTraits{SampleType::f16, "f16", "f2", 2, false, 1},
                                         SampleTraits{SampleType::boolean, "bool", "b1", 1, true, 1},
                                         SampleTraits{SampleType::bf16, "bf16", "V2", 2, false, 1}};

constexpr const SampleTraits& sample_traits(SampleType type) {
  return sample_types.at(static_cast<std::size_t>(type));
}
constexpr std::size_t size_of(SampleType type) { return sample_traits(type).size; }
std::string to_string(SampleType type);
SampleType parse_sample_type(std::string_view text);

/// The size and layout of an image. Channels are interleaved, and a 1-D signal has height 1. Rows make a
/// slice, slices a frame, and frames the whole.
struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  int channels = 1;
  SampleType type = SampleType::u8;
  bool alpha = false;  ///< The last of several channels is opacity, not premultiplied.

  std::size_t depth = 1;   ///< Slices along Z.
  std::size_t frames = 1;  ///< Of a time series or a batch. Each is filtered on its own.
  bool has_z = false;      ///< Makes it a volume even if it is 1 deep.

  /// False for a signal with one axis: a window of size N is then N x 1. `==` ignores it.
  bool has_y = true;

  bool lacks_y() const { return !has_y && height == 1; }
  bool is_volume() const { return has_z || depth > 1; }
  /// Those of all frames.
  std::size_t slices() const { return depth * frames; }
  std::size_t row_samples() const { return width * static_cast<std::size_t>(channels); }
  std::size_t pixel_bytes() const { return static_cast<std::size_t>(channels) * size_of(type); }
  std::size_t row_bytes() const { return width * pixel_bytes(); }
  std::size_t bytes() const { return row_bytes() * height * slices(); }
  bool operator==(const Shape& other) const;
};

/// As in "600 x 400 x 3 u8", or "512 x 512 x 1 i16, 40 slices, 3 frames".
std::string to_string(const Shape& shape);

/// A rectangle of pixels, in some or all of the slices and frames.
struct Rect {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t z = 0;
  std::size_t depth = 0;  ///< 0: all from `z` on.
  std::size_t frame = 0;
  std::size_t frames = 0;  ///< 0: all from `frame` on.

  bool operator==(const Rect&) const = default;
};

/// The bytes from a row, a slice and a frame to the next. They may be negative.
struct Strides {
  std::ptrdiff_t row, slice, frame;
};

/// Pixels in host memory that someone else owns. Use it as View or ConstView.
template <class Byte>
class BasicView {
  template <class T>
  using Qualified = std::conditional_t<std::is_const_v<Byte>, const T, T>;

 public:
  /// Rows follow one another without gaps.
  BasicView(Qualified<void>* data, const Shape& shape)
      : BasicView(data, shape, static_cast<std::ptrdiff_t>(shape.row_bytes())) {}
  /// `stride` is the distance from a row to the next in bytes, and may be negative. The rows of all slices
  /// are so far apart.
  BasicView(Qualified<void>* data, const Shape& shape, std::ptrdiff_t stride);
  BasicView(Qualified<void>* data, const Shape& shape, const Strides& strides);

  operator BasicView<const std::byte>() const { return {data_, shape_, strides_}; }

  const Shape& shape() const { return shape_; }
  std::ptrdiff_t stride() const { return strides_.row; }
  const Strides& strides() const { return strides_; }

  /// The samples of row `y` of the first slice. T is the C++ type of shape().type, or std::byte.
  template <class T = std::byte>
  Qualified<T>* row(std::size_t y) const {
    return reinterpret_cast<Qualified<T>*>(data_ + static_cast<std::ptrdiff_t>(y) * strides_.row);
  }

  /// A part of this view, which is filtered as an image of its own.
  BasicView crop(const Rect& area) const;
  /// One slice, as a flat image.
  BasicView slice(std::size_t z, std::size_t frame = 0) const;

 private:
  Byte* data_;
  Shape shape_;
  Strides strides_;
};

using View = BasicView<std::byte>;
using ConstView = BasicView<const std::byte>;
extern template class BasicView<std::byte>;
extern template class BasicView<const std::byte>;

/// Pixels in host memory, owned. Rows follow one another without gaps, and count on through slices and
/// frames.
class Image {
 public:
  /// The samples start uninitialised.
  explicit Image(const Shape& shape);
  /// Copies the pixels of a view.
  explicit Image(ConstView pixels);
  Image(const Image& other);
  Image(Image&&) noexcept = default;
  Image& operator=(const Image& other) { return *this = Image(other); }
  Image& operator=(Image&&) noexcept = default;
  ~Image() = default;

  const Shape& shape() const { return shape_; }
  Metadata& metadata() { return metadata_; }
  const Metadata& metadata() const { return metadata_; }

  View view() { return {data_.get(), shape_}; }
  ConstView view() const { return {data_.get(), shape_}; }
  operator View() & { return view(); }
  operator ConstView() const& { return view(); }

  template <class T = std::byte>
  T* row(std::size_t y) {
    return reinterpret_cast<T*>(data_.get() + y * shape_.row_bytes());
  }
  template <class T = std::byte>
  const T* row(std::size_t y) const {
    return reinterpret_cast<const T*>(data_.get() + y * shape_.row_bytes());
  }

 private:
  Shape shape_;
  std::unique_ptr<std::byte, void (*)(void*)> data_;
  Metadata metadata_;
};

}  // namespace clfilter
