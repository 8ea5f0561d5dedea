// Where a kernel comes from: a preset, a file or text.

#include <clfilter/error.hpp>

#include "files/codecs.hpp"
#include "files/kernel_text.hpp"
#include "platform/text.hpp"
#include "values/missing.hpp"
#include "values/samples.hpp"
#include "values/spacing.hpp"

namespace clfilter {
namespace detail {
namespace {

constexpr std::size_t most_text_bytes = std::size_t{32} << 20;
constexpr std::size_t most_array_bytes = std::size_t{129} << 20;  // 4097 x 4097 doubles

/// From what follows "gaussian:".
std::optional<Kernel> gaussian_of(std::string_view text) {
  const auto parts = split(text, ',');
  std::vector<double> sigmas;
  for (const std::string_view part : split(parts[0], 'x')) {
    const auto sigma = to_number<double>(part);
    if (!sigma) return std::nullopt;
    sigmas.push_back(*sigma);
  }
  if (parts.size() > 2 || sigmas.size() > 3) return std::nullopt;
  const std::optional<Window> size = parts.size() == 2 ? std::optional(parse_window(parts[1])) : std::nullopt;
  if (sigmas.size() == 3 && sigmas[2] > 0 && size && split(parts[1], 'x').size() == 2)
    throw InvalidArgument("a Gaussian with a sigma for Z needs a size of N or WxHxD");
  if (sigmas.size() > 1) return Kernel::gaussian_by_axis(sigmas, size);
  return size ? Kernel::gaussian(sigmas[0], *size) : Kernel::gaussian(sigmas[0]);
}

std::optional<Kernel> preset_of(std::string_view text) {
  const std::string lower = lower_case(trim(text));
  if (lower == "sobel-x") return Kernel::sobel_x();
  if (lower == "sobel-y") return Kernel::sobel_y();
  if (lower == "laplacian") return Kernel::laplacian();
  if (lower == "sharpen") return Kernel::sharpen();
  if (lower == "emboss") return Kernel::emboss();
  if (lower.starts_with("box:")) return Kernel::box(parse_window(lower.substr(4)));
  if (lower.starts_with("ones:")) return Kernel::ones(parse_window(lower.substr(5)));
  if (!lower.starts_with("gaussian:")) return std::nullopt;
  if (auto gaussian = gaussian_of(std::string_view(lower).substr(9))) return gaussian;
  throw InvalidArgument(
      cat(in_quotes(text), " is not gaussian:SIGMA or gaussian:SIGMA,SIZE, with N, WxH or WxHxD for each"));
}

Kernel kernel_of_array(NumberArray array) {
  const std::vector<std::size_t>& sizes = array.sizes;
  if (sizes.size() > 3 || std::ranges::max(sizes) > most_side)
    throw FileError(cat("weights are an array of N, H x W or D x H x W, up to ", most_side,
                        " a side, but this has ", sizes.size(), " axes, of up to ", std::ranges::max(sizes)));
  const auto side = [&](std::size_t from_last) {
    return from_last < sizes.size() ? static_cast<int>(sizes.rbegin()[static_cast<Index>(from_last)]) : 1;
  };
  const Kernel kernel({side(0), side(1), side(2)}, array.values);
  // On a flat image, H x W x 1 is a picture of one channel.
  return sizes.size() == 3 && side(0) == 1
             ? Kernel({side(1), side(2)}, std::move(array.values)).with_form_for_volumes(kernel)
             : kernel;
}

/// The weights are physical values, and 0 where they are missing. All pages count as slices.
Kernel kernel_of_image(Bytes file) {
  const Image image = decode_image(file);
  const Shape& shape = image.shape();
  if (shape.channels != 1 || (shape.depth > 1 && shape.frames > 1))
    throw FileError(cat("weights are an image or a volume of one channel, but this is ", to_string(shape),
                        "; save it as grey, which in tifffile is photometric='minisblack'"));
  NumberArray array{{shape.height, shape.width}, std::vector<double>(shape.width * all_rows(shape))};
  if (shape.slices() > 1) array.sizes.insert(array.sizes.begin(), shape.slices());
  const Metadata& metadata = image.metadata();
  const Image samples = with_missing_as_nan(image, metadata);
  read_row(ConstView(samples.row(0), {array.values.size(), 1, 1, samples.shape().type}), 0,
           array.values.data());
  const Calibration calibration = metadata.calibration.empty() ? Calibration{} : metadata.calibration[0];
  const bool has_missing = marks_missing(metadata, shape.type);
  for (double& weight : array.values)
    weight = has_missing && std::isnan(weight) ? 0 : weight * calibration.scale + calibration.offset;
  return kernel_of_array(std::move(array));
}

/// Whether text that is no file was meant as a name, and not as weights.
bool looks_like_a_name(const std::string& text) {
  const std::string extension = as_path(text).extension().string();
  const bool has_extension = extension.size() > 2 && lower_case(extension).find_first_not_of(
                                                         ".abcdefghijklmnopqrstuvwxyz") == std::string::npos;
  const bool one_word = text.find_first_of(" \t\n,;[{") == std::string::npos;
  return has_extension || (one_word && text.find_first_not_of("0123456789+-./eEfFxX:") != std::string::npos);
}

/// Typed weights such as 3,3 were probably meant as a size.
Footprint footprint_of_text(const std::string& text) {
  const Kernel marks = parse_kernel(text);
  const std::vector<double>& entries = marks.weights();
  if (marks.size().height == 1 && entries.size() <= 3 && std::ranges::max(entries) > 1) {
    throw InvalidArgument(cat(
        in_quotes(text), " could be a size or a row of marks; write a size as WxH, and marks as 0 and 1"));
  }
  return Footprint(marks);
}

}  // namespace
}  // namespace detail

Window parse_window(std::string_view text) {
  const std::string lower = detail::lower_case(text);
  const std::optional<Window> window = detail::to_window(lower);
  if (!window) {
    throw InvalidArgument(
        detail::cat(detail::in_quotes(text),
                    " is not a window's size; write N or WxH, as in 5 or 7x3, or WxHxD for a volume"));
  }
  detail::require_valid(*window);
  return *window;
}

Footprint load_footprint(const std::string& text) {
  using namespace detail;
  const std::string lower = lower_case(trim(text));
  if (lower.find_first_not_of("0123456789x+-. ") == std::string::npos &&
      (lower.find(' ') == std::string::npos || lower.find('x') != std::string::npos))
    return parse_window(text);
  const std::vector<std::string_view> parts = split(lower, ':');
  const bool is_round = parts[0] == "disk" || parts[0] == "ball";
  if (const auto radii = Lengths::parse(parts.back());
      is_round && parts.size() == 2 && radii && radii->unit.empty() && radii->values.size() > 1) {
    const std::vector<double>& along = radii->values;
    if (parts[0] == "disk" && along.size() > 2)
      throw InvalidArgument(cat(in_quotes(text), " has a radius for Z, which a disk has not; use ball"));
    return Footprint::ellipsoid(along[0], along[1], along.size() > 2 ? along[2] : 0);
  }
  if (is_round || parts[0] == "diamond" || parts[0] == "cross") {
    const auto radius = to_number<double>(parts.back());
    const auto whole = to_number<int>(parts.back());
    if (parts.size() != 2 || !radius || !(is_round || whole))
      throw InvalidArgument(cat(in_quotes(text), " is not ", parts[0], ":R, with a ",
                                is_round ? "" : "whole ", "number for the radius"));
    if (is_round) return parts[0] == "disk" ? Footprint::disk(*radius) : Footprint::ball(*radius);
    return parts[0] == "diamond" ? Footprint::diamond(whole.value_or(0))
                                 : Footprint::cross(whole.value_or(0));
  }
  if (std::error_code not_a_path; std::filesystem::exists(as_path(text), not_a_path))
    return Footprint(read_kernel(as_path(text)));
  if (!looks_like_a_name(text)) return footprint_of_text(text);
  throw InvalidArgument(
      cat(in_quotes(text), " is no file, and not N or WxH, WxHxD, disk:R, ball:R, diamond:R or cross:R"));
}

Kernel parse_kernel(std::string_view text) {
  if (auto preset = detail::preset_of(text)) return *preset;
  try {
    return detail::read_kernel_text(text, detail::TextOrigin::argument);
  } catch (const detail::TextFault& fault) {
    throw InvalidArgument(detail::cat("the weights ", detail::in_quotes(text),
                                      fault.line > 1 ? detail::cat(", line ", fault.line) : "", ": ",
                                      fault.cause));
  }
}

Kernel read_kernel(const std::filesystem::path& path) {
  using namespace detail;
  const std::string file = read_file(
      path, [](std::string_view head) { return is_image(head) ? most_array_bytes : most_text_bytes; });
  const std::string extension = lower_case(path.extension().string());
  try {
    if (is_npy(file)) return kernel_of_array(decode_npy_numbers(as_bytes(file)));
    if (is_image(file)) return kernel_of_image(as_bytes(file));
    return read_kernel_text(
        file, extension == ".con" || extension == ".mat" ? TextOrigin::libvips_file : TextOrigin::file);
  } catch (const TextFault& fault) {
    throw FileError(cat(path.string(), fault.line > 0 ? cat(", line ", fault.line) : "", ": ", fault.cause));
  } catch (const Error& error) {
    throw FileError(cat(path.string(), ": ", error.what()));
  }
}

Kernel load_kernel(const std::string& preset_file_or_text) {
  const std::string& text = preset_file_or_text;
  if (auto preset = detail::preset_of(text)) return *preset;
  if (std::error_code not_a_path; std::filesystem::exists(as_path(text), not_a_path))
    return read_kernel(as_path(text));
  if (!detail::looks_like_a_name(text)) return parse_kernel(text);
  throw FileError(
      detail::cat(text,
                  ": no such kernel file or preset; the presets are gaussian:SIGMA[,SIZE], box:N, ones:N, "
                  "sobel-x, sobel-y, laplacian, sharpen and emboss"));
}

std::string to_string(const Kernel& kernel) {
  using detail::cat;
  std::vector<std::string> cells;
  std::size_t widest = 0;
  for (const double weight : kernel.weights())
    widest = std::max(widest, cells.emplace_back(cat(weight)).size());
  const Window size = kernel.size();
  const Anchor anchor = kernel.anchor();
  std::string text =
      cat(detail::size_as_text(size), "+", anchor.x, "+", anchor.y, anchor.z ? cat("+", *anchor.z) : "", ":");
  for (std::size_t k = 0; k < cells.size(); ++k) {
    if (k > 0 && k % (static_cast<std::size_t>(size.width) * size.height) == 0) text += "\n";
    text +=
        cat(k % kernel.size().width == 0 ? "\n" : " ", std::string(widest - cells[k].size(), ' '), cells[k]);
  }
  if (kernel.scale() != 1) text += cat("\n* ", kernel.scale());
  if (kernel.offset() != 0) text += cat("\n+ ", kernel.offset());
  return text + "\n";
}

}  // namespace clfilter
