// The formats that are written, and what each can hold.

#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "platform/text.hpp"

namespace clfilter {

void detail::refuse_zarr(const std::filesystem::path& path) {
  if ((path.has_filename() ? path : path.parent_path()).extension() != ".zarr") return;
  throw InvalidArgument(
      cat(path.string(),
          ": OME-Zarr goes through Python; use clfilter.read_ome_zarr and clfilter.write_ome_zarr"));
}

Format format_of(const std::filesystem::path& path) {
  const std::string extension = detail::lower_case(path.extension().string());
  if (extension == ".png") return Format::png;
  if (extension == ".jpg" || extension == ".jpeg") return Format::jpeg;
  if (extension == ".tif" || extension == ".tiff") return Format::tiff;
  if (extension == ".bmp") return Format::bmp;
  if (extension == ".tga") return Format::tga;
  if (extension == ".ppm") return Format::ppm;
  if (extension == ".npy") return Format::npy;
  if (extension == ".nii") return Format::nifti;
  if (detail::lower_case(path.filename().string()).ends_with(".nii.gz")) return Format::nifti_gz;
  detail::refuse_zarr(path);
  if (!path.has_filename())
    throw InvalidArgument(detail::cat(path.string(),
                                      ": this is a folder, and the output needs a file's name; the command "
                                      "takes a folder after --out-dir"));
  throw InvalidArgument(detail::cat(path.string(),
                                    ": the extension names no format that clfilter writes; use .png, .jpg, "
                                    ".tif, .nii, .nii.gz, .bmp, .tga, .ppm or .npy"));
}

namespace {

void require_picture_size(Format format, const char* name, const Shape& shape) {
  const std::size_t longest = format == Format::jpeg ? 65500 : format == Format::tga ? 65535 : INT32_MAX;
  const bool by_stb = format == Format::bmp || format == Format::tga;
  if (std::max(shape.width, shape.height) > longest ||
      (by_stb && shape.width * shape.height * 4 >= detail::most_stb_bytes)) {
    throw InvalidArgument(
        detail::cat(name, " cannot hold ", shape.width, " x ", shape.height, " pixels; write .npy"));
  }
}

}  // namespace

void require_writable(Format format, const Shape& shape, const Metadata& metadata) {
  using detail::cat;
  if (format == Format::tiff && (shape.width > UINT32_MAX || shape.channels > UINT16_MAX))
    throw InvalidArgument(cat("TIFF cannot hold ", to_string(shape), "; write .npy"));
  if (shape.type == SampleType::bf16)
    throw InvalidArgument(Message("no format of files holds bf16; use ") << Mention{"type", "f32"});
  if (detail::is_nifti(format) && shape.type == SampleType::f16)
    throw InvalidArgument(Message("NIfTI cannot hold f16; use ") << Mention{"type", "f32"});
  if (!detail::is_picture(format)) return;
  const char* name = format == Format::ppm
                         ? "PPM"
                         : std::array{"PNG", "JPEG", "BMP", "TGA"}.at(static_cast<std::size_t>(format));
  if (shape.slices() > 1 || shape.channels > 4) {
    throw InvalidArgument(
        cat(name, " holds one picture of up to 4 channels, not ", to_string(shape), "; write .npy or .tif"));
  }
  // A picture tells by its count of channels whether the last is alpha.
  if (shape.alpha ? shape.channels == 3 : shape.channels % 2 == 0 && metadata.is_rgb) {
    throw InvalidArgument(cat(name, " cannot hold ", shape.channels, " channels of which the last is ",
                              shape.alpha ? "" : "not ", "alpha; write .tif or .npy"));
  }
  if (metadata.palette && metadata.palette->holds_classes &&
      (format != Format::png || shape.type != SampleType::u8)) {
    throw InvalidArgument(
        Message(cat(name, " cannot hold these classes; write .tif, or read their colours with "))
        << Mention{"palette", "colours"});
  }
  if (shape.type != SampleType::u8 && shape.type != SampleType::u16 && shape.type != SampleType::boolean) {
    throw InvalidArgument(
        Message(cat(name, " cannot hold ", to_string(shape.type), " samples; write .tif or .npy, or use "))
        << Mention{"type", "u8"});
  }
  if (format != Format::png && format != Format::ppm && shape.type == SampleType::u16) {
    throw InvalidArgument(Message(cat(name, " cannot hold 16 bits; write .png, or use "))
                          << Mention{"type", "u8"});
  }
  if (((format == Format::jpeg || format == Format::ppm) && shape.channels % 2 == 0) ||
      (format == Format::bmp && shape.channels == 2)) {
    throw InvalidArgument(cat(name, " cannot hold ", shape.channels == 2 ? "grey with " : "",
                              "alpha; write .png, or lay it over a colour with --flatten"));
  }
  require_picture_size(format, name, shape);
}

}  // namespace clfilter
