#include "lowering/user_source.hpp"

#include <algorithm>
#include <set>

#include "platform/text.hpp"
#include "values/c_tokens.hpp"

namespace clfilter::detail {
namespace {

using Names = std::set<std::string_view>;

/// The contract, and the words of OpenCL C that cl/common/dialect.cl defines for CUDA.
bool is_public(std::string_view name) {
  static const Names names{
      "real",       "Window",      "filter",      "at",           "at3",         "at_channel", "at_input",
      "tap",        "in_window",   "in_window3",  "radius_x",     "radius_y",    "radius_z",   "position_x",
      "position_y", "position_z",  "image_width", "image_height", "image_depth", "channel",    "channels",
      "divide",     "square_root", "exponential", "logarithm",    "uchar",       "ushort",     "uint",
      "ulong",      "restrict",    "clamp",       "NAN",          "INFINITY",    "FLT_MAX",    "FLT_EPSILON",
      "popcount",   "clz",         "mul_hi",      "barrier"};
  return names.contains(name) || name.starts_with("__") || name.starts_with("as_") ||
         name.starts_with("get_local") || name.starts_with("get_group") || name.starts_with("get_num");
}

/// Whether cl/program/user_functions.cl has it.
bool is_provided(std::string_view name) {
  static const Names names{"sqrt", "exp",   "log",   "log10",  "pow",        "sin",
                           "cos",  "atan2", "hypot", "lookup", "lookup_size"};
  return names.contains(name);
}

/// Macros, and the functions, types, tables and constants at file scope.
Names names_declared_in(const std::vector<CToken>& tokens) {
  Names names;
  int depth = 0;
  bool in_enum = false;
  for (std::size_t k = 1; k + 1 < tokens.size(); ++k) {
    const std::string_view text = tokens[k].text;
    const std::string_view next = tokens[k + 1].text;
    if (tokens[k].directive != 0) {
      if (tokens[k - 1].text == "define") names.insert(text);
      continue;
    }
    depth += text == "{" || text == "(" ? 1 : text == "}" || text == ")" ? -1 : 0;
    in_enum = text == "enum" || (in_enum && text != "}");
    const bool is_declared = in_enum ? depth == 1 : depth == 0 && (next == "(" || next == ";" || next == "[");
    if (tokens[k].kind == CToken::Kind::name && is_declared) names.insert(text);
  }
  return names;
}

/// The text with each token as `spell` gives it.
template <class Spell>
std::string respelled(std::string_view text, const std::vector<CToken>& tokens, Spell&& spell) {
  std::string result;
  const char* done = text.data();
  for (const CToken& token : tokens) {
    result.append(done, token.text.data()).append(spell(token));
    done = token.text.data() + token.text.size();
  }
  return result.append(done, text.data() + text.size());
}

/// For a string in the program: nothing that could end it, or its line.
std::string harmless(std::string name) {
  std::ranges::replace(name, '\\', '/');
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == '"' || c == '?' || c == 127; }, '_');
  return name;
}

}  // namespace

std::string UserSource::with_own_lines(std::string log, std::string_view program) const {
  constexpr std::string_view mark = "<kernel>:";
  const auto ours = std::ranges::count(program, '\n') - std::ranges::count(filter.source(), '\n') - 1;
  for (std::size_t at = 0; (at = log.find(mark, at)) != std::string::npos; ++at) {
    const std::size_t length = log.find(':', at + mark.size()) - at;
    const auto line =
        to_number<int>(std::string_view(log).substr(at + mark.size(), length - mark.size())).value_or(0);
    if (line > ours) log.replace(at, length, cat(filter.name(), ":", line - ours));
  }
  return log;
}

std::string UserSource::after(std::string_view our_text) const {
  const std::vector<CToken> theirs = c_tokens(filter.source());
  const std::vector<CToken> ours = c_tokens(our_text);
  const Names declared = names_declared_in(ours);
  Names clashes;
  for (const CToken& token : theirs) {
    if (declared.contains(token.text) && !is_public(token.text)) clashes.insert(token.text);
  }

  const Names their_own = names_declared_in(theirs);
  const auto calls_ours = [&](const CToken& token) {
    return is_provided(token.text) && !their_own.contains(token.text) && &token != &theirs.back() &&
           (&token + 1)->text == "(";
  };
  std::string parameters;
  for (const auto& [name, value] : filter.parameters())
    parameters += cat(parameters.empty() ? "" : ", ", name);
  return cat("#define PARAMETER_NAMES ", parameters.empty() ? "clfilter_none" : parameters, "\n",
             respelled(our_text, ours,
                       [&](const CToken& token) {
                         return cat(clashes.contains(token.text) ? "clfilter_" : "", token.text);
                       }),
             "\n#line 1 \"", harmless(filter.name()), "\"\n",
             respelled(filter.source(), theirs,
                       [&](const CToken& token) {
                         return cat(calls_ours(token) ? "clfilter_" : "", token.text,
                                    in_floats && token.is_plain_fraction() ? "f" : "");
                       }),
             "\n");
}

}  // namespace clfilter::detail
