#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace clfilter {

enum class SampleType { u8, u16, f32, f64 };

/// What sets a sample type apart.
struct SampleTraits {
  SampleType type;
  std::string_view name;
  std::string_view numpy_code;  ///< As in a .npy header, without the byte order.
  std::size_t size;             ///< bytes
  bool is_integer;
  double full_scale;  ///< White, or opaque.
};

/// In the order of SampleType.
inline constexpr std::array sample_types{SampleTraits{SampleType::u8, "u8", "u1", 1, true, 255},
                                         SampleTraits{SampleType::u16, "u16", "u2", 2, true, 65535},
                                         SampleTraits{SampleType::f32, "f32", "f4", 4, false, 1},
                                         SampleTraits{SampleType::f64, "f64", "f8", 8, false, 1}};

constexpr const SampleTraits& sample_traits(SampleType type) {
  return sample_types.at(static_cast<std::size_t>(type));
}
constexpr std::size_t size_of(SampleType type) { return sample_traits(type).size; }
std::string to_string(SampleType type);
SampleType parse_sample_type(std::string_view text);

/// The size and layout of an image. Channels are interleaved, and a 1-D signal has height 1.
struct Shape {
  std::size_t width = 0;
  std::size_t height = 0;
  int channels = 1;  ///< 1 to 4
  SampleType type = SampleType::u8;
  bool alpha = false;  ///< The last of 2 or 4 channels is opacity, not premultiplied.

  std::size_t row_samples() const { return width * static_cast<std::size_t>(channels); }
  std::size_t pixel_bytes() const { return static_cast<std::size_t>(channels) * size_of(type); }
  std::size_t row_bytes() const { return width * pixel_bytes(); }
  std::size_t bytes() const { return row_bytes() * height; }
  bool operator==(const Shape&) const = default;
};

/// As in "600 x 400 x 3 u8".
std::string to_string(const Shape& shape);

/// A rectangle of pixels.
struct Rect {
  std::size_t x = 0;
  std::size_t y = 0;
  std::size_t width = 0;
  std::size_t height = 0;
  bool operator==(const Rect&) const = default;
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
  /// `stride` is the distance from a row to the next in bytes, and may be negative.
  BasicView(Qualified<void>* data, const Shape& shape, std::ptrdiff_t stride);

  operator BasicView<const std::byte>() const { return {data_, shape_, stride_}; }

  const Shape& shape() const { return shape_; }
  std::ptrdiff_t stride() const { return stride_; }

  /// The samples of row `y`. T is the C++ type of shape().type, or std::byte.
  template <class T = std::byte>
  Qualified<T>* row(std::size_t y) const {
    return reinterpret_cast<Qualified<T>*>(data_ + static_cast<std::ptrdiff_t>(y) * stride_);
  }

  /// A part of this view, which is filtered as an image of its own.
  BasicView crop(const Rect& area) const;

 private:
  Byte* data_;
  Shape shape_;
  std::ptrdiff_t stride_;
};

using View = BasicView<std::byte>;
using ConstView = BasicView<const std::byte>;
extern template class BasicView<std::byte>;
extern template class BasicView<const std::byte>;

/// What a file says beside its pixels. Operations hand it on from an Image to their result.
struct Metadata {
  /// The colour and resolution chunks of a PNG, as they stood in the file.
  std::vector<std::byte> png_chunks{};
  /// The number of axes of a .npy array: 1, 2 or 3. With 0, a written array has as few as it needs from 2.
  int axes = 0;
};

/// Pixels in host memory, owned. Rows follow one another without gaps.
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
