// Walks a table of methods.
#pragma once

#include <clfilter/error.hpp>

#include "methods/method.hpp"

namespace clfilter::detail {

/// The method for a job, with its program.
template <class Job>
class Chosen {
 public:
  /// `declined`, if given, gets the reasons of the methods that stand before it.
  Chosen(const Target& target, const MethodTable<Job>& table, const Job& job,
         std::vector<Explanation::Declined>* declined = nullptr)
      : target_(target), table_(table), job_(job) {
    if (take_named(target.overrides().method)) return;
    if (take_first(Heeding::advice, declined)) {
      take_tuned(declined);
      return;
    }
    // Each method that can do the job has expected another to be faster.
    if (!take_first(Heeding::avoidance, nullptr) && !take_first(Heeding::nothing, nullptr))
      throw Unsupported(cat(target.device().name, " has no method for this job; try another device"));
  }

  const Method<Job>* method = nullptr;
  ScheduledProgram program{};

 private:
  /// What may make a method decline a job that it can do. Each includes those before it.
  enum class Heeding { nothing, avoidance, advice };

  /// Takes the method, or says why not.
  Reason offer(const Method<Job>& candidate, Heeding heeding) {
    const Overrides& overrides = target_.overrides();
    if (const Reason reason = unsuited(target_, candidate.devices)) return reason;
    if (const Reason reason = candidate.cannot ? candidate.cannot(target_, job_) : Reason{}) return reason;
    if (heeding != Heeding::nothing && overrides.avoided_method == candidate.name)
      return {"the run avoids it"};
    if (heeding == Heeding::advice) {
      if (candidate.yields_to_schedules && overrides.schedule) return {"the run forces a schedule"};
      if (const Reason reason = candidate.should_not ? candidate.should_not(target_, job_) : Reason{})
        return reason;
    }
    std::optional<ScheduledProgram> found =
        candidate.work ? target_.program_if_any(candidate.work(target_, job_)) : ScheduledProgram{};
    if (!found) return {"none of its schedules fits the device"};
    method = &candidate;
    program = std::move(*found);
    return {};
  }

  bool take_named(std::string_view name) {
    const auto found = name.empty() ? table_.end() : std::ranges::find(table_, name, &Method<Job>::name);
    return found != table_.end() && !offer(*found, Heeding::avoidance);
  }

  bool take_first(Heeding heeding, std::vector<Explanation::Declined>* declined) {
    return std::ranges::any_of(table_, [&](const Method<Job>& candidate) {
      const Reason reason = offer(candidate, heeding);
      if (reason && declined != nullptr) declined->push_back({candidate.name, reason.spelt_out()});
      return !reason;
    });
  }

  /// Tuning may have found another method to be faster for this class of work.
  void take_tuned(std::vector<Explanation::Declined>* declined) {
    if (!program.program || target_.overrides().schedule) return;
    const char* usual = method->name;
    if (take_named(target_.overrides().tuned(program.program->work)) && declined != nullptr)
      declined->push_back({usual, "`clfilter tune` has found it slower"});
  }

  const Target& target_;
  const MethodTable<Job>& table_;
  const Job& job_;
};

template <class Job>
void emit_by(const MethodTable<Job>& table, Lowering& lowering, const Job& job) {
  std::vector<Explanation::Declined> declined;
  const Chosen<Job> chosen(lowering, table, job, lowering.explains() ? &declined : nullptr);
  if (lowering.explains()) lowering.note({describe(job), chosen.method->name, std::move(declined)});
  if (*lowering.summary.method == '\0') lowering.summary.method = chosen.method->name;
  chosen.method->emit(lowering, job, chosen.program);
}

}  // namespace clfilter::detail
