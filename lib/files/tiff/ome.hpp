// OME-TIFF: XML in the first page's description says which page holds which plane of which image.
#pragma once

#include "files/tiff/stack.hpp"

namespace clfilter::detail {

inline bool is_ome(std::string_view description) {
  const std::size_t first = description.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return first != std::string_view::npos && description[first] == '<' &&
         description.find("OME>") != std::string_view::npos;
}

/// One image, as far as it lies in this file.
struct OmeImage {
  PageStack stack;
  std::vector<std::size_t>
      pages{};  ///< For each place in the stack. Empty where the description is of no use.
};

/// `samples` has the count of samples of each of the file's pages.
OmeImage read_ome_image(const std::string& description, std::span<const int> samples, const Request& request,
                        Metadata& metadata, Warnings& warnings);

/// Whether OME has a name for the type.
bool suits_ome(SampleType type);
/// Adds to `losses` what it cannot say.
std::string ome_description(const PagedImage& image, const Hyperstack& stack,
                            std::vector<std::string>& losses);

}  // namespace clfilter::detail
