#include "lowering/target.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {

std::string layout_name(const Shape& in, SampleType out, int usual) {
  return cat(to_string(in.type), in.channels != usual ? cat("x", in.channels) : "",
             out != in.type ? cat("-to-", to_string(out)) : "");
}

std::size_t Target::how_many_to_spare(std::size_t wanted, std::size_t bytes_each) const {
  while (wanted > 1 && !can_spare(wanted * bytes_each)) wanted /= 2;
  return wanted;
}

void Target::require_loop_rounds(double rounds) const {
  if (rounds <= traits().most_loop_rounds) return;
  throw Unsupported(cat("the window or the matrix is too large for ", device().name,
                        ", whose driver cuts long loops short; try another device"));
}

std::optional<ScheduledProgram> Target::program_under(const Work& work, Schedule schedule) const {
  if (schedule.uses_vectors && traits_.vector_bytes == 0) return std::nullopt;
  if (schedule.uses_vectors) schedule.lanes = static_cast<int>(traits_.vector_bytes / size_of(work.real));
  for (std::size_t limit = device_.max_work_group;;) {
    std::optional<ScheduledSource> wanted = work.source_for(schedule.shrunk(limit));
    if (!wanted) return std::nullopt;
    wanted->source.constants.add(wanted->schedule.constants())
        .set("REAL_SIZE", size_of(work.real))
        .set("IS_FLAT", is_flat);
    limit = overrides_.group_limit(wanted->source);
    if (wanted->schedule.group() > limit) continue;
    return ScheduledProgram{wanted->schedule, std::make_shared<WantedProgram>(WantedProgram{
                                                  std::move(wanted->source), work.name, schedule})};
  }
}

std::optional<ScheduledProgram> Target::program_if_any(const Work& work) const {
  if (work.real == SampleType::f64 && !device().fp64)
    throw Unsupported(cat(
        device().name,
        " has no f64, which f64 samples and arithmetic on 32-bit integers need; use f32, or another device"));
  Schedules order;
  if (!work.name.empty() && work.is_tunable) {
    if (overrides_.schedule) order.push_back(*overrides_.schedule);
    if (const std::string name = overrides_.tuned(work.name); !name.empty())
      std::ranges::copy_if(overrides_.tunable_schedules, std::back_inserter(order),
                           [&](const Schedule& schedule) { return schedule.name() == name; });
  }
  order.insert(order.end(), work.schedules.begin(), work.schedules.end());
  for (const Schedule& schedule : order) {
    if (std::optional<ScheduledProgram> program = program_under(work, schedule)) return program;
  }
  return std::nullopt;
}

ScheduledProgram Target::program_for(const Work& work) const {
  if (std::optional<ScheduledProgram> program = program_if_any(work)) return *program;
  throw Unsupported(cat(device_.name, " has no schedule for ", work.name, "; try another device"));
}

}  // namespace clfilter::detail
