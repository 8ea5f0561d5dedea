#include <clfilter/error.hpp>

#include <set>

#include "files/tiff/ome.hpp"
#include "files/xml.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

/// A plane's index along each axis of pages, the slowest first.
using PlaneIndex = std::array<std::size_t, 3>;

pugi::xml_node pixels_element_of(pugi::xml_node image) {
  const std::vector<pugi::xml_node> all = children_named(image, "Pixels");
  return all.empty() ? pugi::xml_node() : all[0];
}

/// Tells which planes lie in this file, where a set of files shares one description.
class ThisFile {
 public:
  ThisFile(pugi::xml_node root, const std::filesystem::path& path)
      : uuid_(root.attribute("UUID").value()), name_(path.filename().string()) {
    std::set<std::string> files;
    for (const pugi::xml_node image : children_named(root, "Image")) {
      for (const pugi::xml_node run : children_named(pixels_element_of(image), "TiffData"))
        files.insert(as_xml(run.first_child()));
    }
    is_alone_ = files.size() <= 1;
  }

  bool holds(pugi::xml_node run) const {
    const pugi::xml_node file = run.first_child();
    if (is_alone_ || file.empty()) return true;
    return uuid_.empty() ? name_ == file.attribute("FileName").value() : trim(file.child_value()) == uuid_;
  }

  bool holds_part_of(pugi::xml_node image) const {
    const std::vector<pugi::xml_node> runs = children_named(pixels_element_of(image), "TiffData");
    return runs.empty() ? is_alone_ && !pixels_element_of(image).empty()
                        : std::ranges::any_of(runs, [&](pugi::xml_node run) { return holds(run); });
  }

  bool is_alone() const { return is_alone_; }

 private:
  std::string uuid_, name_;
  bool is_alone_;
};

/// The planes of an image that this file has.
class Planes {
 public:
  Planes(pugi::xml_node pixels, const ThisFile& file, std::span<const int> samples)
      : pages_in_file_(samples.size()) {
    const std::string order = pixels.attribute("DimensionOrder").value();
    letters_ = {order[4], order[3], order[2]};
    std::vector<pugi::xml_node> runs = children_named(pixels, "TiffData");
    if (runs.empty()) runs.emplace_back();  // All pages, in their order.
    std::erase_if(runs, [&](pugi::xml_node run) { return !file.holds(run); });
    const std::size_t each =
        samples[std::min<std::size_t>(runs[0].attribute("IFD").as_uint(), samples.size() - 1)];
    PageStack declared;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis) {
      const std::size_t size = pixels.attribute(cat("Size", letters_[axis]).c_str()).as_ullong(1);
      sizes_[axis] = letters_[axis] == 'C' && size % each == 0 ? size / each : size;
      declared.add_axis(letters_[axis], sizes_[axis]);
    }
    declared_count_ = declared.count();
    for (const pugi::xml_node run : runs) add_run(run);
  }

  std::size_t declared_count() const { return declared_count_; }
  std::size_t count() const { return pages_.size(); }

  /// The indices along an axis that some plane has.
  std::set<std::size_t> indices_along(char letter) const {
    std::set<std::size_t> indices;
    for (const auto& [plane, page] : pages_) indices.insert(plane[letters_.find(letter)]);
    return indices;
  }

  /// Whether they are all that those indices can make.
  bool fill_a_box() const {
    return count() == indices_along('T').size() * indices_along('Z').size() * indices_along('C').size();
  }

  /// Leaves out the last frame, or whatever the slowest axis is that has several.
  void drop_last() {
    const auto slowest =
        std::ranges::find_if(letters_, [&](char letter) { return indices_along(letter).size() > 1; });
    const std::size_t last = *indices_along(*slowest).rbegin();
    std::erase_if(pages_, [&](const auto& entry) { return entry.first[slowest - letters_.begin()] == last; });
  }

  OmeImage as_image() const {
    OmeImage image{{.is_described = true}};
    for (const char letter : letters_) image.stack.add_axis(letter, indices_along(letter).size());
    for (const auto& [plane, page] : pages_) image.pages.push_back(page);
    return image;
  }

 private:
  /// A TiffData gives the pages of some planes that follow one another.
  void add_run(pugi::xml_node run) {
    const auto number = [&](const std::string& name, std::size_t otherwise = 0) -> std::size_t {
      return run.attribute(name.c_str()).as_uint(otherwise);
    };
    std::size_t place = 0;
    for (std::size_t axis = 0; axis < sizes_.size(); ++axis)
      place = place * sizes_[axis] + std::min(number(cat("First", letters_[axis])), sizes_[axis]);
    const std::size_t count =
        number("PlaneCount", number("NumPlanes", run.attribute("IFD").empty() ? pages_in_file_ : 1));
    const std::size_t end = std::min(number("IFD") + count, pages_in_file_);
    // Runs may overlap, but not without end.
    for (std::size_t page = number("IFD");
         page < end && place < declared_count_ && placed_++ < 2 * pages_in_file_; ++page, ++place)
      pages_[{place / sizes_[2] / sizes_[1], place / sizes_[2] % sizes_[1], place % sizes_[2]}] = page;
  }

  std::size_t pages_in_file_;
  std::string letters_;
  PlaneIndex sizes_{};
  std::size_t declared_count_ = 0, placed_ = 0;
  std::map<PlaneIndex, std::size_t> pages_;
};

/// Takes what describes other images, or planes that the file lacks, out of the description.
void keep_only(pugi::xml_node image, const Planes& planes) {
  const pugi::xml_node root = image.parent();
  if (remove_children(root, [&](pugi::xml_node other) { return has_name(other, "Image") && other != image; }))
    for (const char* name : {"Plate", "Screen", "Dataset", "Project"}) remove_children_named(root, name);
  const pugi::xml_node pixels = pixels_element_of(image);
  for (const char* name : {"TiffData", "BinData", "MetadataOnly"}) remove_children_named(pixels, name);
  if (planes.count() == planes.declared_count()) return;
  remove_children_named(pixels, "Plane");
  const std::set<std::size_t> channels = planes.indices_along('C');
  std::size_t number = 0;
  remove_children(pixels, [&](pugi::xml_node child) {
    return has_name(child, "Channel") && !channels.contains(number++);
  });
}

Hyperstack hyperstack_of(pugi::xml_node pixels) {
  const auto number = [&](const std::string& name) {
    const double value = to_number<double>(trim(pixels.attribute(name.c_str()).value())).value_or(0);
    return std::isfinite(value) ? value : 0;
  };
  Hyperstack stack{.kind = Hyperstack::Kind::ome,
                   .unit = pixels.attribute("PhysicalSizeXUnit").as_string(micrometres),
                   .frame_interval = number("TimeIncrement"),
                   .time_unit = pixels.attribute("TimeIncrementUnit").as_string("s")};
  // Each axis has a unit of its own. Where it can, that becomes the unit of X.
  const auto take_length = [&](const std::string& name, double& length, std::string& other_unit) {
    const std::string unit = pixels.attribute((name + "Unit").c_str()).as_string(micrometres);
    const std::optional<double> converted = converted_length(number(name), unit, stack.unit);
    length = converted.value_or(number(name));
    if (!converted && length != 0) other_unit = unit;
  };
  stack.pixel_width = number("PhysicalSizeX");
  take_length("PhysicalSizeY", stack.pixel_height, stack.height_unit);
  take_length("PhysicalSizeZ", stack.slice_spacing, stack.spacing_unit);
  for (const pugi::xml_node channel : children_named(pixels, "Channel"))
    stack.channel_names.emplace_back(channel.attribute("Name").value());
  if (std::ranges::all_of(stack.channel_names, &std::string::empty)) stack.channel_names.clear();
  return stack;
}

}  // namespace

OmeImage read_ome_image(const std::string& description, std::span<const int> samples, const Request& request,
                        Metadata& metadata, Warnings& warnings) {
  const auto of_no_use = [&](const char* cause) {
    metadata.not_held.emplace_back("the OME description");
    OmeImage image{PageStack::in_doubt(samples.size(), cat("the TIFF's OME description ", cause))};
    image.stack.is_described = true;
    return image;
  };
  pugi::xml_document document;
  if (!document.load_string(description.c_str())) return of_no_use("is damaged");
  const pugi::xml_node root = document.document_element();
  if (!children_named(root, "BinaryOnly").empty()) return of_no_use("lies in another file");
  const ThisFile file(root, request.path);
  std::vector<pugi::xml_node> images = children_named(root, "Image");
  std::erase_if(images, [&](pugi::xml_node image) { return !file.holds_part_of(image); });
  if (images.empty()) return of_no_use("has no image in this file");
  const pugi::xml_node image = images[chosen_series(request.options, images.size())];
  const std::string order = pixels_element_of(image).attribute("DimensionOrder").value();
  if (!order.starts_with("XY") || !std::ranges::is_permutation(order.substr(2), std::string_view("CZT")))
    return of_no_use("gives no order of axes");

  Planes planes(pixels_element_of(image), file, samples);
  const std::size_t found = planes.count();
  // An acquisition that was stopped may end in the middle of a frame.
  if (found > 0 && !planes.fill_a_box()) planes.drop_last();
  if (planes.count() == 0 || !planes.fill_a_box()) refuse_page_count(planes.declared_count(), found);
  if (images.size() == 1 && found < samples.size() && request.options.series != 0U)
    return of_no_use(found == 1 ? "speaks of one page only" : "leaves some pages out");
  if (planes.count() < found || (file.is_alone() && found < planes.declared_count()))
    warnings.push_back(cat("the OME-TIFF has ", found, " of the ", planes.declared_count(),
                           " planes that it describes, as after an acquisition that was stopped",
                           planes.count() < found ? cat("; the last ", found - planes.count(),
                                                        " make no whole frame, and were left out")
                                                  : ""));

  keep_only(image, planes);
  metadata.hyperstack = hyperstack_of(pixels_element_of(image));
  metadata.hyperstack->ome_xml = as_xml(root);
  OmeImage result = planes.as_image();
  if (description.find("<ModuloAlong") != std::string::npos && result.pages.size() > 1)
    result.stack.doubt = "the TIFF's OME description folds further axes into Z, C or T";
  return result;
}

}  // namespace clfilter::detail
