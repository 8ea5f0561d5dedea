// Image files.

#include "bindings.hpp"

namespace clfilter::python {
namespace {

using Path = std::filesystem::path;

void warn_of_file(const std::string& message) { warn(message); }

nb::object decoded(const std::string& text) {
  return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "replace");
}

void bind_info(nb::module_& module) {
  nb::class_<ImageInfo>(module, "ImageInfo")
      .def_ro("format", &ImageInfo::format)
      .def("sizes", [](const ImageInfo& self) { return sizes_of(self.shape); })
      .def("axes", [](const ImageInfo& self) { return axes_of(self.shape, self.metadata); })
      .def("alpha", [](const ImageInfo& self) { return self.shape.alpha; })
      .def("nodata", [](const ImageInfo& self) { return self.metadata.nodata; })
      .def("pixel_size", [](const ImageInfo& self) {
        const Hyperstack stack = self.metadata.hyperstack.value_or(Hyperstack{});
        return nb::make_tuple(stack.pixel_width, stack.pixel_height, stack.slice_spacing,
                              decoded(stack.unit));
      });
}

}  // namespace

void bind_files(nb::module_& module) {
  bind_info(module);
  module.def(
      "read_info",
      [](const Path& path, const std::string& axes) {
        return read_info(path, {warn_of_file, axes});
      },
      Unlocked());
  nb::class_<ImageReader>(module, "ImageReader")
      .def("__init__",
           [](ImageReader* self, const Path& path, const std::string& axes) {
             new (self) ImageReader(path, {warn_of_file, axes});
           })
      .def("info", [](const ImageReader& self) { return self.info(); })
      .def(
          "read", [](ImageReader& self, const Out& rows) { self.read(view_of<View>(rows)); }, Unlocked());

  const auto any = nb::arg().none();
  module.def(
      "write_image",
      [](const Path& path, const In& image, bool alpha, HasZy has, const std::string& axes,
         const ImageInfo* like, std::optional<double> nodata, int quality, int compression) {
        Metadata metadata = like != nullptr ? like->metadata : Metadata{};
        if (metadata.georeference &&
            (like->shape.width != image.shape(3) || like->shape.height != image.shape(2))) {
          warn(
              "the image has another size than the one that it is like, and so does not get that one's "
              "georeference");
          metadata.georeference.reset();
        }
        metadata.axis_letters = axes;
        metadata.nodata = nodata;
        write_image(path, view_of<ConstView>(image, alpha, has), {quality, compression, warn_of_file},
                    metadata);
      },
      any, any, any, any, any, any, any, any, any, Unlocked());
  module.def(
      "filter_file",
      [](const Context& context, const Pipeline& pipeline, ImageReader& in, const Path& out, std::size_t type,
         std::pair<int, int> levels, std::optional<double> nodata, std::array<bool, 3> flags,
         nb::handle progress) {
        const auto [strip, ignores_nodata, fill] = flags;
        const FileOptions options{
            {levels.first, levels.second, warn_of_file}, strip, nodata, ignores_nodata, fill};
        run_interruptibly(progress, true, [&](RunOptions run) {
          run.type = sample_types.at(type).type;
          filter_file(context, pipeline, in, out, options, run);
        });
      },
      any, any, any, any, any, any, any, any, any);
}

}  // namespace clfilter::python
