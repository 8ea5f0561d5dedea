#include "files/kernel_text.hpp"

#include <algorithm>
#include <cmath>

#include "files/kernel_cells.hpp"
#include "platform/text.hpp"
#include "values/factors.hpp"
#include "values/windows.hpp"

namespace clfilter::detail {
namespace {

/// ImageMagick's "WxH+X+Y:", or "N:", at the start of a line. Weights with a depth have "WxHxD+X+Y+Z:".
struct Geometry {
  static std::optional<Geometry> of(Tokens line) {
    if (line.size() < 2 || !line[1].is(":")) return std::nullopt;
    const std::string text = lower_case(line[0].text);
    const auto parts = split(text, '+');
    const std::optional<Window> size = to_window(parts[0]);
    if (!size || parts.size() == 2 || parts.size() > 4) return std::nullopt;
    const Window sides(size->width, size->height, size->depth);
    std::vector<int> places;
    for (const std::string_view part : std::span(parts).subspan(1)) {
      const std::optional<int> place = to_number<int>(part);
      if (!place) return std::nullopt;
      places.push_back(*place);
    }
    if (places.empty()) return Geometry{sides, std::nullopt};
    return Geometry{
        sides, Anchor{places[0], places[1], places.size() == 3 ? std::optional(places[2]) : std::nullopt}};
  }

  Window size;
  std::optional<Anchor> anchor;
};

/// The values in any layout, and then, as to_string() writes them, "* SCALE" and "+ OFFSET".
Kernel read_with_geometry(const Geometry& geometry, Tokens tokens) {
  const int line = tokens[0].line;
  std::vector<double> weights;
  for (tokens = tokens.subspan(2); !tokens.empty() && !tokens[0].is("*") && tokens[0].text != "+";) {
    const bool no_weight = tokens[0].text == "-" || (tokens[0].is_number() && std::isnan(tokens[0].value));
    if (no_weight) weights.push_back(0);
    if (no_weight || tokens[0].is(",;")) {
      tokens = tokens.subspan(1);
    } else {
      weights.push_back(take_weight(tokens));
    }
  }
  require_valid(geometry.size);
  if (area_of(geometry.size) != std::ssize(weights)) {
    throw TextFault{line, cat("the size ", size_as_text(geometry.size), " needs ", area_of(geometry.size),
                              " weights, but there are ", weights.size())};
  }
  const auto after = [&](std::string_view sign, double otherwise) {
    if (tokens.size() < 2 || tokens[0].text != sign) return otherwise;
    tokens = tokens.subspan(1);
    return take_weight(tokens);
  };
  const Kernel scaled = Kernel(geometry.size, std::move(weights)).with_scale(after("*", 1));
  const Kernel kernel = scaled.with_offset(after("+", 0));
  if (!tokens.empty()) refuse(tokens[0]);
  return geometry.anchor ? kernel.with_anchor(*geometry.anchor) : kernel;
}

/// Takes the title lines from the front. A line that is nearly a row of `tokens`' last is not one.
std::vector<Tokens> take_titles(Tokens& tokens) {
  const auto numbers_in = [](Tokens line) { return std::ranges::count_if(line, &Token::is_number); };
  const auto on_last_line = [&](const Token& token) { return token.line == tokens.back().line; };
  const Tokens last_line{std::ranges::find_if(tokens, on_last_line), tokens.end()};
  const auto width = numbers_in(last_line);
  std::vector<Tokens> titles;
  while (!tokens.empty()) {
    const Tokens line = first_line(tokens);
    const auto numbers = numbers_in(line);
    const auto words = std::ranges::count(line, Token::Kind::word, &Token::kind);
    const bool nearly_a_row = numbers >= words && (numbers >= width || numbers + words == width);
    const bool misspelt_row =
        numbers + words == width && std::ranges::none_of(line, [](const Token& token) {
          return token.has_letter() &&
                 std::string_view("0123456789+-.").find(token.text[0]) == std::string_view::npos;
        });
    if (Geometry::of(line) || std::ranges::none_of(line, &Token::has_letter) || nearly_a_row || misspelt_row)
      break;
    refuse_a_bad_row(line, last_line);
    titles.push_back(line);
    tokens = tokens.subspan(line.size());
  }
  return titles;
}

/// Whether the commas are decimal ones: each has digits on both sides, no cell has two, and something else
/// splits the cells.
bool has_decimal_commas(Tokens tokens, TextOrigin origin) {
  const auto digits = [](std::string_view text) {
    return text.find_first_not_of("0123456789") == std::string_view::npos;
  };
  const auto has = [&](const char* symbol) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return token.is(symbol); });
  };
  if (has("/") && !has(";")) return false;  // As in 1/16,2/16.
  std::size_t commas = 0;
  std::size_t cells = 0;
  bool spaced = false;        // Some line has several cells.
  bool all_below_one = true;  // As in 0,25, which is an unlikely pair of weights.
  bool odd_as_pairs = false;  // So are -0,25 and 1,05.
  for (std::size_t k = 0, previous = 0; k < tokens.size(); ++k) {
    if (tokens[k].is(",") && k + 1 < tokens.size() && touches(tokens[k], tokens[k + 1])) return false;
    if (!tokens[k].is_number()) continue;
    if (tokens[k].text.find('.') != std::string_view::npos) return false;
    spaced = spaced || (cells++ > 0 && tokens[previous].line == tokens[k].line);
    previous = k;
    if (k + 2 >= tokens.size() || !tokens[k + 1].is(",") || !touches(tokens[k], tokens[k + 1])) continue;
    if (tokens[k + 2].line != tokens[k].line) continue;
    if (!touches(tokens[k + 1], tokens[k + 2]) || !digits(tokens[k + 2].text.substr(0, 1))) return false;
    all_below_one = all_below_one && tokens[k].value == 0;
    odd_as_pairs = odd_as_pairs || tokens[k].text == "-0" ||
                   (tokens[k + 2].text.size() > 1 && tokens[k + 2].text[0] == '0');
    ++commas;
    k += 2;
  }
  if (commas == 0) return false;
  const bool one_line = tokens.front().line == tokens.back().line;
  if (spaced && (!one_line || commas < cells || all_below_one)) return true;
  const bool pairs_are_likelier = spaced ? origin == TextOrigin::argument
                                         : !(all_below_one || odd_as_pairs) || origin == TextOrigin::argument;
  if (pairs_are_likelier) return false;
  throw TextFault{tokens[0].line,
                  "the commas may be decimal commas, or stand between weights; write decimal points, or a "
                  "space after each comma"};
}

/// A spreadsheet may put its cells in quotes, and a comma in there is a decimal one.
void point_quoted_commas(std::string& plain) {
  refuse_quoted_groups(plain);
  for (std::size_t open = plain.find('"'); open != std::string::npos;) {
    const std::size_t close = plain.find('"', open + 1);
    if (close == std::string::npos) return;
    const std::span<char> cell(&plain[open], close - open);
    if (std::ranges::count(cell, ',') == 1 && std::ranges::count(cell, ' ') == 0)
      std::ranges::replace(cell, ',', '.');
    open = plain.find('"', close + 1);
  }
}

/// Semicolons split cells where nothing else does, and otherwise rows. On a command line "1;2;1" is a column.
bool semicolons_split_cells(Tokens tokens, bool decimal_commas, TextOrigin origin) {
  const auto split_otherwise = [](const Token& left, const Token& right) {
    return left.line == right.line && !left.is(";/") && right.is_number();
  };
  const bool typed =
      origin == TextOrigin::argument && tokens.front().line == tokens.back().line && !decimal_commas;
  return !typed && std::ranges::adjacent_find(tokens, split_otherwise) == tokens.end();
}

/// The kernel, if the first row is a size line or libvips' header that the others bear out.
std::optional<Kernel> with_header(std::span<const Row> rows) {
  const std::vector<double>& head = rows[0].values;
  if (rows.size() < 2 || head.size() > 4) return std::nullopt;
  const auto width = static_cast<double>(rows[1].values.size());
  const auto height = static_cast<double>(rows.size() - 1);
  const bool fits = head.size() == 1 ? head[0] == std::max(width, height) &&
                                           (width == height || std::min(width, height) == 1)
                                     : (head[0] == width && head[1] == height) ||
                                           (head.size() == 2 && head[0] == height && head[1] == width);
  if (!fits || (head.size() > 2 && head[2] == 0)) return std::nullopt;
  return kernel_of(rows.subspan(1))
      .with_scale(head.size() > 2 ? 1 / head[2] : 1)
      .with_offset(head.size() > 3 ? head[3] : 0);
}

Kernel read_rows(std::span<const Row> rows, TextOrigin origin) {
  const std::optional<Kernel> headed = rows.empty() ? std::nullopt : with_header(rows);
  if (!headed && origin == TextOrigin::libvips_file && rows.size() > 1 &&
      rows[0].values.size() != rows[1].values.size()) {
    throw TextFault{rows[0].line, "the header, WIDTH HEIGHT SCALE OFFSET, does not fit the rows below it"};
  }
  if (!headed) return kernel_of(rows);
  const std::size_t width = rows[0].values.size();
  if (width != rows[1].values.size() || origin == TextOrigin::libvips_file) return *headed;
  if (width == rows.size()) return kernel_of(rows);
  throw TextFault{rows[0].line,
                  cat("this line may be the ", width > 2 ? "libvips header" : "size", " of a ", width, "x",
                      rows.size() - 1, " kernel, or the first row of a ", width, "x", rows.size(),
                      " one; name the file .con for a header, or put the rows in [ ]")};
}

}  // namespace

Kernel read_kernel_text(std::string_view text, TextOrigin origin) {
  std::string plain = plain_text(restate_magick_listing(text).value_or(std::string(text)));
  point_quoted_commas(plain);
  std::vector<Token> all = tokenize(plain);
  if (auto literal = read_literal(all)) return *literal;
  Tokens tokens = all;
  const std::vector<Tokens> titles = take_titles(tokens);
  if (tokens.empty()) return kernel_of({});
  if (const auto geometry = Geometry::of(tokens)) return read_with_geometry(*geometry, tokens);
  const bool normalize = std::ranges::any_of(titles, [](Tokens title) {
    return title.size() == 2 && lower_case(title[0].text) == "conv" && lower_case(title[1].text) == "norm";
  });
  refuse_grouped_digits(tokens);

  const bool decimal_commas = has_decimal_commas(tokens, origin);
  if (decimal_commas) {
    const auto start = tokens[0].text.data() - plain.data();
    std::fill_n(plain.begin(), start, ' ');
    std::fill_n(plain.begin(), tokens[0].line - 1, '\n');
    std::ranges::replace(plain, ',', '.');
    tokens = all = tokenize(plain);
  }
  const Kernel kernel = read_rows(
      take_rows(tokens, semicolons_split_cells(tokens, decimal_commas, origin) ? "\n" : ";\n"), origin);
  // SExtractor divides by the sum of the absolute values.
  const double total = magnitude(kernel.weights());
  return normalize && total > 0 ? kernel.with_scale(1 / total) : kernel;
}

}  // namespace clfilter::detail
