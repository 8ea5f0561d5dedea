#pragma once

#include <map>
#include <mutex>

#include "command/commands.hpp"

namespace clfilter::apps {

/// Collects the tables of all inputs, so that a batch gives one file for each step. Threads may share it.
class TableFiles {
 public:
  /// Throws if a table cannot be written where it is to go, or would replace another of the job's files.
  explicit TableFiles(const Arguments& arguments);

  void add(const std::string& input, std::vector<DataTable> tables);
  /// With the rows of the inputs in the order in which those were given.
  void write() const;

 private:
  std::vector<std::string> inputs_;
  std::mutex mutex_;
  std::map<std::string, std::vector<DataTable>> by_input_;
};

}  // namespace clfilter::apps
