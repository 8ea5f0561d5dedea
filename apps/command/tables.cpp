#include "command/tables.hpp"

#include <set>

#include "command/steps.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {

TableFiles::TableFiles(const Arguments& arguments)
    : inputs_(arguments.files.begin(),
              is_batch(arguments) ? arguments.files.end() : arguments.files.begin() + 1) {
  std::set<std::filesystem::path> taken;
  for (const std::string& name : files_read(arguments))
    taken.insert(comparable_name(file_behind(as_path(name))));
  for (const Operation* operation : operations()) {
    if (!operation->gives_table()) continue;
    for (const std::string& name : arguments.all(operation->option)) {
      const std::filesystem::path path = as_path(name);
      // No image is written under this extension, so no table can replace an output.
      if (path.extension() != ".csv" && path.extension() != ".CSV")
        throw UsageError(
            words(operation->option, " writes a table, whose name must end in .csv, unlike '", name, "'"));
      if (!taken.insert(comparable_name(file_behind(path))).second)
        throw UsageError(
            words(operation->option, ": ", name, " is an input or another table; choose another name"));
      if (file_behind(path.parent_path() / "") != file_behind(as_path(arguments.text("--out-dir")) / ""))
        require_folder_of(path);
    }
  }
  const auto is_given = [&](const Operation* operation) {
    return operation->gives_table() && arguments.has(operation->option);
  };
  if (arguments.has("--tables-only") &&
      (arguments.has("--out-dir") || std::ranges::none_of(operations(), is_given)))
    throw UsageError("--tables-only needs a step such as --measure TABLE.csv, and takes no --out-dir");
}

void TableFiles::add(const std::string& input, std::vector<DataTable> tables) {
  for (DataTable& table : tables) table.file = input;
  const std::scoped_lock lock(mutex_);
  by_input_[input] = std::move(tables);
}

void TableFiles::write() const {
  std::map<std::string, std::vector<DataTable>> by_name;
  for (const std::string& input : inputs_) {
    if (!by_input_.contains(input)) continue;
    for (const DataTable& table : by_input_.at(input)) by_name[table.name].push_back(table);
  }
  for (const auto& [name, parts] : by_name) write_csv(as_path(name), parts);
}

}  // namespace clfilter::apps
