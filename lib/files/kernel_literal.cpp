#include <algorithm>
#include <cmath>
#include <numeric>

#include "files/kernel_text.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr int deepest_brackets = 16;

/// The group that opens with the first token, brackets included.
Tokens bracket_group(Tokens tokens) {
  int depth = 0;
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    depth += tokens[k].is("[{") ? 1 : tokens[k].is("]}") ? -1 : 0;
    if (depth > deepest_brackets)
      throw TextFault{tokens[k].line, cat("brackets nest deeper than the limit of ", deepest_brackets)};
    if (depth == 0) return tokens.first(k + 1);
  }
  throw TextFault{tokens[0].line, "a bracket is never closed"};
}

Tokens inside_of(Tokens group) { return group.subspan(1, group.size() - 2); }

/// Where brackets nest, the innermost ones hold the rows. Gives the number of parts at each level above
/// those, the outermost first.
std::vector<std::size_t> collect_rows(Tokens group, std::vector<Row>& rows) {
  Tokens rest = inside_of(group);
  if (rest.empty() || !rest[0].is("[{")) {
    const std::size_t before = rows.size();
    std::ranges::move(take_rows(rest, ";"), std::back_inserter(rows));
    return rows.size() - before > 1 ? std::vector{rows.size() - before} : std::vector<std::size_t>{};
  }
  std::vector<std::size_t> sizes{0};
  while (!rest.empty()) {
    if (!rest[0].is("[{,;")) refuse(rest[0]);
    const Tokens part = rest[0].is(",;") ? rest.first(1) : bracket_group(rest);
    rest = rest.subspan(part.size());
    if (part.size() == 1) continue;
    const std::vector<std::size_t> inner = collect_rows(part, rows);
    if (sizes[0]++ == 0) sizes.insert(sizes.end(), inner.begin(), inner.end());
    if (!std::ranges::equal(inner, std::span(sizes).subspan(1)))
      throw TextFault{part[0].line, "the slices of the weights must have the same number of rows"};
  }
  return sizes;
}

/// Levels of a single part, as around a tensor's weights, do not count.
std::size_t depth_of(std::span<const std::size_t> sizes, int line) {
  while (sizes.size() > 2 && sizes[0] == 1) sizes = sizes.subspan(1);
  if (sizes.size() > 2)
    throw TextFault{line, cat("weights have at most 3 axes, but these have ", sizes.size() + 1)};
  return sizes.size() == 2 ? sizes[0] : 1;
}

/// The rows of all slices follow one another.
Kernel stacked(const std::vector<Row>& rows, std::size_t depth) {
  if (depth == 1) return kernel_of(rows);
  const std::size_t height = rows.size() / depth;
  std::vector<double> weights;
  for (const Row& row : rows) {
    if (row.values.size() != rows[0].values.size())
      kernel_of(std::array{rows[0], row});  // It says what is wrong.
    weights.insert(weights.end(), row.values.begin(), row.values.end());
  }
  const Window slice = kernel_of(std::span(rows).first(height)).size();
  return {{slice.width, slice.height, static_cast<int>(depth)}, std::move(weights)};
}

bool is_wrapper(const Token& token) {
  constexpr std::array<std::string_view, 8> names{"array",   "asarray", "matrix", "tensor",
                                                  "float32", "float64", "single", "double"};
  const std::string_view name = token.text.substr(token.text.rfind('.') + 1);
  // The word may start with a sign, or a term, before a module's name.
  const bool is_only_a_name = token.text.find_first_of("+-") == std::string_view::npos;
  return token.kind == Token::Kind::word && is_only_a_name && std::ranges::count(names, name) != 0;
}

/// The product of what stands around the literal.
double factor_around(Tokens statement, const Tokens& literal) {
  struct Level {
    double product = 1;
    bool divides = false;  ///< by the next operand
    bool expects = true;   ///< an operand
  };
  std::vector<Level> levels(1);
  const auto operand = [&](double value) {
    Level& level = levels.back();
    level = {level.divides ? level.product / value : level.product * value, false, false};
  };
  for (const Token *token = statement.data(), *end = token + statement.size(); token < end; ++token) {
    if (token == literal.data()) {
      if (std::ranges::any_of(levels, &Level::divides)) refuse(token[-1]);
      operand(1);
      token += literal.size() - 1;
    } else if (token->is_number() && levels.back().expects) {
      operand(token->value);
    } else if (token->is("*/") && !levels.back().expects) {
      levels.back() = {levels.back().product, token->is("/"), true};
    } else if (token->is("(") && levels.size() <= deepest_brackets) {
      levels.emplace_back();
    } else if (token->is(")") && levels.size() > 1) {
      const double product = levels.back().product;
      levels.pop_back();
      operand(product);
    } else if (token->text == "dtype" && end - token > 2) {
      token += 2;
    } else if (!token->is(",;") && token->text != "." && token->text != "float" && !is_wrapper(*token)) {
      refuse(*token);
    }
  }
  if (levels.size() > 1 || levels[0].expects)
    throw TextFault{statement.back().line, "the expression is not complete"};
  if (!std::isfinite(levels[0].product)) throw TextFault{statement.back().line, "the factor is not finite"};
  return levels[0].product;
}

/// What belongs to the literal's expression: all that follows the title lines and a name with its `=`.
Tokens statement_of(Tokens tokens, const Tokens& literal) {
  const Token* start = tokens.data();
  for (Tokens before(tokens.data(), literal.data()); !before.empty();) {
    const Tokens line = first_line(before);
    const auto equals = std::ranges::find_if(line, [](const Token& token) { return token.is("="); });
    const bool leads_in = line[0].line == literal[0].line || line.back().is("(*");
    if (leads_in && equals != line.end()) start = &*equals + 1;
    if (!leads_in && std::ranges::any_of(line, &Token::has_letter)) start = line.data() + line.size();
    before = before.subspan(line.size());
  }
  return {start, tokens.data() + tokens.size()};
}

std::string as_declared(const std::vector<double>& sizes) {
  std::string text;
  for (const double size : sizes) text += cat(text.empty() ? "the array is declared " : " by ", size);
  return text;
}

/// The rows of a literal whose brackets do not nest. `declared` has the sizes after a name in C.
std::vector<Row> flat_rows(Tokens literal, bool wrapped, const std::vector<double>& declared) {
  const Tokens inside = inside_of(literal);
  std::vector<Row> rows = take_rows(inside, wrapped ? ";" : ";\n");
  const bool commas = std::ranges::any_of(inside, [](const Token& token) { return token.is(","); });
  const bool one_a_line =
      commas && std::ranges::all_of(rows, [](const Row& row) { return row.values.size() == 1; });
  if (declared.size() < 2 && !one_a_line) return rows;
  rows = take_rows(inside, ";");
  if (declared.size() < 2 || rows.size() != 1) return rows;
  const std::vector<double> all = std::move(rows[0].values);
  if (std::ranges::min(declared) < 1 || std::reduce(declared.begin(), declared.end(), 1.0,
                                                    std::multiplies()) != static_cast<double>(all.size()))
    throw TextFault{literal[0].line, cat(as_declared(declared), ", but has ", all.size(), " weights")};
  rows.clear();
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (k % static_cast<std::size_t>(declared.back()) == 0) rows.push_back({literal[0].line});
    rows.back().values.push_back(all[k]);
  }
  return rows;
}

}  // namespace

std::optional<Kernel> read_literal(Tokens tokens) {
  std::vector<double> declared;
  for (std::size_t k = 0; k < tokens.size(); ++k) {
    if (!tokens[k].is("[{")) continue;
    const Tokens group = bracket_group(tokens.subspan(k));
    // A bracket after a name is a C array's size, or a part of a title.
    const bool after_name = k > 0 && tokens[k - 1].line == tokens[k].line &&
                            (tokens[k - 1].has_letter() || tokens[k - 1].is("]"));
    if (after_name && group.size() == 3 && group[1].is_number()) declared.push_back(group[1].value);
    if ((after_name && group.size() <= 3) || std::ranges::none_of(group, &Token::is_number)) {
      k += group.size() - 1;
      continue;
    }

    const Tokens statement = statement_of(tokens, group);
    std::vector<Row> rows;
    std::size_t depth = 1;
    if (group[1].is("[{")) {
      depth = depth_of(collect_rows(group, rows), group[0].line);
    } else {
      const bool from_numpy =
          std::ranges::any_of(statement, [](const Token& token) { return token.text.ends_with("array"); });
      rows = flat_rows(group, from_numpy, declared);
      if (declared.size() == 3 && declared[0] >= 1 &&
          declared[0] * declared[1] == static_cast<double>(rows.size()))
        depth = static_cast<std::size_t>(declared[0]);
    }
    const Kernel kernel = stacked(rows, depth);
    const Window size = kernel.size();
    const std::array<double, 3> sides{1.0 * size.depth, 1.0 * size.height, 1.0 * size.width};
    if (declared.size() >= 2 &&
        !std::ranges::equal(declared, std::span(sides).last(std::min<std::size_t>(declared.size(), 3)))) {
      throw TextFault{group[0].line,
                      cat(as_declared(declared), ", but has ", depth > 1 ? cat(depth, " slices of ") : "",
                          size.height, " rows of ", size.width)};
    }
    return kernel.with_scale(factor_around(statement, group));
  }
  return std::nullopt;
}

}  // namespace clfilter::detail
