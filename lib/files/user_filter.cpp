// Reads a user's filter: its pragmas, and what in it is not portable.

#include <clfilter/error.hpp>
#include <clfilter/files.hpp>

#include <cmath>
#include <set>

#include "platform/files.hpp"
#include "platform/text.hpp"
#include "values/c_tokens.hpp"
#include "values/windows.hpp"

namespace clfilter {
namespace detail {
namespace {

using CTokens = std::span<const CToken>;

constexpr int most_filter_inputs = 4;
constexpr int most_filter_outputs = 32;
constexpr std::size_t most_filter_parameters = 64;

/// With LF for line ends, and without the byte-order mark and the no-break spaces that editors and browsers
/// add.
std::string plain_source(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string plain;
  while (!text.empty()) {
    const bool is_space = text.starts_with("\xC2\xA0");
    plain += is_space ? ' ' : text[0] == '\r' ? '\n' : text[0];
    text.remove_prefix(is_space || text.starts_with("\r\n") ? 2 : 1);
  }
  return plain;
}

/// Formatters put blanks around ':' and after '-', so only those between two numbers count.
std::string text_spanning(CTokens tokens) {
  std::string text;
  for (const CToken& token : tokens) {
    const bool follows_number = &token != tokens.data() && (&token - 1)->kind == CToken::Kind::number;
    text += cat(follows_number && token.kind == CToken::Kind::number ? " " : "", token.text);
  }
  return text;
}

struct Pragmas {
  /// `words` follow "#pragma clfilter".
  void read(CTokens words) {
    const std::string_view what = words.empty() ? "" : words[0].text;
    if (what == "window") return read_window(text_spanning(words.subspan(1)));
    if (what == "parameter") return read_parameter(words.subspan(1));
    if (what == "outputs") {
      outputs = to_number<int>(text_spanning(words.subspan(1))).value_or(0);
      if (outputs < 1 || outputs > most_filter_outputs)
        throw InvalidArgument(cat("a filter writes 1 to ", most_filter_outputs, " channels"));
      return;
    }
    if (what != "inputs")
      throw InvalidArgument(
          cat("unknown pragma ", in_quotes(what), "; use window, parameter, inputs or outputs"));
    inputs = to_number<int>(text_spanning(words.subspan(1))).value_or(0);
    if (inputs < 1 || inputs > most_filter_inputs)
      throw InvalidArgument(cat("a filter has 1 to ", most_filter_inputs, " inputs"));
  }

  void read_window(const std::string& text) {
    if (window) throw InvalidArgument("the window is given twice");
    const std::set<std::string> shapes{"disk:", "ball:", "diamond:", "cross:"};
    if (!to_window(text) && !shapes.contains(text.substr(0, text.find(':') + 1)))
      throw InvalidArgument(
          cat(in_quotes(text), " is no window; give N, WxH, WxHxD or a shape such as disk:R"));
    window = load_footprint(text);
  }

  void read_parameter(CTokens words) {
    if (words.size() < 2 || words[0].kind != CToken::Kind::name)
      throw InvalidArgument(
          "a parameter has a name and a default, as in '#pragma clfilter parameter amount 0.5'");
    static const std::set<std::string_view> reserved{
        "bool",   "break",  "case", "char",  "class",    "const", "constant", "continue", "default", "delete",
        "do",     "double", "else", "enum",  "float",    "for",   "global",   "half",     "if",      "int",
        "kernel", "local",  "long", "new",   "private",  "real",  "return",   "short",    "signed",  "static",
        "struct", "switch", "this", "union", "unsigned", "void",  "while"};
    if (reserved.contains(words[0].text))
      throw InvalidArgument(
          cat(in_quotes(words[0].text), " is a word of the language; give the parameter another name"));
    const std::string text = text_spanning(words.subspan(words[1].text == "=" ? 2 : 1));
    const auto value = to_number<double>(text.ends_with('f') ? text.substr(0, text.size() - 1) : text);
    if (!value || !std::isfinite(*value))
      throw InvalidArgument(cat(in_quotes(text), " is not a finite number"));
    if (!parameters.emplace(words[0].text, *value).second)
      throw InvalidArgument(cat("the parameter ", words[0].text, " is declared twice"));
    if (parameters.size() > most_filter_parameters)
      throw InvalidArgument(cat("a filter has at most ", most_filter_parameters, " parameters"));
  }

  std::optional<Footprint> window;
  int inputs = 1;
  int outputs = 0;
  NamedNumbers parameters;
};

Pragmas pragmas_in(CTokens tokens, const std::string& name) {
  Pragmas pragmas;
  int conditions = 0;
  while (!tokens.empty()) {
    const auto end = std::ranges::find_if(
        tokens, [&](const CToken& each) { return each.directive != tokens[0].directive; });
    const CTokens line(tokens.begin(), end);
    tokens = tokens.subspan(line.size());
    if (line[0].directive == 0 || line.size() < 2) continue;
    conditions += line[1].text.starts_with("if") ? 1 : line[1].text == "endif" ? -1 : 0;
    try {
      // The program cache would not see a change in another file.
      if (line[1].text == "include") throw InvalidArgument("a filter is one file, and includes no other");
      if (line.size() < 3 || line[1].text != "pragma" || line[2].text != "clfilter") continue;
      if (conditions > 0)
        throw InvalidArgument(
            "clfilter's pragmas are read before the compiler runs, and so cannot stand under #if; use a "
            "comment");
      pragmas.read(line.subspan(3));
    } catch (const Error& error) {
      throw InvalidArgument(cat(name, ":", line[0].line, ": ", error.what()));
    }
  }
  return pragmas;
}

/// Why devices may differ on a token, or "".
std::string hazard_of(const CToken& token, std::string_view next) {
  static const std::map<std::string_view, const char*> remedies{
      {"rsqrt", "sqrt()"}, {"length", "hypot()"}, {"distance", "hypot()"}, {"exp2", "pow()"},
      {"exp10", "pow()"},  {"expm1", "exp()"},    {"log2", "log()"},       {"log1p", "log()"},
      {"mad", "fma()"},    {"mix", "fma()"},      {"dot", "fma()"}};
  static const std::set<std::string_view> inexact{
      "tan",    "asin",  "acos",  "atan",  "sinh",       "cosh",      "tanh",    "asinh",  "acosh",
      "atanh",  "sinpi", "cospi", "tanpi", "sincos",     "cbrt",      "erf",     "erfc",   "tgamma",
      "lgamma", "pown",  "powr",  "rootn", "smoothstep", "normalize", "degrees", "radians"};
  const std::string_view text = token.text;
  if (text == "/")
    return "'/' rounds differently from device to device, unless both sides are integers; use divide()";
  if (text == "double") return "some devices have no double; use real";
  if (next != "(") return "";
  if (const auto found = remedies.find(text); found != remedies.end())
    return cat(text, "() rounds differently from device to device; use ", found->second);
  const bool is_fast = text.starts_with("native_") || text.starts_with("half_") || text.starts_with("fast_");
  return is_fast || inexact.contains(text) ? cat(text, "() rounds differently from device to device") : "";
}

}  // namespace
}  // namespace detail

UserFilter::UserFilter(std::string_view source, const std::string& name) {
  using namespace detail;
  if (source.find('\0') != std::string_view::npos)
    throw InvalidArgument(cat(name, ": this is UTF-16, or not text; save it as UTF-8"));
  const std::string plain = plain_source(source);
  const std::vector<CToken> tokens = c_tokens(plain);
  const Pragmas pragmas = pragmas_in(tokens, name);
  const auto mentions = [&](std::string_view word) {
    return std::ranges::count(tokens, word, &CToken::text) != 0;
  };
  if (!pragmas.window)
    throw InvalidArgument(
        cat(name, ": the window's pragma is missing; add a line such as '#pragma clfilter window 3'"));
  if (!mentions("filter"))
    throw InvalidArgument(cat(name, ": there is no function 'real filter(const Window* w)'"));
  if (mentions("at_input") && pragmas.inputs == 1)
    throw InvalidArgument(cat(name, ": at_input() needs a line such as '#pragma clfilter inputs 2'"));
  parsed_ = std::make_shared<Parsed>(
      Parsed{name, plain, *pragmas.window, pragmas.inputs, pragmas.outputs, pragmas.parameters});
}

std::vector<std::string> UserFilter::hazards() const {
  const std::vector<detail::CToken> tokens = detail::c_tokens(source());
  std::vector<std::string> found;
  for (std::size_t k = 0; k + 1 < tokens.size(); ++k) {
    const std::string cause = detail::hazard_of(tokens[k], tokens[k + 1].text);
    const std::string line = detail::cat(name(), ":", tokens[k].line, ": ", cause);
    if (!cause.empty() && std::ranges::count(found, line) == 0) found.push_back(line);
  }
  return found;
}

UserFilter read_filter(const std::filesystem::path& path) {
  return UserFilter(detail::read_file(path, std::size_t{1} << 20), path.string());
}

}  // namespace clfilter
