#include "context/tuning_table.hpp"

#include <clfilter/error.hpp>

#include <nlohmann/json.hpp>

#include "files/bytes.hpp"
#include "files/deflate.hpp"
#include "platform/new_file.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr int tuning_version = 1;

}  // namespace

TuningTable::TuningTable(const std::filesystem::path& folder, const DeviceInfo& device,
                         const std::function<void(const std::string&)>& warn)
    : device_(cat(device.platform, ": ", device.name)), driver_(device.driver) {
  if (folder.empty()) return;
  const std::string key = cat(device_, "\n", driver_);
  path_ = folder / cat("tuning-", crc_of(key), ".json");
  if (std::error_code unreachable; !std::filesystem::exists(path_, unreachable)) return;

  std::string fault;
  try {
    const auto file = nlohmann::json::parse(read_file(path_, std::size_t{1} << 20));
    newer_ = file.at("version").get<int>() > tuning_version;
    if (newer_) {
      fault = "is from a newer clfilter, and is ignored";
    } else if (file.at("device") == device_ && file.at("driver") == driver_) {
      winners_ = file.at("schedules").get<Winners>();
    }
  } catch (const std::exception&) {
    fault = "is damaged, and is ignored; run 'clfilter tune' to replace it";
  }
  if (!fault.empty() && warn) warn(cat("the tuning file ", path_.string(), " ", fault));
}

std::string TuningTable::find(const std::string& task) const {
  const std::scoped_lock lock(mutex_);
  const auto found = winners_.find(task);
  return found != winners_.end() ? found->second : "";
}

void TuningTable::update(const Winners& winners) {
  if (path_.empty()) throw FileError("there is no folder to keep tuning in; set CLFILTER_CACHE_DIR");
  if (newer_)
    throw FileError(cat(path_.string(), ": is from a newer clfilter; remove it to tune with this one"));
  const std::scoped_lock lock(mutex_);
  for (const auto& [task, schedule] : winners) winners_[task] = schedule;
  const nlohmann::json file{
      {"version", tuning_version}, {"device", device_}, {"driver", driver_}, {"schedules", winners_}};
  std::error_code reported_by_the_write;
  std::filesystem::create_directories(path_.parent_path(), reported_by_the_write);
  replace_file(path_, {as_bytes(file.dump(2)), as_bytes("\n")});
}

}  // namespace clfilter::detail
