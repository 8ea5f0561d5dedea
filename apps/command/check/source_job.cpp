#include "command/check/source_job.hpp"

#include <cstring>
#include <fstream>

#include "command/terminal.hpp"
#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

using ArgumentKind = KernelArgument::Kind;

constexpr double most_argument_bytes = 0x1p31;

/// N, WxH or WxHxD.
std::vector<std::size_t> read_sides(const std::string& text) {
  std::string listed_sides = text;
  std::ranges::replace(listed_sides, 'x', ',');
  const auto count = static_cast<std::size_t>(std::ranges::count(listed_sides, ',')) + 1;
  const auto refusal = [&] {
    return UsageError(words("'", text, "' is not a size, such as 1024, 600x400 or 64x64x32"));
  };
  std::vector<std::size_t> sides;
  try {
    sides = read_numbers<std::size_t>(listed_sides, count);
  } catch (const UsageError&) {
    throw refusal();
  }
  if (count > 3 || std::ranges::any_of(sides, [](std::size_t side) { return side == 0 || side > INT32_MAX; }))
    throw refusal();
  return sides;
}

/// The type that a text names before a ':' or a '[', if it does.
std::optional<SampleType> type_before(char mark, const std::string& text) {
  const std::string name = text.substr(0, text.find(mark));
  const auto* const found = std::ranges::find(sample_types, name, &SampleTraits::name);
  return name != text && found != sample_types.end() && found->type != SampleType::boolean
             ? std::optional(found->type)
             : std::nullopt;
}

/// As in f32[600x400]. A third side is the channels, or beyond 4 the slices, which count as further rows.
std::optional<Shape> shape_in(const std::string& text) {
  const std::optional<SampleType> type = type_before('[', text);
  if (!type || !text.ends_with(']')) return std::nullopt;
  const std::size_t open = text.find('[') + 1;
  std::vector<std::size_t> sides = read_sides(text.substr(open, text.size() - 1 - open));
  sides.resize(3, 1);
  if (static_cast<double>(sides[0] * sides[1]) * static_cast<double>(sides[2] * size_of(*type)) >
      most_argument_bytes)
    throw UsageError("an argument has at most 2 GiB");
  return sides[2] <= 4 ? Shape{sides[0], sides[1], static_cast<int>(sides[2]), *type}
                       : Shape{sides[0], sides[1] * sides[2], 1, *type};
}

Image samples_for(const std::string& text, unsigned seed) {
  if (const std::optional<Shape> shape = shape_in(text)) return random_image(*shape, seed);
  if (text.ends_with(']'))
    throw UsageError("random samples are given as in f32[600x400], in a type from u8 to f64");
  const std::optional<SampleType> type = type_before(':', text);
  return type ? converted(read_samples(text.substr(text.find(':') + 1)), *type) : read_samples(text);
}

/// OpenCL has no images of three channels.
Image with_fourth_channel(const Image& colours) {
  Shape shape = colours.shape();
  shape.channels = 4;
  Image all(shape);
  const std::string channels =
      words("x[0], x[1], x[2], ", std::setprecision(17), sample_traits(shape.type).full_scale);
  Pipeline()
      .apply("calc", {{"expression", channels}})
      .run_into(Context({.device = "reference"}), colours.view(), all.view());
  return all;
}

template <class Number>
std::vector<std::byte> bytes_of_number(const std::string& text) {
  const auto number = read_number<Number>(text);
  const auto bytes = std::as_bytes(std::span(&number, 1));
  return {bytes.begin(), bytes.end()};
}

std::vector<std::byte> bytes_of_image(const Image& image) {
  return {image.row(0), image.row(0) + image.shape().bytes()};
}

std::vector<std::byte> bytes_of_half(const std::string& text) {
  Image number(Shape{1, 1, 1, SampleType::f64});
  *number.row<double>(0) = read_number<double>(text);
  return bytes_of_image(converted(number, SampleType::f16));
}

void fill_samples(KernelArgument& argument, const std::string& rest, unsigned seed) {
  if (argument.starts_unwritten()) {
    const std::optional<Shape> shape = shape_in(rest);
    if (!shape) throw UsageError("an output is given as in out:f32[600x400], in a type from u8 to f64");
    argument.shape = *shape;
  } else {
    Image samples = samples_for(rest, seed);
    if (argument.is_image() && samples.shape().channels == 3) samples = with_fourth_channel(samples);
    argument.shape = samples.shape();
    argument.bytes = bytes_of_image(samples);
  }
  const Shape& shape = argument.shape;
  if (argument.is_image() && (shape.channels == 3 || shape.channels > 4 || shape.type == SampleType::f64))
    throw UsageError("an OpenCL image has 1, 2 or 4 channels, and no f64");
}

KernelArgument read_kernel_argument(const std::string& text, unsigned seed) {
  static const std::map<std::string, ArgumentKind> memories{{"in", ArgumentKind::in},
                                                            {"inout", ArgumentKind::inout},
                                                            {"out", ArgumentKind::out},
                                                            {"image", ArgumentKind::image},
                                                            {"image-out", ArgumentKind::image_out}};
  static const std::map<std::string, decltype(&bytes_of_half)> numbers{
      {"i8", bytes_of_number<std::int8_t>},
      {"u8", bytes_of_number<std::uint8_t>},
      {"i16", bytes_of_number<std::int16_t>},
      {"u16", bytes_of_number<std::uint16_t>},
      {"i32", bytes_of_number<std::int32_t>},
      {"u32", bytes_of_number<std::uint32_t>},
      {"i64", bytes_of_number<std::int64_t>},
      {"u64", bytes_of_number<std::uint64_t>},
      {"f16", bytes_of_half},
      {"f32", bytes_of_number<float>},
      {"f64", bytes_of_number<double>}};
  const std::size_t colon = text.find(':');
  const std::string form = colon == std::string::npos ? "" : text.substr(0, colon);
  const std::string rest = text.substr(colon + 1);
  if (numbers.contains(form))
    return {.text = text, .bytes = numbers.at(form)(rest), .is_float = form[0] == 'f'};
  if (form == "local" && read_number<std::size_t>(rest) > 0)
    return {.text = text, .kind = ArgumentKind::local, .local_bytes = read_number<std::size_t>(rest)};
  if (text == "sampler:nearest" || text == "sampler:linear")
    return {.text = text, .kind = ArgumentKind::sampler, .is_linear = rest == "linear"};
  if (!memories.contains(form))
    throw UsageError(
        "an argument is like in:photo.png, in:f32[600x400], inout:..., out:f32[600x400], image:photo.png, "
        "image-out:u8[600x400x4], local:1024, sampler:nearest, i32:7 or f32:0.5");
  KernelArgument argument{.text = text, .kind = memories.at(form)};
  fill_samples(argument, rest, seed);
  return argument;
}

/// Without what editors add: a byte order mark, and returns.
std::string read_source(const std::string& file) {
  std::ifstream stream(as_path(file), std::ios::binary);
  std::ostringstream contents;
  if (!(contents << stream.rdbuf()))
    throw UsageError(words(file, ": cannot read it, or it is empty; check the name and its folder"));
  std::string text = contents.str();
  if (text.find('\0') != std::string::npos)
    throw UsageError(words(file, ": it is not text in UTF-8; save it as that"));
  if (text.starts_with("\xef\xbb\xbf")) text.erase(0, 3);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::erase(text, '\r');
  return text;
}

void require_sizes(const SourceJob& job) {
  if (job.global.empty())
    throw UsageError("--source needs --global, the number of work-items, as in --global 600x400");
  if (!job.local.empty() && job.local.size() != job.global.size())
    throw UsageError("--local has as many sides as --global");
  for (std::size_t k = 0; k < job.local.size(); ++k) {
    if (job.global[k] % job.local[k] != 0)
      throw UsageError(words("--global: ", job.global[k], " is no multiple of the group's ", job.local[k],
                             "; round it up to ", (job.global[k] / job.local[k] + 1) * job.local[k]));
  }
}

}  // namespace

Image read_samples(const std::string& file) {
  std::string extension = as_path(file).extension().string();
  for (char& c : extension) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  constexpr std::array pictures{".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".tga",
                                ".pbm", ".pgm", ".ppm",  ".npy", ".nii",  ".gz"};
  if (std::ranges::count(pictures, extension) != 0) {
    const Image image = read_image(as_path(file), {.warn = warn});
    const Shape& shape = image.shape();
    const SampleType type = shape.type == SampleType::boolean ? SampleType::u8 : shape.type;
    return Image(
        ConstView(image.row(0), Shape{shape.width, shape.height * shape.slices(), shape.channels, type}));
  }
  const Kernel kernel = read_kernel(as_path(file));
  const auto width = static_cast<std::size_t>(kernel.size().width);
  Image weights(Shape{width, kernel.weights().size() / width, 1, SampleType::f32});
  std::ranges::transform(kernel.weights(), weights.row<float>(0),
                         [&](double weight) { return static_cast<float>(weight * kernel.scale()); });
  return weights;
}

Image converted(const Image& image, SampleType type) {
  // An expression keeps the values, where a plain conversion would scale between u8 and u16.
  return Pipeline()
      .apply("calc", {{"expression", "x"}})
      .run(Context({.device = "reference"}), image.view(), {.type = type});
}

SourceJob::SourceJob(const Arguments& given)
    : file(given.text("--source")),
      source(read_source(file)),
      entry(given.text("--entry")),
      options(given.text("--options")),
      global(given.get("--global", read_sides).value_or(std::vector<std::size_t>{})),
      local(given.get("--local", read_sides).value_or(std::vector<std::size_t>{})) {
  require_sizes(*this);
  std::string all = words(source, '\0', entry, '\0', options);
  for (const std::string& text : given.all("--arg")) {
    try {
      arguments.push_back(read_kernel_argument(text, static_cast<unsigned>(arguments.size()) + 1));
    } catch (const std::runtime_error& error) {
      throw UsageError(words("--arg ", text, ": ", error.what()));
    }
    const KernelArgument& added = arguments.back();
    all += words(" ", static_cast<int>(added.kind), " ", to_string(added.shape), " ", added.local_bytes, " ",
                 added.is_linear, " ");
    all.append(reinterpret_cast<const char*>(added.bytes.data()), added.bytes.size());
  }
  for (const std::size_t side : global) all += words(" global ", side);
  for (const std::size_t side : local) all += words(" local ", side);
  fingerprint_ = fingerprint_of(all);
}

std::string SourceJob::case_name(std::optional<std::size_t> argument) const {
  return words(argument ? words("argument ", *argument + 1) : "kernel", "/", fingerprint_);
}

std::vector<std::size_t> SourceJob::outputs() const {
  std::vector<std::size_t> places;
  for (std::size_t k = 0; k < arguments.size(); ++k) {
    if (arguments[k].is_output()) places.push_back(k);
  }
  return places;
}

}  // namespace clfilter::apps
