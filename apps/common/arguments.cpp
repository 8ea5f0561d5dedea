#include "common/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <iostream>
#include <map>

namespace clfilter::apps {
namespace {

/// A Syntax has its own usage lines.
struct Formatter final : CLI::Formatter {
  std::string make_usage(const CLI::App*, std::string) const override { return ""; }
};

}  // namespace

std::optional<Arguments> Arguments::parse(const Syntax& syntax, std::span<const std::string> words) {
  CLI::App app(syntax.usage);
  app.formatter(std::make_shared<Formatter>())->footer(syntax.footer)->allow_extras();
  app.get_formatter()->column_width(26);
  app.set_help_flag("-h,--help", "Print this help");
  for (const Option& option : syntax.options) {
    CLI::Option* added = option.value.empty()
                             ? app.add_flag(option.name)->disable_flag_override()
                             : app.add_option(option.name)->type_name(option.value)->expected(1);
    added->description(option.help)
        ->group(option.group)
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  }
  try {
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
  } catch (const CLI::CallForHelp&) {
    std::cout << app.help();
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw UsageError(std::string(error.what()) + "; see --help");
  }

  Arguments arguments;
  std::map<const CLI::Option*, std::size_t> taken;
  for (const CLI::Option* option : app.parse_order())
    arguments.options.push_back({"--" + option->get_lnames().at(0), option->results().at(taken[option]++),
                                 option->get_expected_max() == 0});
  bool only_files = false;
  for (const std::string& word : app.remaining()) {
    const bool dashed = word.size() > 1 && word[0] == '-' && !only_files;
    const bool file_name = word.find('.') != std::string::npos && word.find('=') == std::string::npos;
    if (dashed && word != "--" && !file_name) {
      const auto hint = syntax.hints.find(word.substr(0, word.find('=')));
      throw UsageError("unknown option " + word +
                       (hint != syntax.hints.end() ? "; use " + hint->second : "; see --help"));
    }
    if (!dashed || file_name) arguments.files.push_back(word);
    only_files = only_files || word == "--";
  }
  return arguments;
}

std::vector<std::string> Arguments::all(std::string_view name) const {
  std::vector<std::string> values;
  for (const Given& given : options) {
    if (given.name == name) values.push_back(given.value);
  }
  return values;
}

void Arguments::require_no_files() const {
  if (!files.empty()) throw UsageError("unexpected '" + files[0] + "'; see --help");
}

}  // namespace clfilter::apps
