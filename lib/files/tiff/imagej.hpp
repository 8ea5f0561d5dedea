// ImageJ's hyperstacks: a description of keys and values, and a tag with labels, colours and selections.
#pragma once

#include "files/tiff/page.hpp"
#include "files/tiff/stack.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

/// For the series that starts at the handle's page. The count may be above `pages`, because ImageJ's largest
/// files have one directory.
PageStack read_imagej_stack(const Tiff& tiff, std::size_t pages, const PageFormat& format,
                            Metadata& metadata);

/// Whether ImageJ opens such an image as a hyperstack.
bool suits_imagej(const PagedImage& image, const Metadata& metadata);
/// Whether it then also applies this calibration.
bool imagej_holds_calibration(const Shape& shape, const Metadata& metadata);
std::string imagej_description(const PagedImage& image, const Metadata& metadata);

constexpr std::uint32_t imagej_sizes_tag = 50838, imagej_entries_tag = 50839;
void read_imagej_tag(const Tiff& tiff, Hyperstack& stack);
void write_imagej_tag(Tiff& tiff, const PagedImage& image, const Hyperstack& stack);

/// From the pixels in a unit. TIFF's resolution is a float, so only 7 digits count.
inline double pixel_size_for(double count) {
  return to_number<double>(with_digits(1 / count, 7)).value_or(0);
}

}  // namespace clfilter::detail
