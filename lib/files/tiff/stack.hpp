// How a TIFF's pages make up channels, slices and frames.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

struct PageStack {
  struct Axis {
    char letter;  ///< '?' where the file gives it no name that we know.
    std::size_t size;
  };

  /// Pages of which the file says nothing.
  static PageStack of_slices(std::size_t pages);
  /// Pages that the file arranges in a way that we do not read. `why` is as in "it is from FluoView".
  static PageStack in_doubt(std::size_t pages, std::string why);

  /// Adds the axis that runs fastest so far. Throws for a size that cannot be right.
  void add_axis(char letter, std::size_t size);
  std::size_t size_along(char letter) const;
  std::size_t count() const;
  /// A plane's place in the order of `axes`.
  std::size_t place_of(std::size_t frame, std::size_t z, std::size_t channel) const;
  /// With those of a page, as in "ZCYX". Axes of size 1 are left out.
  std::string letters(int samples) const;
  /// Takes the caller's letters, if there are any, and gives those of the image. Throws if they do not fit,
  /// or if there are none and the file leaves a doubt.
  std::string take_letters(const std::string& given, int samples);

  std::vector<Axis> axes{};   ///< The slowest first. One of size 1 is here only if it has no name.
  std::string doubt{};        ///< Why the caller must name the axes. Empty if the file does.
  bool is_described = false;  ///< The description was about the stack, and is no text to keep.
};

[[noreturn]] void refuse_page_count(std::size_t declared, std::size_t pages);

/// The image as pages, which go by frame, then by slice, then by channel.
struct PagedImage {
  PagedImage(const Shape& whole, const Metadata& metadata);

  /// Along C it counts pages, and not samples.
  std::size_t size_along(char letter) const;
  std::size_t count() const { return shape.slices() * size_along('C'); }

  Shape shape;
  int samples;        ///< Of a page.
  std::string order;  ///< Of T, Z and C in the image's array, the slowest first.
};

/// How a TIFF that is written describes its pages.
struct WrittenStack {
  WrittenStack(const Shape& shape, const Metadata& metadata);

  PagedImage image;
  std::string description;
  bool is_for_imagej = false;
  bool holds_calibration = false;
  std::optional<Resolution> resolution;  ///< ImageJ has the pixels' size in it.
  std::vector<std::string> losses;
};

}  // namespace clfilter::detail
