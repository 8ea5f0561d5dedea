#include <iostream>

#include "command/job.hpp"
#include "command/steps.hpp"
#include "command/tables.hpp"
#include "command/terminal.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

std::string read_extension(const std::string& text) {
  std::string extension = words(text.starts_with('.') ? "" : ".", text);
  format_of(words("*", extension));
  return extension;
}

Format output_format(const std::string& out, const std::string& extension) {
  if (out == "-" && is_terminal(stdout))
    throw UsageError("standard output is a terminal; send it to a file or a program");
  if (out == "-") return extension.empty() ? Format::png : format_of(words("*", extension));
  if (!extension.empty())
    throw UsageError("--format goes with --out-dir or -; OUT's extension gives its format");
  try {
    return format_of(as_path(out));
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

int explain_command(const Arguments& arguments, const std::string& extension) {
  const std::vector<std::string>& files = arguments.files;
  const bool has_out = !is_batch(arguments) && files.size() == 2;
  std::optional<Format> format;
  if (!extension.empty()) format = format_of(words("*", extension));
  if (has_out && files[1] != "-") format = output_format(files[1], extension);
  const Job job(arguments);
  for (const std::string& in : std::span(files).first(has_out ? 1 : files.size())) job.explain(in, format);
  return 0;
}

}  // namespace

int filter_command(Words line) {
  std::optional<Arguments> arguments = Arguments::parse(filter_syntax(), line);
  if (!arguments) return 0;
  add_recipes(*arguments);
  if (arguments->has("--version")) {
    std::cout << "clfilter " << version() << "\nbackends:";
    for (const std::string& backend : backends()) std::cout << " " << backend;
    std::cout << "\n";
    return 0;
  }

  const std::vector<std::string>& files = arguments->files;
  const bool batch = is_batch(*arguments);
  if (!batch && files.size() > 2)
    throw UsageError(words("'", files[2],
                           "' is a third file, or a value that no option takes; give IN and OUT, or several "
                           "inputs and --out-dir DIR"));
  if (files.size() < (batch || arguments->has("--explain") ? 1 : 2))
    throw UsageError(
        batch ? "give some input files"
        : arguments->has("--measure")
            ? "give IN and OUT, or --tables-only to write no image"
            : "give IN, OUT and a step, as in 'clfilter in.png out.png --kernel gaussian:2'; see --help");
  if (!has_steps(*arguments) && !arguments->has("--type") && !arguments->has("--strip") &&
      !arguments->has("--tile") && !arguments->has("--cog"))
    throw UsageError("there is no step; add one, such as --kernel gaussian:2; see --help");
  const std::string extension = arguments->get("--format", read_extension).value_or("");
  if (arguments->has("--explain")) return explain_command(*arguments, extension);
  if (batch) return run_batch(*arguments, as_path(arguments->text("--out-dir")), extension);

  const Format format = output_format(files[1], extension);
  const Job job(*arguments);
  require_folder_of(as_path(files[1]));
  TableFiles tables(*arguments);
  ProgressBar bar("filtering");
  tables.add(files[0], job.run(files[0], files[1], format, [&](double done) { bar.show(done); }));
  const Uninterrupted whole;
  tables.write();
  return 0;
}

}  // namespace clfilter::apps
