// A method is one way to compute a primitive. All methods of a primitive give the same bytes.
#pragma once

#include "lowering/lowering.hpp"

namespace clfilter::detail {

/// Why a method declines a job. Without a text it does not. A '#' in the text stands for the number.
struct Reason {
  explicit operator bool() const { return text != nullptr; }
  std::string spelt_out() const;

  const char* text = nullptr;
  std::int64_t number = 0;
};

/// The devices that a method is written for.
enum class Devices {
  all,            ///< It only emits other jobs.
  host,           ///< The reference device.
  with_programs,  ///< All others.
  cpus,
  gpus,
  gpus_with_long_loops,  ///< Not those whose drivers cut loops short.
};

Reason unsuited(const Target& target, Devices devices);

/// The two tests and `work` only look at the device and the job.
template <class Job>
struct Method {
  const char* name;
  Devices devices;
  /// Why it would not give the right result.
  Reason (*cannot)(const Target&, const Job&) = nullptr;
  /// Why the profile expects a later method to be faster. A run that forces the method does not ask.
  Reason (*should_not)(const Target&, const Job&) = nullptr;
  /// Its program and the schedules of that, if it has one.
  Work (*work)(const Target&, const Job&) = nullptr;
  /// Adds the launches. The program is that for `work`.
  void (*emit)(Lowering&, const Job&, const ScheduledProgram&);
  /// It has no schedule but its own, and gives way in a run that forces one.
  bool yields_to_schedules = false;
};

/// The first method that does not decline is taken.
template <class Job>
using MethodTable = std::vector<Method<Job>>;

}  // namespace clfilter::detail
