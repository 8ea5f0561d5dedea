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
IN is PNG, JPEG, TIFF, BMP, TGA, PBM, PGM, PPM or .npy. OUT is .png, .jpg, .tif, .bmp, .tga, .ppm or .npy, and appears whole or not
at all. \- is standard input or output.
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
  std::string text = words(
      "<!-- ", generated_notice, " -->\n# Steps and their options\n\n",
      "[Operations](operations.md), [geometry](geometry.md), [levels](levels.md) and [objects](objects.md) "
      "have the formulas. Python spells an option without "
      "its dashes, and `--lambda` and `--with` as\n"
      "`lambda_` and `with_`.\n");
  for (std::string_view group; const Operation* operation : operations()) {
    if (std::exchange(group, operation->group) != operation->group)
      text += words(
          "\n## Steps that ", group,
          "\n\n| in the command | in C++, Python and Dask | result | options |\n| --- | --- | --- | --- |\n");
    text +=
        words("| ", code_cell(operation->option, operation->argument ? operation->argument->placeholder : ""),
              " | `", operation->name, "` | ", operation->summary, " | ",
              joined(options_of(*operation, "`"), ", "), " |\n");
  }
  text += "\n## Options\n\n| option | meaning |\n| --- | --- |\n";
  for (const Option& option : filter_syntax().options) {
    if (option.group == step_options_heading)
      text += words("| ", code_cell(option.name, option.value), " | ", option.help, " |\n");
  }
  return text;
}

}  // namespace clfilter::apps
