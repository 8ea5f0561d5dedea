#include "files/tiff/series.hpp"

#include <clfilter/error.hpp>

#include "files/tiff/imagej.hpp"
#include "files/tiff/ome.hpp"
#include "files/tiff/other_stacks.hpp"

namespace clfilter::detail {
namespace {

using Pages = std::vector<TiffPage>;

Pages all_pages(Tiff& tiff) {
  Pages pages;
  for (tiff.check(true);; tiff.check(TIFFReadDirectory(tiff) != 0)) {
    pages.emplace_back(tiff);
    if (TIFFLastDirectory(tiff) != 0) return pages;
  }
}

/// Whether a page goes on with those of a series, and does not start one of its own.
bool continues(const Pages& series, const TiffPage& page) {
  const TiffPage& first = series[0];
  const bool is_described_anew = page.pages_described != 0 && series.size() >= first.pages_described;
  return page.format == first.format && (page.place.empty() || page.place == first.place) &&
         !is_described_anew;
}

/// Whether one series is a level of the other's pyramid, though the file does not call it so.
bool is_smaller_copy(const Pages& small, const Pages& large) {
  PageFormat shrunk = large[0].format;
  const PageFormat& own = small[0].format;
  const double factor = static_cast<double>(shrunk.width) / static_cast<double>(own.width);
  const double slack = 1 + static_cast<double>(own.height) / static_cast<double>(own.width);
  const bool has_same_sides =
      std::abs(static_cast<double>(shrunk.height) / factor - static_cast<double>(own.height)) < slack;
  shrunk.width = own.width;
  shrunk.height = own.height;
  // Slide scanners add a thumbnail of another kind to their tiles.
  const bool is_alike = shrunk == own || (large[0].is_tiled && large.size() == 1);
  return factor >= 1.9 && has_same_sides && is_alike && small.size() == large.size() &&
         (small[0].pages_described == 0 || small[0].is_tiled);
}

std::vector<Pages> group_into_series(const Pages& pages) {
  const bool has_full_size =
      std::ranges::any_of(pages, [](const TiffPage& page) { return !page.is_reduced && !page.is_mask; });
  std::vector<Pages> all;
  for (const TiffPage& page : pages) {
    if (has_full_size && (page.is_reduced || page.is_mask)) continue;
    // Pages of other sizes may stand between those of a series.
    const auto last_alike = std::find_if(
        all.rbegin(), all.rend(), [&](const Pages& series) { return series[0].format == page.format; });
    (last_alike != all.rend() && continues(*last_alike, page) ? *last_alike : all.emplace_back())
        .push_back(page);
  }
  const auto width_of = [](const Pages& series) { return series[0].format.width; };
  const Pages widest = *std::ranges::max_element(all, {}, width_of);
  std::erase_if(all, [&](const Pages& series) { return is_smaller_copy(series, widest); });
  return all;
}

/// For a file that is no OME-TIFF, or whose OME description is of no use and has left a stack in doubt.
TiffSeries choose_series(Tiff& tiff, const Pages& pages, const ReadOptions& options,
                         const PageStack* in_doubt, Metadata& metadata) {
  const std::vector<Pages> all = group_into_series(pages);
  const PageFormat& format = all[0][0].format;
  const bool may_join = std::ranges::all_of(
      all, [&](const Pages& series) { return series.size() == 1 && series[0].format == format; });
  if (all.size() > 1 && may_join && !options.series && !options.axes.empty()) {
    TiffSeries joined{{}, PageStack::of_slices(all.size())};
    for (const Pages& series : all) joined.pages.push_back(series[0]);
    joined.stack.is_described = joined.pages[0].pages_described != 0;
    return joined;
  }
  TiffSeries series{all[chosen_series(options, all.size(),
                                      !may_join            ? ""
                                      : format.samples > 1 ? "ZYXC"
                                                           : "ZYX")],
                    {}};
  tiff.go_to(series.pages[0].directory);
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  undo_false_colours(description, options.axes, series.pages);
  const TiffPage& first = series.pages[0];
  if (in_doubt != nullptr) {
    series.stack = PageStack::in_doubt(series.pages.size(), in_doubt->doubt);
    series.stack.is_described = true;
  } else if (description.starts_with("ImageJ=") || description.starts_with("SCIFIO=")) {
    series.stack = read_imagej_stack(tiff, series.pages.size(), first.format, metadata);
  } else {
    series.stack = read_other_stack(tiff, series.pages.size(), first.format, metadata);
  }
  return series;
}

/// GDAL puts a page's mask after it, and before the next page of full size.
std::optional<TiffPage> mask_of(const TiffPage& image, const Pages& pages) {
  auto page = std::ranges::find(pages, image.directory, &TiffPage::directory);
  for (++page; page != pages.end() && (page->is_mask || page->is_reduced); ++page) {
    if (page->is_mask && page->format.width == image.format.width &&
        page->format.height == image.format.height)
      return *page;
  }
  return std::nullopt;
}

}  // namespace

TiffSeries find_series(Tiff& tiff, std::size_t file_size, const Request& request, Metadata& metadata,
                       Warnings& warnings) {
  const std::string description = tiff.text(TIFFTAG_IMAGEDESCRIPTION);
  const Pages pages = all_pages(tiff);
  std::optional<OmeImage> ome;
  if (is_ome(description)) {
    // Smaller copies after the last page of full size are no planes.
    std::vector<int> samples;
    const auto last = std::find_if(pages.rbegin(), pages.rend() - 1,
                                   [](const TiffPage& page) { return !page.is_reduced && !page.is_mask; });
    for (auto page = pages.begin(); page != last.base(); ++page) samples.push_back(page->format.samples);
    ome = read_ome_image(description, samples, request, metadata, warnings);
  }
  TiffSeries series;
  if (ome && !ome->pages.empty()) {
    series.stack = ome->stack;
    for (const std::size_t page : ome->pages) series.pages.push_back(pages[page]);
  } else {
    series = choose_series(tiff, pages, request.options, ome ? &ome->stack : nullptr, metadata);
  }

  const TiffPage& first = series.pages[0];
  series.mask = mask_of(first, pages);
  if (series.mask && (series.stack.count() > 1 || (series.mask->format.samples != 1 &&
                                                   series.mask->format.samples != first.format.samples)))
    throw FileError(
        "clfilter does not read the masks of a stack; save each page as a file, or give it a no-data value");
  const auto require_held = [&](const TiffPage& page) {
    tiff.go_to(page.directory);
    page.require_held(tiff, file_size);
  };
  for (const TiffPage& page : series.pages) {
    if (page.format != first.format) refuse_tiff("the planes of its image differ in size or type");
    require_held(page);
  }
  if (series.mask) require_held(*series.mask);
  tiff.go_to(first.directory);
  return series;
}

}  // namespace clfilter::detail
