#pragma once

#include <clfilter/device.hpp>

#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>

namespace clfilter::detail {

/// The schedule or the method that `clfilter tune` found best for each class of work, on one device and
/// driver. docs/tuning.md gives the file's format.
class TuningTable {
 public:
  using Winners = std::map<std::string, std::string>;

  /// Reads the device's file in `folder`, if there is one. A file that cannot be used gets one warning.
  TuningTable(const std::filesystem::path& folder, const DeviceInfo& device,
              const std::function<void(const std::string&)>& warn);

  /// Empty for a task that has not been tuned.
  std::string find(const std::string& task) const;
  /// Adds to the table and saves it.
  void update(const Winners& winners);

 private:
  std::string device_;
  std::string driver_;
  std::filesystem::path path_;
  bool newer_ = false;
  mutable std::mutex mutex_;
  Winners winners_;
};

}  // namespace clfilter::detail
