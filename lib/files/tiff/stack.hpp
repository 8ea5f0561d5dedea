// How a TIFF's pages make up channels, slices and frames, as ImageJ, OME and tifffile describe it.
#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

struct PageStack {
  struct Axis {
    char letter;
    std::size_t size;
  };

  std::size_t size_along(char letter) const;
  std::size_t count() const { return size_along('T') * size_along('Z') * size_along('C'); }
  /// A plane's place in the order of `axes`.
  std::size_t place_of(std::size_t frame, std::size_t z, std::size_t channel) const;
  std::size_t page_of(std::size_t frame, std::size_t z, std::size_t channel) const;
  /// With those of a page, as in "ZCYX".
  std::string letters(int samples) const;
  /// Gives the axes other letters. Throws unless there are as many.
  void rename(const std::string& given, int samples);

  std::vector<Axis> axes{};          ///< The slowest first. None has a size of 1.
  std::vector<std::size_t> pages{};  ///< For each place, unless the two are the same.
  std::optional<Hyperstack> hyperstack{};
  bool is_described = false;  ///< The description was about the stack, and is no text to keep.
};

/// For a file with so many pages of so many samples. The count may be above `pages` only for ImageJ, whose
/// largest files have one directory.
PageStack read_stack(const std::string& description, std::size_t pages, int samples, Warnings& warnings);

/// How an image is written: its pages go by frame, then by slice, then by channel.
struct WrittenStack {
  WrittenStack(const Shape& shape, const Metadata& metadata);

  int samples;  ///< Of a page.
  std::string description;
  /// ImageJ has the pixels' size in the resolution.
  std::optional<Resolution> resolution;
};

}  // namespace clfilter::detail
