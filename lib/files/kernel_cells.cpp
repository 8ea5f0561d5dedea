#include "files/kernel_cells.hpp"

#include <algorithm>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr std::string_view decimal_digits = "0123456789";

bool has_any(std::string_view text, std::string_view characters) {
  return text.find_first_of(characters) != std::string_view::npos;
}
bool has_only(std::string_view text, std::string_view characters) {
  return text.find_first_not_of(characters) == std::string_view::npos;
}
bool starts_with_any(std::string_view text, std::string_view characters) {
  return has_any(text.substr(0, 1), characters);
}
std::string_view without_leading(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

std::string_view text_of(Tokens tokens) { return {tokens.front().text.begin(), tokens.back().text.end()}; }

/// The cells that are not empty, without their quotes.
std::vector<std::string_view> cells_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> cells;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of(separators), text.size());
    const std::string_view cell = without_leading(text.substr(0, end), " \t\"");
    if (!cell.empty()) cells.push_back(cell.substr(0, cell.find_last_not_of(" \t\"") + 1));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return cells;
}

bool is_numeric(std::string_view cell) {
  return has_any(cell, decimal_digits) && has_only(cell, "0123456789+-.,/eEfF");
}

/// What programs write for a value that they do not have.
bool is_placeholder(std::string_view cell) {
  constexpr std::array<std::string_view, 11> words{"n/a",     "na",    "n.a.", "null", "none", "nil",
                                                   "missing", "error", "err",  "true", "false"};
  const std::string lower = lower_case(cell);
  return std::ranges::count(words, lower) != 0 || lower.starts_with("err:") || lower.starts_with("#");
}

/// Whether `whole` is digits in groups of three, as in 1.062.500.
bool is_grouped(std::string_view whole, char mark) {
  const std::vector<std::string_view> groups = split(without_leading(whole, "+-"), mark);
  const auto is_group = [](std::string_view group) {
    return group.size() == 3 && has_only(group, decimal_digits);
  };
  return groups.size() > 1 && groups[0].size() <= 3 && starts_with_any(groups[0], "123456789") &&
         has_only(groups[0], decimal_digits) && std::all_of(groups.begin() + 1, groups.end(), is_group);
}

/// Whether the cell is one number to those who write `decimal` before a fraction and `group` among digits.
bool is_one_number(std::string_view cell, char decimal, char group) {
  const std::size_t point = std::min(cell.find(decimal), cell.size());
  const std::string_view whole = cell.substr(0, point);
  const std::string_view fraction = cell.substr(std::min(point + 1, cell.size()));
  return is_numeric(cell) && !cell.ends_with(',') && !has_any(fraction, ".,") &&
         (!has_any(whole, ".,") || is_grouped(whole, group));
}

/// `cell` is a part of `text`, which starts on `first_line`.
[[noreturn]] void refuse_comma(std::string_view cell, std::string_view text, int first_line) {
  throw TextFault{
      first_line + static_cast<int>(std::count(text.begin(), cell.begin(), '\n')),
      cat("the comma in ", in_quotes(cell),
          " may be a decimal one, group digits, or stand between weights; write decimal points, and no "
          "thousands separators")};
}

/// As in "1 000;2 000". On a single line, semicolons are likelier to split rows.
void refuse_spaced_groups(std::string_view text, int first_line) {
  const std::vector<std::string_view> cells = cells_of(text, ";\t\n");
  const auto is_spaced = [](std::string_view cell) {
    return is_grouped(cell.substr(0, cell.find_first_of(".,")), ' ');
  };
  const auto is_one = [&](std::string_view cell) { return is_spaced(cell) || is_numeric(cell); };
  const auto spaced = std::ranges::find_if(cells, is_spaced);
  if (spaced == cells.end() || !has_any(text, "\t\n") || cells.size() == cells_of(text, "\n").size() ||
      !std::ranges::all_of(cells, is_one))
    return;
  throw TextFault{first_line + static_cast<int>(std::count(text.begin(), spaced->begin(), '\n')),
                  cat(in_quotes(*spaced), " may be one weight or several; write no thousands separators")};
}

}  // namespace

bool is_inside_a_cell(std::string_view earlier, std::string_view text) {
  const std::size_t end = std::min(text.find_first_of(",;\" \t\r\n"), text.size());
  const std::string_view cell = text.substr(0, end);
  const auto last_of = [](std::string_view part) { return part.substr(part.empty() ? 0 : part.size() - 1); };
  const std::string_view before = last_of(earlier);
  const bool after_number =
      has_any(last_of(earlier.substr(0, earlier.find_last_not_of(" \t") + 1)), decimal_digits);
  const std::string_view next = without_leading(text.substr(end, 64), ",;\" \t");
  const bool number_follows = starts_with_any(next, "0123456789+-.");
  const bool row_goes_on = number_follows || next.empty() || starts_with_any(next, "\r\n#");
  // "1 2 % 3 x 3" has a comment, and "25 %;50 %" has none.
  const bool ends_a_cell = has_any(before, decimal_digits) || !starts_with_any(text.substr(end), " ");
  if (text[0] == '%') return cell == "%" && after_number && ends_a_cell && row_goes_on;

  // What a spreadsheet shows for a number that is too wide.
  if (cell.size() > 2 && has_only(cell, "#") && row_goes_on &&
      (before == "\t" ? after_number : text.substr(end).starts_with("\t#")))
    return true;

  if (lower_case(cell) == "#n/a" || cell == "#NV") return row_goes_on;
  if (cell.size() < 2 || has_any(cell, "abcdefghijklmnopqrstuvwxyz") || is_numeric(cell.substr(1)))
    return false;
  const bool among_cells =
      has_any(before, ",;\".") || (starts_with_any(text.substr(end), ",;\t") && number_follows);
  return row_goes_on &&
         (among_cells || cell.ends_with('!') || cell.ends_with('?') || cell.starts_with("#N/"));
}

void refuse_a_bad_row(Tokens line, Tokens row) {
  if (line[0].is(",;") &&
      cells_of(text_of(line), line[0].text).size() + 1 == cells_of(text_of(row), line[0].text).size()) {
    throw TextFault{line[0].line,
                    "the first column has no name, and so may number the rows; save the weights without it, "
                    "as index=False does in pandas"};
  }
  for (const std::string_view separators : {";", "\t", ",", " \t"}) {
    const std::vector<std::string_view> model = cells_of(text_of(row), separators);
    const std::vector<std::string_view> cells = cells_of(text_of(line), separators);
    const auto bad = std::ranges::find_if_not(cells, is_numeric);
    if (cells.size() != model.size() || bad == cells.end() || !std::ranges::all_of(model, is_numeric))
      continue;
    // A title's words are split by spaces too, so there it takes more numbers to make a row.
    const auto numbers = std::ranges::count_if(cells, is_numeric);
    const auto placeholders = std::ranges::count_if(cells, is_placeholder);
    const bool is_row = separators.starts_with(' ') ? 2 * numbers >= std::ssize(cells) : numbers > 0;
    if (is_row || numbers + placeholders == std::ssize(cells))
      refuse({Token::Kind::word, line[0].line, *bad});
  }
}

void refuse_grouped_digits(Tokens tokens) {
  const std::string_view text = text_of(tokens);
  refuse_spaced_groups(text, tokens[0].line);
  if (!has_any(text, ",")) return;
  const std::vector<std::string_view> cells = cells_of(text, "; \t\n");
  const auto is_either = [](std::string_view cell) {
    return is_one_number(cell, ',', '.') || is_one_number(cell, '.', ',');
  };
  const bool several_to_a_line = cells.size() > cells_of(text, "\n").size();
  if (!several_to_a_line || !std::ranges::all_of(cells, is_either)) return;

  const auto has_comma = [](std::string_view cell) { return has_any(cell, ","); };
  const auto has_two_marks = [&](std::string_view cell) {
    return has_comma(cell) && cell.find_first_of(".,") != cell.find_last_of(".,");
  };
  const auto may_be_grouped = [&](std::string_view cell) {
    return !has_comma(cell) || is_grouped(cell, ',');
  };
  const bool several_lines = has_any(text, "\n");
  // Where commas group digits, spreadsheets do not split cells with semicolons.
  const bool all_may_be_grouped = !has_any(text, ";") && std::ranges::all_of(cells, may_be_grouped);
  auto doubtful = std::ranges::find_if(cells, has_two_marks);
  const bool mixed = has_any(text, ".") || (several_lines && (doubtful != cells.end() || all_may_be_grouped));
  if (!mixed) return;
  if (doubtful == cells.end()) doubtful = std::ranges::find_if(cells, has_comma);
  refuse_comma(*doubtful, text, tokens[0].line);
}

void refuse_quoted_groups(std::string_view plain) {
  if (!has_any(plain, "\"") || has_any(plain, ";")) return;
  const std::vector<std::string_view> parts = split(plain, '"');
  std::string_view grouped;
  for (std::size_t k = 1; k < parts.size(); k += 2) {
    if (!has_any(parts[k], ",") || !is_numeric(parts[k])) continue;
    if (!is_grouped(parts[k], ',')) return;
    grouped = parts[k];
  }
  if (!grouped.empty()) refuse_comma(grouped, plain, 1);
}

}  // namespace clfilter::detail
