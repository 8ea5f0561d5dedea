#include <clfilter/explanation.hpp>

#include "platform/text.hpp"

namespace clfilter {
namespace detail {
namespace {

std::string counted(std::size_t count, const char* thing) {
  return cat(count, " ", thing, count == 1 ? "" : "s");
}

std::string bytes_as_text(std::size_t bytes) {
  if (bytes < 1 << 20) return cat((bytes + 1023) / 1024, " KiB");
  return cat(with_digits(static_cast<double>(bytes) / 0x1p20, bytes < 100 << 20 ? 3 : 7), " MiB");
}

std::string stage_as_text(const Explanation::Stage& stage) {
  std::string text = cat("  ", stage.name, "\n");
  for (const auto& [job, method, declined] : stage.choices) {
    text += cat("    method ", method, ", for ", job, "\n");
    for (const auto& [other, reason] : declined) text += cat("      not ", other, ": ", reason, "\n");
  }
  for (const auto& [program, schedule, groups, group_size, times] : stage.launches) {
    text += schedule.empty() ? cat("    on the host: ", program)
                             : cat("    launch ", program, " by ", schedule, ", ", counted(groups, "group"),
                                   " of ", group_size);
    text += times > 1 ? cat(", ", times, " times\n") : "\n";
  }
  if (stage.reads_back) text += "    the host waits for a result, on which later launches may depend\n";
  if (stage.iterations_left_out > 0)
    text += cat("    and so on, for ", stage.iterations_left_out, " more iterations\n");
  return text;
}

}  // namespace
}  // namespace detail

std::string to_string(const Explanation& explanation) {
  using namespace detail;
  std::string text = cat(explanation.device, ", with the profile ", explanation.profile, "\n");
  if (explanation.host_stands_in)
    text += "the host would run this job for now, because that is sooner than building its programs\n";
  for (std::size_t number = 0; const Explanation::Pass& pass : explanation.passes) {
    text +=
        cat("pass ", ++number, ": ", pass.bands == 1 ? "all of " : cat(pass.bands, " bands, the first of "),
            to_string(pass.band), ", in ", bytes_as_text(pass.device_bytes), "\n");
    for (const Explanation::Stage& stage : pass.stages) text += stage_as_text(stage);
  }
  return cat(text, explanation.has_more_passes ? "and more passes\n" : "",
             counted(explanation.programs, "program"), "\n");
}

}  // namespace clfilter
