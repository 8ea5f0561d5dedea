// The stacks of programs other than ImageJ and those that write OME.
#pragma once

#include "files/tiff/page.hpp"
#include "files/tiff/stack.hpp"

namespace clfilter::detail {

/// How many pages of this format tifffile's description speaks of. 0 for another text.
std::size_t pages_in_shape(const std::string& description, const PageFormat& format);

/// By default tifffile stores any axis of 3 or 4 as the colours of a page. Where its description or the
/// caller's `axes` name that axis otherwise, this makes plain channels of them, or a page of each plane.
void undo_false_colours(const std::string& description, const std::string& axes,
                        std::vector<TiffPage>& pages);

/// For the series that starts at the handle's page. The count may be above `pages` for MetaMorph and
/// tifffile, which can give all pages one directory.
PageStack read_other_stack(const Tiff& tiff, std::size_t pages, const PageFormat& format, Metadata& metadata);

/// tifffile's, for a type that OME lacks.
std::string shaped_description(const PagedImage& image);

}  // namespace clfilter::detail
