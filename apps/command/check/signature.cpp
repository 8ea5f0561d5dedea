// Holds the arguments that a user gives against those that the kernel declares.

#include "command/check/source_job.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

struct ScalarType {
  std::size_t size;
  bool is_float;
  const char* ours;
};

/// Nothing for a struct, or for a name of the user's own.
std::optional<ScalarType> scalar_named(std::string name) {
  static const std::map<std::string, ScalarType> types{
      {"char", {1, false, "i8"}},    {"uchar", {1, false, "u8"}},  {"short", {2, false, "i16"}},
      {"ushort", {2, false, "u16"}}, {"int", {4, false, "i32"}},   {"uint", {4, false, "u32"}},
      {"long", {8, false, "i64"}},   {"ulong", {8, false, "u64"}}, {"half", {2, true, "f16"}},
      {"float", {4, true, "f32"}},   {"double", {8, true, "f64"}}};
  if (name.starts_with("unsigned ")) name.erase(1, 8);  // Of "unsigned ", the "u" stays.
  return types.contains(name) ? std::optional(types.at(name)) : std::nullopt;
}

std::string why_not_this_buffer(const KernelArgument& given, const Declared& declared) {
  if (!given.is_buffer()) return "it takes a buffer: in:, inout: or out:";
  if (declared.is_read_only && given.is_output()) return "the kernel cannot write it, so it takes in:";
  const auto element = scalar_named(declared.type.substr(0, declared.type.find_first_of("123468*")));
  if (!element) return "";
  const SampleTraits& samples = sample_traits(given.shape.type);
  // Kernels also take a pixel of integers as one word, and 64-bit integers have no sample type.
  const bool has_size =
      element->size == samples.size ||
      (samples.is_integer && (element->size == given.shape.pixel_bytes() || element->size == 8));
  if (has_size && element->is_float != samples.is_integer) return "";
  return words("the kernel takes ", element->ours, " there, but these samples are ", samples.name,
               given.starts_unwritten() ? "" : words("; in:", element->ours, ":FILE converts a file's"));
}

/// "" if it suits.
std::string why_not(const KernelArgument& given, const Declared& declared) {
  using Kind = KernelArgument::Kind;
  if (declared.type.find("image") != std::string::npos && declared.type.ends_with("_t")) {
    if (declared.type.find("image2d_t") == std::string::npos)
      return "of images, only an image2d_t can be given";
    if (given.kind == (declared.is_read_only ? Kind::image : Kind::image_out)) return "";
    return declared.is_read_only ? "it takes image:" : "it takes image-out:";
  }
  if (declared.type == "sampler_t")
    return given.kind == Kind::sampler ? "" : "it takes sampler:nearest or sampler:linear";
  if (declared.space == Declared::Space::local)
    return given.kind == Kind::local ? "" : "it takes local:BYTES";
  if (declared.space != Declared::Space::value) return why_not_this_buffer(given, declared);
  const auto type = scalar_named(declared.type);
  if (!type) return given.kind == Kind::number ? "" : "it takes a number";
  const bool suits =
      given.kind == Kind::number && given.bytes.size() == type->size && given.is_float == type->is_float;
  return suits ? "" : words("it takes a number of the type ", type->ours, ", as in ", type->ours, ":1");
}

std::string signature_of(const std::string& entry, std::span<const Declared> all) {
  std::vector<std::string> parameters;
  for (const Declared& each : all) {
    const bool is_pointer = each.type.ends_with('*');
    const char* space =
        std::array{"", "global ", "constant ", "local "}.at(static_cast<std::size_t>(each.space));
    const bool is_const = is_pointer && each.is_read_only && each.space == Declared::Space::global;
    parameters.push_back(words(is_pointer ? space : "", is_const ? "const " : "", each.type, " ", each.name));
  }
  return words(entry, "(", joined(parameters, ", "), ")");
}

}  // namespace

void require_suitable(const SourceJob& job, const std::string& entry, std::size_t count,
                      std::span<const Declared> declared) {
  const std::string shown = declared.empty() ? entry : signature_of(entry, declared);
  if (count != job.arguments.size())
    throw UsageError(words(shown, " takes ", count, count == 1 ? " argument" : " arguments",
                           ", but there are ", job.arguments.size(), " --arg"));
  for (std::size_t k = 0; k < declared.size(); ++k) {
    if (const std::string why = why_not(job.arguments[k], declared[k]); !why.empty())
      throw UsageError(words("--arg ", job.arguments[k].text, " does not suit '", declared[k].name, "' of ",
                             shown, ": ", why));
  }
  if (job.outputs().empty())
    throw UsageError("there is nothing to check; give the kernel's result as out:, inout: or image-out:");
}

}  // namespace clfilter::apps
