#include "context/device_choice.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "platform/text.hpp"

namespace clfilter {
namespace detail {
namespace {

bool matches(const DeviceInfo& device, const std::string& wanted) {
  if (wanted == "auto" || wanted == device.id || wanted == device.backend) return true;
  if (device.kind == DeviceKind::reference) return false;
  std::string names = cat(device.name, "\n", device.vendor, "\n", device.platform);
  // Two that are better known by a name that they do not report.
  if (device.platform == "Portable Computing Language") names += "\npocl";
  if (device.vendor.starts_with("Advanced Micro")) names += "\namd";
  return lower_case(names).find(wanted) != std::string::npos;
}

/// A device that cannot be used comes after all that can. One card may have two drivers, of which one
/// emulates `fma` or lacks f64.
auto preference(const DeviceInfo& device) {
  return std::tuple(!device.unusable.empty(), device.kind, !device.native_fma, !device.fp64);
}

const Candidate* best_match(const std::vector<Candidate>& candidates, const std::string& wanted) {
  const Candidate* best = nullptr;
  for (const Candidate& candidate : candidates) {
    if (matches(candidate.info, wanted) &&
        (best == nullptr || preference(candidate.info) < preference(best->info)))
      best = &candidate;
  }
  return best;
}

/// Adds the devices that need no OpenCL, and says why there are no CUDA ones.
std::string add_others(std::vector<Candidate>& candidates) {
  std::string why_not;
  try {
    std::ranges::move(find_cuda_devices(), std::back_inserter(candidates));
  } catch (const DeviceError& error) {
    why_not = error.what();
  }
  candidates.push_back(reference_device());
  return why_not;
}

}  // namespace

std::unique_ptr<Backend> open_device(const std::string& wanted) {
  const std::string name = lower_case(trim(wanted));
  if (name == "reference") return reference_device().open();

  // Starting a driver takes long, so each is asked only if it could have the answer.
  const bool only_cuda = name == "cuda" || name.starts_with("cuda:");
  std::vector<Candidate> candidates = only_cuda ? std::vector<Candidate>{} : find_opencl_devices();
  const Candidate* best = best_match(candidates, name);
  if (best != nullptr && (name != "auto" || best->info.kind == DeviceKind::discrete_gpu)) return best->open();

  const std::string why_no_cuda = add_others(candidates);
  best = best_match(candidates, name);
  if (name == "auto" && best->info.backend == "cuda") {
    try {
      return best->open();
    } catch (const DeviceError&) {  // Another process may hold the card for itself.
      std::erase_if(candidates, [](const Candidate& candidate) { return candidate.info.backend == "cuda"; });
      best = best_match(candidates, name);
    }
  }
  if (best != nullptr && !best->info.unusable.empty())
    throw DeviceError(cat(best->info.id, " (", best->info.name, ") cannot be used: ", best->info.unusable));
  if (best != nullptr) return best->open();

  std::string list;
  for (const DeviceInfo& device : devices())
    list += cat(list.empty() ? "" : ", ", device.id, " (", device.name, ")");
  throw DeviceError(cat("no device matches ", in_quotes(wanted),
                        only_cuda && !why_no_cuda.empty() ? ": " + why_no_cuda : "", "; the devices are ",
                        list, !only_cuda && candidates.size() == 1 ? "; " + opencl_remedy() : ""));
}

std::vector<Candidate> devices_after(const std::string& id) {
  std::vector<Candidate> candidates = find_opencl_devices();
  add_others(candidates);
  std::erase_if(candidates,
                [&](const Candidate& each) { return each.info.id == id || !each.info.unusable.empty(); });
  std::ranges::stable_sort(candidates, {}, [](const Candidate& each) { return preference(each.info); });
  return candidates;
}

}  // namespace detail

std::vector<DeviceInfo> devices() {
  std::vector<detail::Candidate> candidates = detail::find_opencl_devices();
  detail::add_others(candidates);
  std::vector<DeviceInfo> all;
  std::ranges::transform(candidates, std::back_inserter(all), &detail::Candidate::info);
  return all;
}

std::vector<std::string> backends() {
  if (detail::has_cuda_backend()) return {"opencl", "cuda", "reference"};
  return {"opencl", "reference"};
}

std::string version() { return CLFILTER_VERSION; }

std::string to_string(DeviceKind kind) {
  constexpr std::array names{"discrete GPU", "integrated GPU", "CPU", "other", "reference"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace clfilter
