// From the text of a recipe to its options. Words are parted and quoted as in a shell, but nothing is
// expanded, and a backslash is an ordinary character except at the end of a line.

#include <clfilter/error.hpp>

#include <algorithm>

#include "execute/recipes/options.hpp"
#include "files/bytes.hpp"
#include "platform/files.hpp"
#include "platform/text.hpp"

namespace clfilter {
namespace detail {
namespace {

constexpr std::size_t most_recipe_bytes = std::size_t{32} << 20;
constexpr std::size_t most_recipe_options = 4096;
constexpr std::string_view en_dash = "\u2013";

/// In UTF-8. Notepad and PowerShell may save UTF-16, which they mark.
std::string as_utf8(std::string_view bytes) {
  const bool is_little = bytes.starts_with("\xFF\xFE");
  if (!is_little && !bytes.starts_with("\xFE\xFF")) return std::string(bytes);
  if (const std::optional<std::string> text = from_utf16(bytes, !is_little)) return *text;
  throw InvalidArgument("the recipe is damaged UTF-16; save it as UTF-8");
}

/// Without what editors and word processors put in place of plain line ends, spaces and signs.
std::string plain_recipe(std::string_view text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 13> spellings{{{"\r\n", "\n"},
                                                                                     {"\r", "\n"},
                                                                                     {"\uFEFF", ""},
                                                                                     {"\u200B", ""},
                                                                                     {"\x1A", ""},
                                                                                     {"\u00A0", " "},
                                                                                     {"\u202F", " "},
                                                                                     {"\u2212", "-"},
                                                                                     {"\u00D7", "x"},
                                                                                     {"\u2018", "'"},
                                                                                     {"\u2019", "'"},
                                                                                     {"\u201C", "\""},
                                                                                     {"\u201D", "\""}}};
  std::string plain;
  while (!text.empty()) {
    const auto found = std::ranges::find_if(
        spellings, [&](const auto& spelling) { return text.starts_with(spelling.first); });
    plain += found != spellings.end() ? found->second : text.substr(0, 1);
    text.remove_prefix(found != spellings.end() ? found->first.size() : 1);
  }
  return plain;
}

struct RecipeWord {
  std::string text;
  int line;
};

class WordReader {
 public:
  WordReader(std::string_view text, std::string name) : rest_(text), name_(std::move(name)) {}

  std::string origin(int line) const { return cat(name_, ", line ", line); }

  std::optional<RecipeWord> next() {
    skip_between_words();
    if (rest_.empty()) return std::nullopt;
    RecipeWord word{"", line_};
    while (!rest_.empty() && !is_blank(rest_[0]) && !is_continuation()) {
      const bool is_quoted = rest_[0] == '\'' || rest_[0] == '"';
      const std::size_t end = is_quoted ? rest_.find(rest_[0], 1) : 0;
      if (end == std::string_view::npos)
        throw InvalidArgument(cat(origin(line_), ": a quotation mark is never closed"));
      word.text += is_quoted ? rest_.substr(1, end - 1) : rest_.substr(0, 1);
      pass(end + 1);
    }
    return word;
  }

 private:
  bool is_continuation() const {
    const std::size_t after = rest_.find_first_not_of(" \t", 1);
    return rest_[0] == '\\' && (after == std::string_view::npos || rest_[after] == '\n');
  }

  void pass(std::size_t count) {
    line_ += static_cast<int>(std::ranges::count(rest_.substr(0, count), '\n'));
    rest_.remove_prefix(std::min(count, rest_.size()));
  }

  void skip_between_words() {
    while (!rest_.empty() && (is_blank(rest_[0]) || rest_[0] == '#' || is_continuation())) {
      const std::string_view skipped = rest_.substr(0, rest_[0] == '#' ? rest_.find('\n') : 1);
      if (const std::string_view comment = trim(skipped.substr(1)); comment.starts_with(recipe_mark)) {
        if (const int version = to_number<int>(trim(comment.substr(recipe_mark.size()))).value_or(1);
            version > recipe_version)
          throw InvalidArgument(cat(name_, " is of version ", version,
                                    ", and this clfilter reads up to version ", recipe_version,
                                    "; use a later release"));
      }
      pass(skipped.size());
    }
  }

  std::string_view rest_;
  std::string name_;
  int line_ = 1;
};

/// With two hyphens, where a word processor has made a dash of them.
std::string as_option(const std::string& word) {
  return word.starts_with(en_dash) || word.starts_with("\u2014") ? cat("--", word.substr(en_dash.size()))
                                                                 : word;
}

std::vector<StepOption> options_in(std::string_view bytes, const std::string& name) {
  const std::string text = plain_recipe(as_utf8(bytes));
  if (text.find('\0') != std::string::npos)
    throw InvalidArgument(cat(name, " is not text; save it as UTF-8"));
  WordReader words(text, name);
  std::vector<StepOption> options;
  while (const std::optional<RecipeWord> word = words.next()) {
    const std::string whole = as_option(word->text);
    const std::size_t sign = whole.find('=');
    StepOption option{whole.substr(0, sign), sign != std::string::npos ? whole.substr(sign + 1) : "",
                      words.origin(word->line)};
    const std::optional<OptionForm> form = form_of_option(option.name);
    if (!form || (!form->takes_value && sign != std::string::npos))
      throw InvalidArgument(cat(option.origin, ": ", in_quotes(whole), " is no step, and no option of one; ",
                                whole.starts_with("--")
                                    ? "options of the run, such as --type, go beside the recipe"
                                    : "a value with spaces needs quotation marks"));
    if (form->takes_value && sign == std::string::npos) {
      const std::optional<RecipeWord> value = words.next();
      if (!value || form_of_option(as_option(value->text)))
        throw InvalidArgument(cat(option.origin, ": ", option.name,
                                  " needs a value; one that starts with # needs quotation marks"));
      option.value = value->text;
    }
    // A word processor makes a dash of a minus between spaces. A file's name may really have one.
    for (std::size_t at = 0;
         !form->may_name_file && (at = option.value.find(en_dash, at)) != std::string::npos;)
      option.value.replace(at, en_dash.size(), 1, '-');
    options.push_back(std::move(option));
    if (options.size() > most_recipe_options)
      throw InvalidArgument(cat(name, " has more than ", most_recipe_options, " steps and options"));
  }
  return with_defaults_given(options);
}

/// Makes the option name the file in that folder, if there is one.
void look_beside(StepOption& option, const std::filesystem::path& folder) {
  const std::size_t start = option.start_of_file();
  const std::filesystem::path given = as_path(option.value.substr(start));
  std::error_code absent;
  if (given.empty() || !std::filesystem::is_regular_file(folder / given, absent)) return;
  if (std::filesystem::exists(given, absent) && !std::filesystem::equivalent(given, folder / given, absent))
    throw InvalidArgument(cat(option.origin, ": ", in_quotes(given.string()),
                              " is both beside the recipe and in the current folder; give its whole path"));
  option.value = option.value.substr(0, start) + (folder / given).string();
}

}  // namespace
}  // namespace detail

std::vector<StepOption> parse_recipe(std::string_view text) { return detail::options_in(text, "the recipe"); }

std::vector<StepOption> read_recipe(const std::filesystem::path& path) {
  using namespace detail;
  std::vector<StepOption> options = options_in(read_file(path, most_recipe_bytes), path.string());
  for (StepOption& option : options) {
    if (form_of_option(option.name).value_or(OptionForm{}).may_name_file)
      look_beside(option, path.parent_path());
  }
  return options;
}

}  // namespace clfilter
