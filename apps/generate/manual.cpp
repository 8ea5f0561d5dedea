// The man page, the shell's completion, and the manual's table of steps.

#include <utility>

#include "common/syntax.hpp"
#include "generate/files.hpp"

namespace clfilter::apps {
namespace {

std::string replaced(std::string text, char from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, 1, to);
  return text;
}

std::string roff(const std::string& text) { return replaced(text, '-', "\\-"); }

std::string man_entry(const std::string& option, const std::string& value, const std::string& help) {
  return words(".TP\n\\fB", roff(option), "\\fR", value.empty() ? "" : " ", value, "\n", roff(help), ".\n");
}

std::vector<std::string> options_of(const Operation& operation, const char* quote) {
  std::vector<std::string> names;
  names.reserve(operation.options.size());
  for (const Parameter& option : operation.options)
    names.push_back(words(quote, option_for(option.name), quote));
  return names;
}

std::string man_steps() {
  std::string text;
  for (std::string_view group; const Operation* operation : operations()) {
    if (std::exchange(group, operation->group) != operation->group)
      text += words(".SS Steps that ", group, "\n");
    const std::optional<Parameter>& argument = operation->argument;
    std::string help = operation->summary;
    if (argument) help += words(".\n", argument->placeholder, ": ", describe(*argument));
    if (!operation->options.empty())
      help += words(".\nIt takes ", joined(options_of(*operation, ""), ", ", " and "));
    text += man_entry(operation->option, argument ? argument->placeholder : "", help);
  }
  return text;
}

std::string man_options(std::string_view heading) {
  std::string text;
  for (const Option& option : filter_syntax().options) {
    if (option.group == heading) text += man_entry(option.name, option.value, option.help);
  }
  return text;
}

std::string code_cell(const std::string& name, const std::string& value) {
  return words("`", name, value.empty() ? "" : " ", replaced(value, '|', "\\|"), "`");
}

/// Most steps have these options, so the reference describes each once.
bool is_common(const Parameter& option) {
  return option.name == "border" || option.name == "anchor" || option.name == "alpha";
}

std::string reference_entry(const Operation& operation) {
  const std::optional<Parameter>& argument = operation.argument;
  std::string text = words("\n### ", operation.name, "\n\n",
                           code_cell(operation.option, argument ? argument->placeholder : ""), ": ",
                           operation.summary, ".\n");
  if (!operation.formula.empty()) text += words("\n```text\n", operation.formula, "\n```\n");
  std::string items = argument ? words("- `", argument->placeholder, "` (`", argument->name,
                                       "`): ", describe(*argument), ".\n")
                               : "";
  std::vector<std::string> common;
  for (const Parameter& option : operation.options) {
    if (!is_common(option))
      items +=
          words("- ", code_cell(option_for(option.name), option.placeholder), ": ", describe(option), ".\n");
    if (is_common(option))
      common.push_back(words("`", option_for(option.name), "`",
                             option.name == "border" ? words(" (default ", option.default_text, ")") : ""));
  }
  if (!common.empty()) items += words("- It also takes ", joined(common, ", ", " and "), ".\n");
  return items.empty() ? text : words(text, "\n", items);
}

}  // namespace

std::string man_page() {
  return words(".\\\" ", generated_notice, R"(
.TH CLFILTER 1
.SH NAME
clfilter \- filter images, with the same bytes on every OpenCL and CUDA device
.SH SYNOPSIS
.nf
\fBclfilter\fR IN OUT STEP... [OPTIONS]
\fBclfilter\fR IN... \fB\-\-out\-dir\fR DIR [\fB\-\-format\fR EXT] STEP... [OPTIONS]
\fBclfilter devices\fR [\fB\-\-json\fR]
\fBclfilter kernel\fR K
\fBclfilter check\fR [\fB\-\-quick\fR | IN STEP... | \fB\-\-program\fR FILE [IMAGE] | \fB\-\-source\fR FILE.cl ... | \fB\-\-compare\fR A.json B.json...] [\fB\-\-report\fR FILE]
\fBclfilter info\fR FILE... [\fB\-\-axes\fR LETTERS] [\fB\-\-json\fR]
\fBclfilter tune\fR [\fB\-\-device\fR D] [\fB\-\-seconds\fR S] [\fB\-\-only\fR WORK]
.fi
.SH DESCRIPTION
IN is PNG, JPEG, TIFF, NIfTI, BMP, TGA, PBM, PGM, PPM or .npy. OUT is .png, .jpg, .tif, .nii, .nii.gz, .bmp, .tga, .ppm or .npy, and is
replaced only when the new file is complete. \- is standard input or output.
.PP
\fBdevices\fR lists the devices, \fBinfo\fR describes files, \fBkernel\fR shows how weights are understood, \fBcheck\fR compares each device
with the reference byte for byte, and \fBtune\fR finds and saves a device's fastest schedules.
.SH STEPS
Steps run in the order given, and round once.
)",
               man_steps(), ".SH CHAINS OF STEPS\n", man_options(chains_heading), R"(.SH OPTIONS OF STEPS
An option after a step belongs to that step. Before the first step it is the default for all.
)",
               man_options(step_options_heading), ".SH OPTIONS\n", man_options(Option{}.group),
               man_entry("--help", "", "Print the help"),
               R"(.SH ENVIRONMENT
CLFILTER_DEVICE is the default device, CLFILTER_KERNEL_DIR holds the .cl files, and CLFILTER_CACHE_DIR keeps
built programs and tuning. CLFILTER_THREADS limits the threads on the host.
.SH EXIT STATUS
0 when done, 1 when something failed, 2 for wrong usage.
.SH EXAMPLE
clfilter in.png edges.png \-\-kernel gaussian:1.5 \-\-kernel sobel\-x \-\-offset 128
.SH SEE ALSO
The manual in share/doc/clfilter.
)");
}

std::string bash_completion() {
  std::string cases;
  for (const Option& option : filter_syntax().options) {
    if (option.choices.empty()) continue;
    std::vector<std::string> starts;  // "box:N" is offered as "box:".
    starts.reserve(option.choices.size());
    for (const std::string& choice : option.choices)
      starts.push_back(choice.substr(0, std::min(choice.find(':'), choice.size()) + 1));
    cases += words("    ", option.name, option.name == "--kernel" ? " | kernel" : "", ") choices='",
                   joined(starts, " "), "'", option.takes_file ? " files=yes" : "", " ;;\n");
  }
  return words("# ", generated_notice, R"bash(
# Bash completion for clfilter. The options come from the command's own help.
_clfilter() {
  local word=${COMP_WORDS[COMP_CWORD]} choices='' files='' form=()
  case ${COMP_WORDS[1]} in devices | info | kernel | check | tune) form=("${COMP_WORDS[1]}") ;; esac
  case ${COMP_WORDS[COMP_CWORD - 1]} in
)bash",
               cases, R"bash(    *)
      if [[ $word == -* ]]; then
        choices=$("$1" "${form[@]}" --help | grep -oE -- '--[a-z0-9-]+' | sort -u)
      elif ((COMP_CWORD == 1)); then
        choices='devices info kernel check tune' files=yes
      fi
      ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]:-} != *: ]] || compopt -o nospace
  if [[ $files ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$word")
  fi
}
complete -o default -F _clfilter clfilter
)bash");
}

std::string steps_reference() {
  std::string text = words("<!-- ", generated_notice, R"( -->
# Steps and their options

Each heading is the step's name in Python and C++. Python spells an option without its dashes, and `--lambda` and `--with` as `lambda_` and `with_`.
[Operations](operations.md), [size and grid](geometry.md), [channels and levels](levels.md) and [objects](objects.md) have the details.

| to | use |
| --- | --- |
)");
  std::vector<std::pair<std::string, std::vector<const Operation*>>> groups;
  for (const Operation* operation : operations()) {
    if (groups.empty() || groups.back().first != operation->group)
      groups.emplace_back().first = operation->group;
    groups.back().second.push_back(operation);
  }
  for (const auto& [group, members] : groups) {
    std::vector<std::string> links;
    for (const Operation* operation : members)
      links.push_back(words("[", operation->name, "](#", operation->name, ")"));
    text += words("| ", group, " | ", joined(links, ", "), " |\n");
  }
  text += "\n## Options that most steps have\n\n";
  for (Parameter option : operations().front()->options) {
    if (option.name == "border") option.default_text.clear();  // It depends on the step.
    if (is_common(option))
      text +=
          words("- ", code_cell(option_for(option.name), option.placeholder), ": ", describe(option), ".\n");
  }
  for (const auto& [group, members] : groups) {
    text += words("\n## Steps that ", group, "\n");
    for (const Operation* operation : members) text += reference_entry(*operation);
  }
  return text;
}

}  // namespace clfilter::apps
