// The cases by which devices are compared on a user's own filter or chain.

#include "command/check/check.hpp"
#include "command/steps.hpp"
#include "common/samples.hpp"
#include "common/table.hpp"

namespace clfilter::apps {
namespace {

/// Random images. Floats show a difference in the last bit, which rounding to integers mostly hides.
std::vector<Image> images_for(const Footprint& window) {
  std::vector<Image> images;
  for (Shape shape : {Shape{277, 47, 1, SampleType::f32}, Shape{53, 41, 3, SampleType::u8},
                      Shape{53, 41, 2, SampleType::f64}}) {
    shape.depth = window.size().depth > 1 ? 5 : 1;
    images.push_back(random_image(shape, 1));
  }
  return images;
}

/// For each --program, its own options, after those that stand before the first program.
std::vector<Arguments> split_by_program(const Arguments& arguments) {
  Arguments for_all{{}, arguments.files};
  std::vector<Arguments> each;
  for (const Given& given : arguments.options) {
    if (given.name == "--program") each.push_back(for_all);
    (each.empty() ? for_all : each.back()).options.push_back(given);
  }
  return each;
}

/// `name` is the program's in the names of its cases.
std::vector<CheckCase> program_cases(const Arguments& arguments, const std::string& name,
                                     const StepReading& reading) {
  const std::string file = arguments.text("--program");
  if (arguments.files.size() > 1) throw UsageError("--program takes one image, or none");
  if (std::ranges::count(arguments.files, "-") != 0)
    throw UsageError("each device reads the image, so it cannot be standard input");
  const std::vector<NamedStep> steps = named_steps(arguments);
  Settings settings = std::ranges::find(steps, "program", &NamedStep::operation)->settings;
  const UserFilter filter = read_filter(as_path(file));
  const bool has_image = !arguments.files.empty();
  const Footprint window = arguments.get("--window", load_footprint).value_or(filter.window());

  std::vector<CheckCase> cases;
  for (const Image& image :
       has_image ? std::vector{read_input(arguments.files[0], reading)} : images_for(window)) {
    const Shape& shape = image.shape();
    std::vector<Operand> further;
    for (int k = 1; k < filter.inputs(); ++k) further.emplace_back(random_image(shape, k + 1));
    if (!arguments.has("--with")) settings.insert_or_assign("with", further);
    const auto add = [&](const std::string& border, SampleType out, bool every_schedule) {
      settings.insert_or_assign("border", border);
      cases.push_back(
          {words("program/", name, "/", to_string(shape.type), out != shape.type ? "-to-f32/" : "/",
                 shape.width, "x", shape.height, "x", shape.channels, "/", border),
           image, Pipeline().apply("program", settings), out, every_schedule});
    };
    const std::string usual = arguments.has("--border") ? arguments.text("--border") : "clamp";
    add(usual, shape.type, shape.type == SampleType::f32);
    if (has_image && sample_traits(shape.type).is_integer) add(usual, SampleType::f32, true);
    if (has_image || arguments.has("--border")) continue;
    for (const std::string border : case_borders) {
      if (border != usual && border != "valid") add(border, shape.type, false);
    }
  }
  return cases;
}

std::vector<CheckCase> cases_of_all_programs(const Arguments& arguments) {
  std::vector<CheckCase> cases;
  std::map<std::string, int> times_seen;
  for (const Arguments& one : split_by_program(arguments)) {
    std::string name = as_path(one.text("--program")).stem().string();
    if (const int count = ++times_seen[name]; count > 1) name += words("#", count);
    std::ranges::move(program_cases(one, name, reading_of(arguments)), std::back_inserter(cases));
  }
  return cases;
}

CheckCase chain_case(const Arguments& arguments) {
  if (arguments.files.size() != 1 || arguments.files[0] == "-")
    throw UsageError(
        "a chain is checked on one file, and writes none, as in: clfilter check in.png --median 5");
  Image input = read_input(arguments.files[0], reading_of(arguments));
  if (arguments.has("--nodata") && arguments.text("--nodata") != "none") {
    clear_missing(input.metadata());
    input.metadata().nodata = arguments.get("--nodata", read_number<double>);
  }
  // The name stands for the samples and the steps, so that reports of other jobs are never compared with it.
  std::string all = words(hash_of(input), to_string(input.shape()));
  const std::vector<Option> options = filter_syntax().options;
  for (const Given& given : arguments.options) {
    if (given.name != "--device" && std::ranges::count(options, given.name, &Option::name) != 0)
      all += words(" ", given.name, " ", given.value);
  }
  const Pipeline steps = read_steps(arguments);
  const SampleType out =
      arguments.get("--type", parse_sample_type).value_or(steps.output_type(input.shape().type));
  return {words("chain/", fingerprint_of(all)), std::move(input), steps, out, false};
}

}  // namespace

std::vector<CheckCase> cases_for(const Arguments& arguments) {
  const std::string only = arguments.text("--only");
  const Checked checked = checked_by(arguments);
  std::vector<CheckCase> cases = checked == Checked::chain      ? std::vector{chain_case(arguments)}
                                 : checked == Checked::programs ? cases_of_all_programs(arguments)
                                 : arguments.has("--quick")     ? quick_cases()
                                                                : check_cases(only);
  std::erase_if(cases, [&](const CheckCase& job) { return !job.name.starts_with(only); });
  return cases;
}

}  // namespace clfilter::apps
