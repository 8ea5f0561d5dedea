// Python's methods and functions, with their types, defaults and docstrings.

#include "common/syntax.hpp"
#include "generate/files.hpp"

namespace clfilter::apps {
namespace {

using Kind = Parameter::Kind;
using Lines = std::vector<std::string>;

constexpr const char* spacing_keyword = "spacing: float | Sequence[float] | str | None = None";

/// How Python takes a kind of value.
struct PythonKind {
  const char* annotation;
  const char* converter;  ///< In _settings.py.
  const char* form;       ///< For the docstring, where the command's form is not Python's.
};

PythonKind python_kind(Kind kind) {
  static const std::map<Kind, PythonKind> kinds{
      {Kind::flag, {"bool", "flag", ""}},
      {Kind::count, {"int", "count", ""}},
      {Kind::number, {"float", "number", ""}},
      {Kind::pair, {"Sequence[float]", "numbers", " It is two numbers."}},
      {Kind::choice, {"str", "text", ""}},
      {Kind::expression, {"str", "text", ""}},
      {Kind::table, {"str", "text", " Pipeline.run() puts the table into `tables` under it."}},
      {Kind::border, {"str", "text", ""}},
      {Kind::weights, {"Weights", "weights", " It may be an array too."}},
      {Kind::footprint,
       {"Size", "footprint", " It may be a boolean array too, or sizes in the order of the image's axes."}},
      {Kind::anchor, {"Sequence[int]", "numbers", " It is (x, y) or (x, y, z)."}},
      {Kind::region, {"Sequence[int]", "numbers", " It is a sequence of those numbers."}},
      {Kind::image, {"Image", "image", ""}},
      {Kind::image_or_number, {"Image", "image_or_number", ""}},
      {Kind::images, {"Image | Sequence[Image]", "images", " Several are a list."}},
      {Kind::sigma,
       {"float | Sequence[float] | str", "sigma",
        " It may be numbers in the order of the image's axes too."}},
      {Kind::sigmas,
       {"Sequence[float] | str", "sigmas", " It is a sequence of numbers, or text as in the command."}},
      {Kind::size, {"Sequence[int] | str", "size", " It may be sizes in the order of the image's axes too."}},
      {Kind::text, {"str | float | Sequence[str | float]", "items", " Several may be a sequence."}},
      {Kind::program, {"Program", "program", " It is a path, or a UserFilter."}},
      {Kind::assignments, {"Mapping[str, float]", "assignments", " It is a dict."}}};
  return kinds.at(kind);
}

std::string annotation_of(const Parameter& parameter) {
  const bool has_words =
      !parameter.choices.empty() &&
      (parameter.kind == Kind::pair || parameter.kind == Kind::region || parameter.kind == Kind::number);
  return words(python_kind(parameter.kind).annotation, has_words ? " | str" : "");
}

/// An array does not say whether it has alpha, so in Python giving this option says so.
bool is_alpha(const Parameter& parameter) { return parameter.name == "alpha"; }

std::string declaration_of(const Parameter& option) {
  const std::string start = words(keyword_of(option), ": ", annotation_of(option));
  if (option.kind == Kind::flag) return start + " = False";
  if (option.default_text.empty() || is_alpha(option)) return start + " | None = None";
  std::string value = option.default_text;
  if (option.kind == Kind::pair) value = words("(", value.replace(value.find(','), 1, ", "), ")");
  const bool is_text = option.kind == Kind::choice || option.kind == Kind::border;
  return words(start, " = ", is_text ? words('"', value, '"') : value);
}

std::vector<Parameter> parameters_of(const Operation& operation) {
  std::vector<Parameter> all = operation.options;
  if (operation.argument) all.insert(all.begin(), *operation.argument);
  return all;
}

void append(Lines& lines, const Lines& more, const std::string& indent = "") {
  for (const std::string& line : more) lines.push_back(line.empty() ? "" : indent + line);
}

/// Lines after the first hang.
Lines wrapped(const std::string& text) {
  constexpr std::size_t width = 100;
  Lines lines{""};
  std::istringstream stream(text);
  for (std::string word; stream >> word;) {
    if (lines.back().size() + word.size() >= width) lines.emplace_back("   ");
    lines.back() += words(lines.back().empty() ? "" : " ", word);
  }
  return lines;
}

Lines docstring_of(const Operation& operation, const std::string& closing) {
  Lines body;
  if (!operation.formula.empty()) append(body, {"", operation.formula});
  if (!parameters_of(operation).empty()) body.emplace_back();
  for (const Parameter& parameter : parameters_of(operation)) {
    const char* note = is_alpha(parameter) ? " Giving it says that the last channel is alpha."
                                           : python_kind(parameter.kind).form;
    // Formulas and help call numbers by the command's letters.
    const bool has_letters = parameter.kind == Kind::number || parameter.kind == Kind::pair;
    const std::string letters = has_letters ? words(" (", parameter.placeholder, ")") : "";
    append(body, wrapped(words(keyword_of(parameter), letters, ": ", describe(parameter), ".", note)));
  }
  if (!closing.empty()) body.emplace_back();
  if (!closing.empty()) append(body, wrapped(closing));
  Lines lines{words(R"(""")", operation.summary, body.empty() ? R"(.""")" : ".")};
  if (!body.empty()) body.emplace_back(R"(""")");
  append(lines, body);
  return lines;
}

/// `first` is the parameter before the operation's own, and `last` are those after them.
Lines definition_of(const Operation& operation, const std::string& first, const Lines& last,
                    const std::string& result) {
  Lines parameters{first};
  if (const auto& argument = operation.argument)
    parameters.push_back(words(keyword_of(*argument), ": ", annotation_of(*argument)));
  if (!operation.options.empty() || !last.empty()) parameters.emplace_back("*");
  std::ranges::transform(operation.options, std::back_inserter(parameters), declaration_of);
  append(parameters, last);
  Lines lines{words("def ", operation.name, "(")};
  for (const std::string& parameter : parameters) lines.push_back(words("    ", parameter, ","));
  lines.push_back(words(") -> ", result, ":"));
  return lines;
}

/// `start(arguments)`, an argument a line.
Lines call_of(const std::string& start, const Lines& arguments) {
  if (arguments.empty()) return {start + "()"};
  Lines lines{start + "("};
  for (const std::string& argument : arguments) lines.push_back(words("    ", argument, ","));
  lines.emplace_back(")");
  return lines;
}

/// As a function, an operation with a table gives that in place of its image.
Lines table_function(Operation operation, const std::string& first, const Lines& last, const char* builder) {
  const auto name_in = [](const std::string& declaration) {
    return declaration.substr(0, declaration.find(':'));
  };
  Lines kept;
  Lines arguments{"labels"};
  for (const std::string& declaration : last) {
    const std::string name = name_in(declaration);
    if (name == "spacing") kept.push_back(declaration);
    if (name != "axes" && name != "device" && name != "progress" && name != "nodata") continue;
    kept.push_back(declaration);
    arguments.push_back(words(name, "=", name));
  }
  operation.argument.reset();
  Lines lines{"", ""};
  append(lines, definition_of(operation, first, kept, "Any"));
  append(
      lines,
      docstring_of(operation, "This function gives only the table, as a dict with an array for each column."),
      "    ");
  lines.push_back(words("    labels: Any = ", name_in(first)));
  Lines settings{R"("table")"};
  for (const Parameter& option : operation.options)
    settings.push_back(words(keyword_of(option), "=", keyword_of(option)));
  append(lines, call_of(words("step = ", builder, "().", operation.name), settings), "    ");
  append(lines, call_of("tables = step._spaced(spacing).tables_of", arguments), "    ");
  lines.emplace_back(R"(    return tables["table"])");
  return lines;
}

/// A module with a function for each operation, which adds its step to a `builder` and then does `run`.
std::string function_module(const Lines& head, const std::string& first, const Lines& last,
                            const char* builder, const std::string& run, const std::string& closing) {
  Lines lines = head;
  append(lines, {"", "__all__ = ["});
  for (const Operation* operation : operations()) lines.push_back(words("    \"", operation->name, "\","));
  lines.emplace_back("]");
  for (const Operation* operation : operations()) {
    if (operation->gives_table()) {
      append(lines, table_function(*operation, first, last, builder));
      continue;
    }
    Lines arguments;
    for (const Parameter& parameter : parameters_of(*operation))
      arguments.push_back(words(keyword_of(parameter), "=", keyword_of(parameter)));
    append(lines, {"", ""});
    append(lines, definition_of(*operation, first, last, "Any"));
    append(lines, docstring_of(*operation, closing), "    ");
    const bool may_be_kept = builder == std::string_view("Pipeline") && operation->argument &&
                             operation->argument->kind != Kind::image;
    if (may_be_kept) {
      arguments[0] = keyword_of(*operation->argument);
      arguments.insert(arguments.begin(), words(builder, ".", operation->name));
    }
    append(lines,
           call_of(may_be_kept ? "step = one_step" : words("step = ", builder, "().", operation->name),
                   arguments),
           "    ");
    lines.push_back(words("    return step.", run));
  }
  return joined(lines, "\n") + "\n";
}

}  // namespace

std::string python_steps() {
  Lines lines{words("# ", generated_notice),
              R"("""A method for each operation.""")",
              "",
              "from __future__ import annotations",
              "",
              "from collections.abc import Mapping, Sequence",
              "from typing import TypeVar",
              "",
              "from . import _settings",
              "from ._arguments import Size, Weights",
              "from ._settings import Image, Program",
              "from ._step_list import StepList",
              "",
              R"(_Self = TypeVar("_Self", bound="Steps"))",
              "",
              "",
              "class Steps(StepList):"};
  for (const Operation* operation : operations()) {
    Lines arguments{words('"', operation->name, '"')};
    for (const Parameter& parameter : parameters_of(*operation))
      arguments.push_back(
          words("(\"", parameter.name, "\", _settings.", python_kind(parameter.kind).converter,
                parameter.kind == Kind::number && !parameter.choices.empty() ? "_or_word" : "", ", ",
                keyword_of(parameter), ")"));
    if (operation != operations().front()) lines.emplace_back();
    append(lines, definition_of(*operation, "self: _Self", {}, "_Self"), "    ");
    append(lines, docstring_of(*operation, ""), "        ");
    append(lines, call_of("self._add", arguments), "        ");
    lines.emplace_back("        return self");
  }
  return joined(lines, "\n") + "\n";
}

std::string python_functions() {
  return function_module(
      {words("# ", generated_notice), R"("""Each operation as one call.""")", "",
       "from __future__ import annotations", "", "from collections.abc import Callable, Mapping, Sequence",
       "from typing import Any", "", "from numpy.typing import DTypeLike", "",
       "from ._arguments import Output, Size, Weights", "from ._context import Context",
       "from ._one_step import one_step", "from ._pipeline import Pipeline",
       "from ._settings import Image, Program"},
      "image: Image",
      {"axes: str | None = None", "output: Output | None = None", "type: DTypeLike | None = None",
       "device: Context | str | None = None", "progress: Callable[[float], object] | None = None",
       "nodata: float | str | None = None", "fill: bool = False", "out_nodata: float | None = None",
       spacing_keyword},
      "Pipeline",
      "_spaced(spacing)._run(image, axes, output, type, device, progress, nodata, fill, out_nodata)",
      "axes, output, type, device, progress, nodata, fill and out_nodata are as for Pipeline.run(), and "
      "spacing is as for Pipeline.spacing().");
}

std::string dask_functions() {
  return function_module(
      {words("# ", generated_notice),
       R"("""The operations on Dask arrays, with the bytes of the run on one machine, for any chunks.""")",
       "", "from __future__ import annotations", "", "from collections.abc import Mapping, Sequence",
       "from typing import Any", "", "from numpy.typing import DTypeLike", "",
       "from ._arguments import Size, Weights", "from ._chunked_pipeline import ChunkedPipeline",
       "from ._settings import Image, Program", "", "Pipeline = ChunkedPipeline"},
      "array: Any",
      {"axes: str | None = None", "type: DTypeLike | None = None", "device: str | None = None",
       "nodata: float | str | None = None", "fill: bool = False", "out_nodata: float | None = None",
       spacing_keyword},
      "ChunkedPipeline",
      "_spaced(spacing).run(\n        array, axes=axes, type=type, device=device, nodata=nodata, fill=fill, "
      "out_nodata=out_nodata\n    )",
      "axes, type, device, nodata, fill and out_nodata are as for Pipeline.run(), and spacing is as for "
      "Pipeline.spacing().");
}

}  // namespace clfilter::apps
