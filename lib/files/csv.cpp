// Tables, and the files that they are written to.

#include <clfilter/data_table.hpp>
#include <clfilter/error.hpp>
#include <clfilter/path.hpp>

#include <algorithm>
#include <cmath>

#include "files/bytes.hpp"
#include "platform/new_file.hpp"
#include "platform/text.hpp"

namespace clfilter {
namespace {

/// A spreadsheet takes a cell such as =A1 for a formula, and 1-2 for a date. With "./" before it, such a name
/// stays text, and still leads to the file.
std::string cell_for_file(const std::string& name) {
  const bool is_safe = name.empty() || name.find_first_of("=+-@0123456789 \t\r\n") != 0;
  std::string cell = is_safe ? "\"" : "\"./";
  for (const char letter : name) cell.append(letter == '"' ? 2 : 1, letter);
  return cell + '"';
}

/// A cell is empty where the table lacks its column, or has NaN.
void add_rows(std::string& text, const DataTable& table, const std::vector<std::string>& names) {
  using detail::cat;
  const std::string file = cell_for_file(table.file);
  for (std::size_t row = 0; row < table.rows(); ++row) {
    text += cat("\n", file);
    for (const std::string& name : names) {
      const auto column = std::ranges::find(table.columns, name, &DataTable::Column::name);
      const double value = column != table.columns.end() ? column->values.at(row) : NAN;
      text += std::isnan(value)  ? ","
              : column->is_whole ? cat(",", static_cast<std::int64_t>(value))
                                 : cat(",", value);
    }
  }
}

}  // namespace

const std::vector<double>& DataTable::operator[](std::string_view column) const {
  const auto found = std::ranges::find(columns, column, &Column::name);
  if (found == columns.end())
    throw InvalidArgument(detail::cat("the table has no column ", detail::in_quotes(column)));
  return found->values;
}

void write_csv(const std::filesystem::path& path, std::span<const DataTable> tables) {
  using namespace detail;
  if (tables.empty()) throw InvalidArgument("there is no table to write");
  // Files with different units have different columns.
  std::vector<std::string> names;
  for (const DataTable& table : tables) {
    for (const DataTable::Column& column : table.columns) {
      if (std::ranges::count(names, column.name) == 0) names.push_back(column.name);
    }
  }
  std::string text = "file";
  for (const std::string& name : names) text += cat(",", name);
  for (const DataTable& table : tables) add_rows(text, table, names);
  replace_file(path, {as_bytes(text), as_bytes("\n")});
}

void write_tables(std::vector<DataTable> tables, const std::string& image) {
  for (DataTable& table : tables) {
    table.file = image;
    write_csv(as_path(table.name), std::span(&table, 1));
  }
}

}  // namespace clfilter
