// What a step such as measure() gives beside its image.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace clfilter {

struct DataTable {
  struct Column {
    std::string name{};
    bool is_whole = false;  ///< Its values are whole numbers.
    std::vector<double> values{};
    bool operator==(const Column&) const = default;
  };

  std::size_t rows() const { return columns.empty() ? 0 : columns[0].values.size(); }
  /// The values of the column with this name. Throws InvalidArgument if there is none.
  const std::vector<double>& operator[](std::string_view column) const;
  bool operator==(const DataTable&) const = default;

  std::string name{};  ///< The one that its step was given.
  std::vector<Column> columns{};
  std::string file{};  ///< For write_csv(): the image that it describes. A run leaves it empty.
};

/// Writes the rows of one or more tables, with all the columns that any has, after a first column with each
/// table's `file`. The old file is replaced only when the new one is complete.
void write_csv(const std::filesystem::path& path, std::span<const DataTable> tables);
/// Writes each table to the file that its step names, as the command does. `image` becomes their `file`.
void write_tables(std::vector<DataTable> tables, const std::string& image);

}  // namespace clfilter
