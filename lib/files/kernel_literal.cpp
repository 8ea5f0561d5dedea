#include <algorithm>
#include <cmath>

#include "files/kernel_text.hpp"
#include "values/text.hpp"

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

/// Where brackets nest, the innermost ones hold the rows.
void collect_rows(Tokens group, std::vector<Row>& rows) {
  Tokens rest = inside_of(group);
  if (rest.empty() || !rest[0].is("[{")) {
    std::ranges::move(take_rows(rest, ";"), std::back_inserter(rows));
    return;
  }
  while (!rest.empty()) {
    if (!rest[0].is("[{,;")) refuse(rest[0]);
    const Tokens part = rest[0].is(",;") ? rest.first(1) : bracket_group(rest);
    if (part.size() > 1) collect_rows(part, rows);
    rest = rest.subspan(part.size());
  }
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

/// The rows of a literal whose brackets do not nest. `declared` has the sizes after a name in C.
std::vector<Row> flat_rows(Tokens literal, bool wrapped, const std::vector<double>& declared) {
  const Tokens inside = inside_of(literal);
  std::vector<Row> rows = take_rows(inside, wrapped ? ";" : ";\n");
  const bool commas = std::ranges::any_of(inside, [](const Token& token) { return token.is(","); });
  const bool one_a_line =
      commas && std::ranges::all_of(rows, [](const Row& row) { return row.values.size() == 1; });
  if (declared.size() != 2 && !one_a_line) return rows;

  rows = take_rows(inside, ";");
  if (declared.size() != 2 || rows.size() != 1) return rows;
  const std::vector<double> all = std::move(rows[0].values);
  if (declared[1] < 1 || declared[0] < 1 || declared[0] * declared[1] != static_cast<double>(all.size())) {
    throw TextFault{literal[0].line, cat("the array is declared ", declared[0], " by ", declared[1],
                                         ", but has ", all.size(), " weights")};
  }
  rows.clear();
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (k % static_cast<std::size_t>(declared[1]) == 0) rows.push_back({literal[0].line});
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
    if (group[1].is("[{")) {
      collect_rows(group, rows);
    } else {
      const bool from_numpy =
          std::ranges::any_of(statement, [](const Token& token) { return token.text.ends_with("array"); });
      rows = flat_rows(group, from_numpy, declared);
    }
    const Kernel kernel = kernel_of(rows);
    const auto [width, height] = kernel.size();
    if (declared.size() == 2 && (declared[0] != height || declared[1] != width)) {
      throw TextFault{group[0].line, cat("the array is declared ", declared[0], " by ", declared[1],
                                         ", but has ", height, " rows of ", width)};
    }
    return kernel.with_scale(factor_around(statement, group));
  }
  return std::nullopt;
}

}  // namespace clfilter::detail
