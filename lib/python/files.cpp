// Image files.

#include <cmath>

#include "bindings.hpp"

namespace clfilter::python {
namespace {

using Path = std::filesystem::path;

void warn_of_file(const std::string& message) { warn(message); }

nb::object decoded(const std::string& text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

/// Both arrays are the whole image, without gaps.
void find_missing(const ImageInfo& info, const In& samples, const Out& missing) {
  const Shape& shape = info.shape;
  if (!marks_missing(info.metadata, shape.type)) return;
  const Shape row{shape.width, 1, shape.channels, shape.type, shape.alpha};
  auto* next = static_cast<bool*>(missing.data());
  for (std::size_t y = 0; y < shape.height * shape.slices(); ++y) {
    const Image floats = with_missing_as_nan(
        {static_cast<const std::byte*>(samples.data()) + y * row.bytes(), row}, info.metadata, y);
    const bool are_doubles = floats.shape().type == SampleType::f64;
    for (std::size_t k = 0; k < row.row_samples(); ++k)
      *next++ = std::isnan(are_doubles ? floats.row<double>(0)[k] : floats.row<float>(0)[k]);
  }
}

void bind_info(nb::module_& module) {
  nb::class_<ImageInfo>(module, "ImageInfo")
      .def_ro("format", &ImageInfo::format)
      .def("layout",
           [](const ImageInfo& self) {
             return ArrayLayout::contiguous(self.shape, axes_of(self.shape, self.metadata));
           })
      .def("nodata", [](const ImageInfo& self) { return self.metadata.nodata; })
      .def(
          "has_classes",
          [](const ImageInfo& self) { return self.metadata.palette && self.metadata.palette->holds_classes; })
      .def("zero_is_white", [](const ImageInfo& self) { return self.metadata.zero_is_white; })
      .def("calibration",
           [](const ImageInfo& self) {
             nb::list channels;
             for (const auto& [scale, offset, unit] : self.metadata.calibration)
               channels.append(nb::make_tuple(scale, offset, decoded(unit)));
             return channels;
           })
      .def("affine",
           [](const ImageInfo& self) {
             const Scan::Affine affine = self.metadata.scan.value_or(Scan{}).affine();
             return affine.code != 0 ? std::optional(affine.rows) : std::nullopt;
           })
      .def("find_missing", find_missing, Unlocked())
      .def("pixel_size", [](const ImageInfo& self) {
        const Hyperstack stack = self.metadata.hyperstack.value_or(Hyperstack{});
        return nb::make_tuple(stack.pixel_size(), decoded(stack.unit));
      });
}

/// The axes, the use of a palette, and the series.
using Reading = std::tuple<std::string, std::string, std::optional<std::size_t>>;

ReadOptions options_of(const Reading& reading) {
  const auto& [axes, palette, series] = reading;
  return {warn_of_file, axes, parse_palette_use(palette), series};
}

/// The quality, the compression, the side of a tile, and whether to write a cloud-optimised GeoTIFF.
using Writing = std::tuple<int, int, int, bool>;

WriteOptions options_of(const Writing& writing) {
  const auto [quality, compression, tile, cog] = writing;
  return {.quality = quality, .compression = compression, .warn = warn_of_file, .tile = tile, .cog = cog};
}

/// How the missing samples of an array are to be marked: by a value, by a mask of Y x X, or as `like` has
/// them.
using Marks = std::tuple<std::optional<double>,
                         std::optional<nb::ndarray<const bool, nb::c_contig, nb::device::cpu>>, bool>;

/// For an image of another type than the one that it is like. Floats may be results on that one's scale, but
/// other integers are mostly masks or labels.
void drop_levels(Metadata& metadata, SampleType type) {
  metadata.palette.reset();
  metadata.holds_labels = metadata.holds_labels && sample_traits(type).is_integer;
  if (!sample_traits(type).is_integer) return;
  if (!metadata.calibration.empty() && type != SampleType::boolean)
    warn(
        "the image has other integers than the one that it is like, and so does not get that one's scale and "
        "offset");
  metadata.calibration.clear();
  if (metadata.scan) metadata.scan->intent = {};
  if (metadata.hyperstack) metadata.hyperstack->display_ranges.clear();
}

Metadata metadata_for(const Shape& shape, const ImageInfo* like, const Marks& marks) {
  const auto& [nodata, mask, keeps_marks] = marks;
  Metadata metadata = like != nullptr ? like->metadata : Metadata{};
  const bool has_other_size =
      like != nullptr && (like->shape.width != shape.width || like->shape.height != shape.height);
  if (has_other_size && metadata.georeference) {
    warn(
        "the image has another size than the one that it is like, and so does not get that one's "
        "georeference");
    metadata.georeference.reset();
  }
  const bool has_other_grid = has_other_size || (like != nullptr && like->shape.depth != shape.depth);
  if (has_other_grid && (metadata.scan || (metadata.hyperstack && !metadata.hyperstack->unit.empty()))) {
    warn(std::string("the image has another size than the one that it is like, and ") +
         (metadata.scan ? "so does not get that one's affine; it " : "") +
         "gets that one's pixel sizes, which are right after a crop but wrong after a resize; run_file() "
         "works them out");
    metadata.scan.reset();
  }
  if (like != nullptr && like->shape.type != shape.type) drop_levels(metadata, shape.type);
  if (!keeps_marks) clear_missing(metadata);
  metadata.nodata = nodata;
  if (mask)
    metadata.mask = std::make_shared<MissingMask>(
        MissingMask{1, std::vector<bool>(mask->data(), mask->data() + mask->size())});
  return metadata;
}

/// Drops, with a warning, the tables whose names do not end in .csv.
std::vector<DataTable> writable(std::vector<DataTable> tables) {
  std::erase_if(tables, [](const DataTable& table) {
    if (table.name.ends_with(".csv")) return false;
    warn("the table '" + table.name + "' is dropped; give tables, or a name that ends in .csv");
    return true;
  });
  return tables;
}

}  // namespace

void bind_files(nb::module_& module) {
  bind_info(module);
  module.def(
      "read_info",
      [](const Path& path, const Reading& reading) { return read_info(path, options_of(reading)); },
      Unlocked());
  nb::class_<ImageReader>(module, "ImageReader")
      .def("__init__", [](ImageReader* self, const Path& path,
                          const Reading& reading) { new (self) ImageReader(path, options_of(reading)); })
      .def("info", [](const ImageReader& self) { return self.info(); })
      .def(
          "read",
          [](ImageReader& self, const Out& image, const ArrayLayout& layout) {
            write_as_image(array_of(image, layout), [&](View rows) { self.read(rows); });
          },
          Unlocked());

  const auto any = nb::arg().none();
  module.def(
      "write_image",
      [](const Path& path, const In& image, const ArrayLayout& layout, const ImageInfo* like,
         const Marks& marks, const Writing& writing) {
        Metadata metadata = metadata_for(layout.shape(), like, marks);
        metadata.axis_letters.clear();
        for (const ArrayLayout::Axis& axis : layout.axes) metadata.axis_letters += axis.name;
        read_as_image(array_of(image, layout),
                      [&](ConstView view) { write_image(path, view, options_of(writing), metadata); });
      },
      any, any, any, any, any, any, Unlocked());
  module.def(
      "filter_file",
      [](const Context& context, const Pipeline& pipeline, ImageReader& in, const Path& source,
         const Path& out, std::optional<std::size_t> type, const Writing& writing,
         std::pair<std::optional<double>, std::optional<double>> nodata, std::array<bool, 3> flags,
         nb::handle progress, nb::handle tables) {
        const auto [strip, ignores_nodata, fill] = flags;
        const FileOptions options{options_of(writing), strip, nodata.first, ignores_nodata, fill, {}, {}, {},
                                  nodata.second};
        run_interruptibly(progress, true, tables, [&](RunOptions run) {
          if (type) run.type = sample_types.at(*type).type;
          std::vector<DataTable> unasked;
          if (run.tables == nullptr) run.tables = &unasked;
          filter_file(context, pipeline, in, out, options, run);
          const std::u8string name = source.u8string();
          write_tables(writable(std::move(unasked)), {name.begin(), name.end()});
        });
      },
      any, any, any, any, any, any, any, any, any, any, any);
}

}  // namespace clfilter::python
