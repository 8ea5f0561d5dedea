#include "files/nifti/header.hpp"

#include <nifti2_io.h>

#include <clfilter/error.hpp>

#include <cstring>

#include "platform/text.hpp"
#include "values/scan.hpp"
#include "values/units.hpp"

namespace clfilter::detail {
namespace {

using NiftiImage = std::unique_ptr<nifti_image, decltype(&nifti_image_free)>;

constexpr std::array<std::pair<int, SampleType>, 11> nifti_types{{{DT_UINT8, SampleType::u8},
                                                                  {DT_INT8, SampleType::i8},
                                                                  {DT_UINT16, SampleType::u16},
                                                                  {DT_INT16, SampleType::i16},
                                                                  {DT_UINT32, SampleType::u32},
                                                                  {DT_INT32, SampleType::i32},
                                                                  {DT_FLOAT32, SampleType::f32},
                                                                  {DT_FLOAT64, SampleType::f64},
                                                                  {DT_RGB24, SampleType::u8},
                                                                  {DT_RGBA32, SampleType::u8},
                                                                  {DT_UINT8, SampleType::boolean}}};
constexpr std::array<std::pair<int, std::string_view>, 9> nifti_units{{{NIFTI_UNITS_METER, "m"},
                                                                       {NIFTI_UNITS_MM, "mm"},
                                                                       {NIFTI_UNITS_MICRON, micrometres},
                                                                       {NIFTI_UNITS_SEC, "s"},
                                                                       {NIFTI_UNITS_MSEC, "ms"},
                                                                       {NIFTI_UNITS_USEC, "\xC2\xB5s"},
                                                                       {NIFTI_UNITS_HZ, "Hz"},
                                                                       {NIFTI_UNITS_PPM, "ppm"},
                                                                       {NIFTI_UNITS_RADS, "rad/s"}}};

std::string symbol_of_unit(int code) {
  const auto* found = std::ranges::find(nifti_units, code, &std::pair<int, std::string_view>::first);
  return found != nifti_units.end() ? std::string(found->second) : "";
}

int code_of_unit(std::string_view symbol) {
  const auto* found = std::ranges::find(nifti_units, symbol, &std::pair<int, std::string_view>::second);
  return found != nifti_units.end() ? found->first : NIFTI_UNITS_UNKNOWN;
}

std::string text_in(std::span<const char> field) { return {field.begin(), std::ranges::find(field, '\0')}; }
void set_text(std::span<char> field, const std::string& text) { text.copy(field.data(), field.size() - 1); }

Scan::Affine affine_of(int code, const nifti_dmat44& matrix, double millimetres) {
  Scan::Affine affine{std::max(code, 0)};
  for (std::size_t k = 0; code > 0 && k < 12; ++k)
    affine.rows[k / 4][k % 4] = matrix.m[k / 4][k % 4] * millimetres;
  return affine;
}

nifti_dmat44 matrix_of(const Scan::Affine& affine, double millimetres) {
  nifti_dmat44 matrix{};
  for (std::size_t k = 0; k < 12; ++k) matrix.m[k / 4][k % 4] = affine.rows[k / 4][k % 4] / millimetres;
  matrix.m[3][3] = 1;
  return matrix;
}

/// `looks_good` and `convert` are libnifti's functions for one version of the header.
template <class Stored>
NiftiImage image_in(std::string_view head, int version, bool& is_swapped, int (*looks_good)(const Stored*),
                    nifti_image* (*convert)(Stored, const char*)) {
  Stored stored{};
  std::memcpy(&stored, head.data(), sizeof stored);
  is_swapped = stored.sizeof_hdr != sizeof stored;
  if (is_swapped) swap_nifti_header(&stored, version);
  if (stored.magic[1] != '+')
    throw FileError("this NIfTI header has its samples in another file; save the scan as one .nii");
  const bool is_sound = stored.dim[0] > 0 && looks_good(&stored) != 0 && stored.datatype > DT_BINARY &&
                        stored.vox_offset >= 0 && stored.vox_offset <= (1 << 30);
  NiftiImage image(is_sound ? convert(stored, nullptr) : nullptr, nifti_image_free);
  if (!image) throw FileError("the NIfTI header is damaged");
  image->iname_offset = static_cast<std::int64_t>(stored.vox_offset);
  return image;
}

void read_shape(const nifti_image& image, NiftiHeader& header) {
  const auto size = [&](int axis) {
    return static_cast<std::size_t>(axis <= image.ndim ? image.dim[axis] : 1);
  };
  const auto* type = std::ranges::find(nifti_types, image.datatype, &std::pair<int, SampleType>::first);
  if (image.datatype == DT_INT64 || image.datatype == DT_UINT64)
    header.wide_sign = image.datatype == DT_INT64;
  if (type == nifti_types.end() && !header.wide_sign)
    throw FileError(
        cat("clfilter does not read NIfTI samples of the type ", nifti_datatype_string(image.datatype)));
  header.has_colours = image.datatype == DT_RGB24 || image.datatype == DT_RGBA32;
  if (size(6) > 1 || size(7) > 1 || size(5) > (header.has_colours ? 1 : INT32_MAX))
    throw FileError("the NIfTI file has more axes than X, Y, Z, time and channels");
  Shape& shape = header.shape;
  shape = {size(1), size(2), header.has_colours ? image.nbyper : static_cast<int>(size(5)),
           header.wide_sign ? SampleType::i32 : type->second, image.datatype == DT_RGBA32};
  shape.depth = size(3);
  shape.frames = size(4);
}

Scan scan_of(const nifti_image& image, double millimetres) {
  return {.qform = affine_of(image.qform_code, image.qto_xyz, millimetres),
          .sform = affine_of(image.sform_code, image.sto_xyz, millimetres),
          .acquisition = {image.freq_dim, image.phase_dim, image.slice_dim, image.slice_code,
                          image.slice_start, image.slice_end, image.slice_duration},
          .intent = {image.intent_code,
                     {image.intent_p1, image.intent_p2, image.intent_p3},
                     text_in(image.intent_name)},
          .names_unit = !symbol_of_unit(image.xyz_units).empty(),
          .first_time = image.toffset,
          .description = text_in(image.descrip),
          .auxiliary_file = text_in(image.aux_file)};
}

void set_scan(nifti_image& image, const Scan& scan) {
  const Scan::Acquisition& taken = scan.acquisition;
  std::tie(image.freq_dim, image.phase_dim, image.slice_dim, image.slice_code) =
      std::tie(taken.frequency_axis, taken.phase_axis, taken.slice_axis, taken.slice_order);
  std::tie(image.slice_start, image.slice_end, image.slice_duration) =
      std::tie(taken.first_slice, taken.last_slice, taken.slice_duration);
  image.intent_code = scan.intent.code;
  std::tie(image.intent_p1, image.intent_p2, image.intent_p3) = std::tuple_cat(scan.intent.parameters);
  set_text(image.intent_name, scan.intent.name);
  image.toffset = scan.first_time;
  set_text(image.descrip, scan.description);
  set_text(image.aux_file, scan.auxiliary_file);
}

/// The qform is a rotation and the sizes of a voxel. A shear, which it cannot hold, is left to the sform.
void set_affines(nifti_image& image, const Scan& scan, const Shape& shape, double millimetres) {
  image.sform_code = scan.sform.code;
  image.sto_xyz = matrix_of(scan.sform, millimetres);
  image.qform_code = 0;
  if (scan.qform.code == 0) return;
  const nifti_dmat44 wanted = matrix_of(scan.qform, millimetres);
  nifti_dmat44_to_quatern(wanted, &image.quatern_b, &image.quatern_c, &image.quatern_d, &image.qoffset_x,
                          &image.qoffset_y, &image.qoffset_z, &image.dx, &image.dy, &image.dz, &image.qfac);
  const nifti_dmat44 held =
      nifti_quatern_to_dmat44(image.quatern_b, image.quatern_c, image.quatern_d, image.qoffset_x,
                              image.qoffset_y, image.qoffset_z, image.dx, image.dy, image.dz, image.qfac);
  const PixelMap::Point size{static_cast<double>(shape.width), static_cast<double>(shape.height),
                             static_cast<double>(shape.depth)};
  if (agree(scan.qform, affine_of(1, held, millimetres), size)) {
    image.qform_code = scan.qform.code;
  } else if (scan.sform.code == 0) {
    image.sform_code = scan.qform.code;
    image.sto_xyz = wanted;
  }
}

/// Gives the millimetres in the unit that it has chosen, which is the stack's own if NIfTI has that.
double set_spacing(nifti_image& image, const Hyperstack& stack) {
  const std::string own = length_symbol(stack.unit);
  const std::string unit = code_of_unit(own) != 0                           ? own
                           : converted_length(1, own, "mm").value_or(1) < 1 ? micrometres
                                                                            : "mm";
  image.xyz_units = own.empty() ? NIFTI_UNITS_UNKNOWN : code_of_unit(unit);
  const auto in_unit = [&](double size) {
    return size == 0 ? 1 : std::abs(size) * converted_length(1, own, unit).value_or(1);
  };
  const auto [x, y, z] = stack.pixel_size();
  std::tie(image.dx, image.dy, image.dz) = std::tuple(in_unit(x), in_unit(y), in_unit(z));
  const std::string time = time_symbol(stack.time_unit);
  const double seconds = seconds_in(time);  // NIfTI has no longer unit than a second.
  image.dt = stack.frame_interval * (seconds > 1 ? seconds : 1);
  image.time_units = seconds > 1 ? NIFTI_UNITS_SEC : code_of_unit(time.empty() ? stack.time_unit : time);
  return converted_length(1, unit, "mm").value_or(1);
}

template <class Stored>
std::string as_stored(const nifti_image& image, int (*convert)(const nifti_image*, Stored*),
                      std::string_view magic) {
  Stored stored{};
  if (convert(&image, &stored) != 0) throw Error("libnifti cannot write a header for this image");
  // Some of its releases leave out a part of this.
  std::ranges::copy(magic, std::begin(stored.magic));
  return std::string(as_text(std::as_bytes(std::span(&stored, 1))));
}

}  // namespace

NiftiHeader read_nifti_header(std::string_view head) {
  // Otherwise it prints what is wrong with a header.
  [[maybe_unused]] static const bool is_quiet = (nifti_set_debug_level(0), true);
  const int version = nifti_version_of(head);
  NiftiHeader header;
  const NiftiImage image =
      version == 1 ? image_in(head, 1, header.is_swapped, nifti_hdr1_looks_good, nifti_convert_n1hdr2nim)
                   : image_in(head, 2, header.is_swapped, nifti_hdr2_looks_good, nifti_convert_n2hdr2nim);
  read_shape(*image, header);
  header.data_start = std::max<std::size_t>(image->iname_offset, nifti_header_bytes(version));

  Metadata& metadata = header.metadata;
  const std::string named = symbol_of_unit(image->xyz_units);
  Hyperstack& stack =
      metadata.hyperstack.emplace(Hyperstack{.kind = Hyperstack::Kind::ome,
                                             .unit = named.empty() ? "mm" : named,
                                             .frame_interval = image->ndim > 3 ? image->dt : 0,
                                             .time_unit = symbol_of_unit(image->time_units)});
  const double millimetres = converted_length(1, stack.unit, "mm").value_or(1);
  Scan& scan = metadata.scan.emplace(scan_of(*image, millimetres));
  scan.version = version;
  const std::array sizes{&stack.pixel_width, &stack.pixel_height, &stack.slice_spacing};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    // Where the two differ, readers go by the sform.
    const double stated = std::abs(image->pixdim[axis + 1]);
    const double step = step_of(scan.sform, axis) / millimetres;
    *sizes[axis] = step > 0 && std::abs(step - stated) > step / 10000 ? step : stated;
  }
  if (image->cal_max != image->cal_min && header.shape.channels == 1 &&
      image->scl_slope * (image->scl_slope - 1) == 0)
    stack.display_ranges = {image->cal_min, image->cal_max};
  if (!header.has_colours && image->scl_slope != 0 && (image->scl_slope != 1 || image->scl_inter != 0))
    metadata.calibration = {{image->scl_slope, image->scl_inter}};
  metadata.is_rgb = header.has_colours;
  metadata.holds_labels =
      image->intent_code == NIFTI_INTENT_LABEL || image->intent_code == NIFTI_INTENT_NEURONAME;
  metadata.scan->axis_count = static_cast<int>(image->ndim);
  return header;
}

std::string nifti_header_as_bytes(const NiftiHeader& header) {
  const Shape& shape = header.shape;
  const Metadata& metadata = header.metadata;
  const auto as_size = [](std::size_t size) { return static_cast<std::int64_t>(size); };
  const int channels = header.has_colours ? 1 : shape.channels;
  const std::array<std::int64_t, 8> sizes{
      channels > 1       ? 5
      : shape.frames > 1 ? 4
                         : std::clamp(metadata.scan->axis_count, shape.depth > 1 ? 3 : 2, 4),
      as_size(shape.width),
      as_size(shape.height),
      as_size(shape.depth),
      as_size(shape.frames),
      channels,
      1,
      1};
  const int type =
      header.has_colours
          ? (shape.alpha ? DT_RGBA32 : DT_RGB24)
          : std::ranges::find(nifti_types, shape.type, &std::pair<int, SampleType>::second)->first;
  const NiftiImage image(nifti_make_new_nim(sizes.data(), type, 0), nifti_image_free);
  if (!image) throw std::bad_alloc();
  std::tie(image->nz, image->nt, image->nu, image->nv, image->nw) =
      std::tuple(sizes[3], sizes[4], sizes[5], 1, 1);
  image->du = image->dv = image->dw = 1;
  const Scan& scan = *metadata.scan;
  const Hyperstack& stack = *metadata.hyperstack;
  set_scan(*image, scan);
  if (!metadata.holds_labels &&
      (scan.intent.code == NIFTI_INTENT_LABEL || scan.intent.code == NIFTI_INTENT_NEURONAME))
    image->intent_code = NIFTI_INTENT_NONE;
  if (metadata.holds_labels && scan.intent.code != NIFTI_INTENT_NEURONAME)
    image->intent_code = NIFTI_INTENT_LABEL;
  set_affines(*image, scan, shape, set_spacing(*image, stack));
  if (!scan.names_unit) image->xyz_units = NIFTI_UNITS_UNKNOWN;
  if (!metadata.calibration.empty() && has_one_scale(metadata)) {
    image->scl_slope = metadata.calibration[0].scale;
    image->scl_inter = metadata.calibration[0].offset;
  } else if (stack.display_ranges.size() == 2) {
    std::tie(image->cal_min, image->cal_max) = std::tie(stack.display_ranges[0], stack.display_ranges[1]);
  }
  image->iname_offset = as_size(header.data_start);
  image->nifti_type = scan.version == 1 ? NIFTI_FTYPE_NIFTI1_1 : NIFTI_FTYPE_NIFTI2_1;
  using namespace std::string_view_literals;
  return scan.version == 1 ? as_stored(*image, nifti_convert_nim2n1hdr, "n+1\0"sv)
                           : as_stored(*image, nifti_convert_nim2n2hdr, "n+2\0\r\n\x1A\n"sv);
}

}  // namespace clfilter::detail
