#include "methods/method.hpp"

namespace clfilter::detail {

std::string Reason::spelt_out() const {
  std::string all = text;
  if (const std::size_t at = all.find('#'); at != std::string::npos) all.replace(at, 1, cat(number));
  return all;
}

Reason unsuited(const Target& target, Devices devices) {
  using enum Devices;
  if (devices == all) return {};
  if (devices == host) return target.is_host() ? Reason{} : Reason{"it is for the reference device"};
  if (target.is_host()) return {"it needs a compiler"};
  if (devices == with_programs) return {};
  if (devices == cpus) return target.uses_vectors() ? Reason{} : Reason{"it is for CPUs"};
  if (target.uses_vectors()) return {"it is for GPUs"};
  if (devices == gpus_with_long_loops && target.limits_loops())
    return {"the driver would cut its loops short"};
  return {};
}

}  // namespace clfilter::detail
