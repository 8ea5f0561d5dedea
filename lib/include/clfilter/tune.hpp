#pragma once

#include <clfilter/context.hpp>

#include <functional>
#include <string>
#include <vector>

namespace clfilter {

struct TuneOptions {
  double seconds = 120;  ///< No new trial starts after this long.
  /// Is called with the fraction done, from 0 to 1. Returning false ends the tuning with Cancelled, and saves
  /// nothing.
  std::function<bool(double)> progress{};
  /// Only the class of work of this name, as in "separable-7-u8". Empty: all.
  std::string only{};
};

/// The outcome for one class of work.
struct Tuned {
  std::string task{};
  std::string built_in{};  ///< The schedule without tuning.
  std::string best{};      ///< A schedule, or another method.
  double built_in_seconds = 0;
  double best_seconds = 0;
};

/// Times the schedules and the methods that give the reference's bytes on the context's device, and saves the
/// winners in its cache folder. This context and later ones use them.
std::vector<Tuned> tune(const Context& context, const TuneOptions& options = {});

}  // namespace clfilter
