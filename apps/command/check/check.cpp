// The command line of `clfilter check`.

#include "command/check/check.hpp"

#include <fstream>
#include <iostream>

#include "command/steps.hpp"

namespace clfilter::apps {
namespace {

constexpr const char* source_heading = "Options of --source";
constexpr std::array program_options{"--program", "--set",   "--with", "--window", "--steps",
                                     "--border",  "--alpha", "--axes", "--series", "--palette"};
constexpr std::array chain_options{"--type", "--nodata", "--axes", "--series", "--palette"};

Syntax check_syntax() {
  Syntax syntax{
      R"(Finds out whether devices agree: on the library's own cases, on your chain of steps, or on your OpenCL kernel.

Usage: clfilter check [--quick] [--list] [OPTIONS]
       clfilter check IN STEP... [OPTIONS]
       clfilter check --program FILE [IMAGE] [OPTIONS]
       clfilter check --source FILE.cl --global SIZE [--local SIZE] --arg A ... [OPTIONS]
       clfilter check --compare A.json B.json ... [OPTIONS])",
      {{"--quick", "", "Only a case of each kind of program"},
       {"--only", "NAME", "Only the cases whose names start so, as in srad or correlate/dense/u8"},
       {"--list", "", "Print the names of the cases, and run nothing"},
       {"--device", "D", "Only this device (default: all). It may be given more than once"},
       {"--timeout", "S", "Give a device up after so long on one case (default 120)"},
       {"--ulps", "N", "Allow results to differ by so many units in the last place"},
       {"--tolerance", "X", "Allow results to differ by so much"},
       {"--json", "", "Print the report as JSON, with a hash of each output"},
       {"--report", "FILE", "Also write the report as a page: .md for a bug tracker, or .html"},
       {"--junit", "FILE", "Also write the report for a CI server"},
       {"--bundle", "DIR", "Write the first difference as a folder that runs without clfilter"},
       {"--compare", "", "Compare JSON reports"},
       {"--source",
        "FILE",
        "An ordinary OpenCL kernel, to be run on every OpenCL device",
        source_heading,
        {},
        true},
       {"--entry", "NAME", "Its name, if the file has several", source_heading},
       {"--global", "SIZE", "The work-items: N, WxH or WxHxD", source_heading},
       {"--local", "SIZE", "The work-group (default: the driver's choice)", source_heading},
       {"--options", "TEXT", "For the compiler, as in '-D TILE=16'", source_heading},
       {"--arg", "A",
        "Each argument in turn: in:FILE, in:f32:FILE, in:f32[600x400], inout:..., out:f32[600x400], "
        "image:FILE, "
        "image-out:u8[600x400x4], local:BYTES, sampler:nearest, or a number such as i32:7 or f32:0.5",
        source_heading},
       {"--expect", "FILE", "What the first output should be", source_heading, {}, true},
       {"--save", "FILE", "Keep the first output of the first device", source_heading},
       {"--worker", "DIR", "", ""}},
      "Steps and their options are those of 'clfilter --help'. The exit status is 0 if all agree, 1 for a "
      "finding, and 2 for wrong usage."};
  for (Option option : filter_syntax().options) {
    const bool is_of_a_step = is_step_option(option.name) || option.name == "--recipe";
    const bool is_of_programs = std::ranges::count(program_options, option.name) != 0;
    if (!is_of_a_step && std::ranges::count(chain_options, option.name) == 0) continue;
    option.group = is_of_programs ? "Options of --program" : "";
    syntax.options.push_back(option);
  }
  return syntax;
}

/// Refuses the options that belong to another form of the command.
void require_one_form(const Arguments& arguments, const Syntax& syntax) {
  const Checked checked = checked_by(arguments);
  for (const Given& given : arguments.options) {
    const std::string& name = given.name;
    const std::string& group = std::ranges::find(syntax.options, name, &Option::name)->group;
    const auto require = [&](bool is_in_place, const char* place) {
      if (!is_in_place) throw UsageError(words(name, " ", place));
    };
    const auto is_among = [&](std::initializer_list<std::string_view> names) {
      return std::ranges::count(names, name) != 0;
    };
    if (arguments.has("--compare"))
      require(is_among({"--compare", "--ulps", "--tolerance", "--report", "--junit", "--json"}),
              "does not go with --compare");
    if (group == source_heading) require(checked == Checked::source, "goes with --source");
    if (is_among({"--only", "--list", "--bundle"}))
      require(checked != Checked::source, "does not go with --source");
    if (name == "--quick") require(checked == Checked::library, "goes with the library's own cases alone");
    if (group == source_heading || group == Option{}.group || checked == Checked::chain) continue;
    require(checked != Checked::source, "does not go with --source");
    require(checked == Checked::programs && !group.empty(),
            group.empty() ? "goes with a chain of steps" : "goes with --program");
  }
}

/// So that a mistake ends the check before it starts.
void require_sound_cases(const Arguments& arguments) {
  if (checked_by(arguments) == Checked::library && !arguments.files.empty())
    throw UsageError(words("unexpected '", arguments.files[0],
                           "'; a file goes with steps, as in: clfilter check in.png --median 5, "
                           "and a kernel of your own is given with --source"));
  const std::vector<CheckCase> cases = cases_for(arguments);
  if (cases.empty()) {
    std::vector<std::string> names;
    for (const Operation* operation : operations()) {
      if (operation->checks.empty() == arguments.has("--program")) names.push_back(operation->name);
    }
    if (!arguments.has("--program")) names.emplace_back("backward");
    throw UsageError(
        words("--only: no case starts with '", arguments.text("--only"), "'; try ", listed(names)));
  }
  try {
    cases[0].pipeline.output_shape(cases[0].input.shape());
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
  const std::filesystem::path bundle = as_path(arguments.text("--bundle"));
  if (std::error_code absent; std::filesystem::exists(bundle, absent) && !std::filesystem::is_empty(bundle))
    throw UsageError(words("--bundle: ", bundle.string(), " is not empty; name a new folder"));
}

bool is_written(const Given& given) {
  return given.name == "--report" || given.name == "--junit" || given.name == "--save";
}

/// All that may name a file which is read. In an --arg, the name follows a colon.
std::vector<std::string> names_read(const Arguments& arguments) {
  std::vector<std::string> names = arguments.files;
  for (const Given& given : arguments.options) {
    if (!is_written(given)) names.push_back(given.value);
    for (std::size_t at = 0; given.name == "--arg" && (at = given.value.find(':', at)) != std::string::npos;)
      names.push_back(given.value.substr(++at));
  }
  return names;
}

void require_sound_outputs(const Arguments& arguments) {
  for (const std::string& page : arguments.all("--report")) {
    if (!page.ends_with(".md") && !page.ends_with(".html"))
      throw UsageError("--report: the name ends in .md or .html");
  }
  for (const Given& given : arguments.options) {
    if (!is_written(given)) continue;
    try {
      require_folder_of(as_path(given.value));
    } catch (const FileError& error) {
      throw UsageError(error.what());
    }
    for (const std::string& read : names_read(arguments)) {
      if (std::error_code absent; std::filesystem::equivalent(as_path(read), as_path(given.value), absent))
        throw UsageError(
            words(given.name, " would overwrite ", read, ", which the check reads; give another name"));
    }
  }
}

void write_text(const std::string& path, const std::string& text) {
  if (!(std::ofstream(as_path(path), std::ios::binary) << text << std::flush))
    throw FileError(words(path, ": cannot write; check the name and its folder"));
}

}  // namespace

Checked checked_by(const Arguments& arguments) {
  if (arguments.has("--source")) return Checked::source;
  Arguments others = arguments;
  std::erase_if(others.options, [](const Given& given) { return given.name == "--program"; });
  return has_steps(others)            ? Checked::chain
         : arguments.has("--program") ? Checked::programs
                                      : Checked::library;
}

int check_command(Words line) {
  const Syntax syntax = check_syntax();
  auto arguments = Arguments::parse(syntax, line);
  if (!arguments) return 0;
  add_recipes(*arguments);
  if (arguments->has("--worker")) return run_check_worker(*arguments), 0;
  require_one_form(*arguments, syntax);
  require_sound_outputs(*arguments);
  const Tolerance tolerance = tolerance_in(*arguments);
  const bool compares = arguments->has("--compare");
  if (compares && arguments->files.size() < 2)
    throw UsageError("--compare needs two reports or more, as in --compare A.json B.json");
  if (!compares) (arguments->has("--source") ? require_sound_source : require_sound_cases)(*arguments);
  if (arguments->has("--list")) {
    for (const CheckCase& job : cases_for(*arguments)) std::cout << job.name << "\n";
    return 0;
  }

  std::ostringstream comparison;
  Json report =
      compares ? compare_reports(arguments->files, tolerance, comparison) : check_devices(*arguments);
  if (tolerance.ulps > 0) report["ulps"] = tolerance.ulps;
  if (tolerance.distance > 0) report["tolerance"] = tolerance.distance;
  const Summary summary(report);
  std::cout << (arguments->has("--json") ? dump(report) : compares ? comparison.str() : as_text(summary));
  for (const std::string& page : arguments->all("--report"))
    write_text(page, page.ends_with(".md") ? as_markdown(summary) : as_html(summary));
  if (arguments->has("--junit")) write_text(arguments->text("--junit"), as_junit(report));
  return summary.passes ? 0 : 1;
}

}  // namespace clfilter::apps
