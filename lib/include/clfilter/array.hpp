// Samples with any strides along axes that have names, as NumPy and DLPack describe them. docs/arrays.md says
// what the names mean.
#pragma once

#include <clfilter/image.hpp>

#include <functional>
#include <optional>
#include <span>

namespace clfilter {

/// Where the samples of an array lie, and which image they are.
struct ArrayLayout {
  struct Axis {
    char name;  ///< X, Y, Z, C or T. Axes of one name count as a single axis, and the first is the slowest.
    std::size_t size;
    std::ptrdiff_t stride;  ///< In bytes. It may be 0 or negative.
  };

  /// Without gaps, and with the last axis running fastest.
  static ArrayLayout contiguous(SampleType type, std::span<const std::size_t> sizes, std::string_view names);
  /// Likewise, with the sizes that an image has along these axes.
  static ArrayLayout contiguous(const Shape& shape, std::string_view names);

  /// Of the image. Throws InvalidArgument if there is no such image.
  Shape shape() const;
  /// The indices of `axes` in the order in which an image holds them: T, Z, Y, X and C.
  std::vector<std::size_t> image_order() const;
  /// Nothing if a View cannot describe the array, as when its rows are not contiguous.
  std::optional<Strides> image_strides() const;
  /// The same axes, with the strides that they have in an image of these strides, or in one without gaps.
  ArrayLayout in_image(std::optional<Strides> strides = {}) const;
  /// A contiguous layout with these axes, for an image of another shape. It gains or loses its axis of
  /// channels where the result has several and this has one, or the other way round. It loses Z with a
  /// projection.
  ArrayLayout for_result(const Shape& result) const;

  SampleType type = SampleType::u8;
  std::vector<Axis> axes{};
  bool alpha = false;
  /// Each channel counts as a frame. That spares a copy where channels are not last, and gives the same
  /// result unless a step heeds alpha or mixes channels.
  bool channels_as_frames = false;
};

/// Memory that someone else owns. `data` points to the sample at which all indices are 0.
struct ConstArray {
  const void* data;
  ArrayLayout layout;
};
struct Array {
  operator ConstArray() const { return {data, layout}; }

  void* data;
  ArrayLayout layout;
};

/// The array's own memory as an image, if a View can describe it.
std::optional<ConstView> view_of(const ConstArray& array);
/// Calls `read` with the array as an image, which is a copy only if it must be.
void read_as_image(const ConstArray& array, const std::function<void(ConstView)>& read);
/// Likewise, for a function that fills the image.
void write_as_image(const Array& array, const std::function<void(View)>& write);

}  // namespace clfilter
