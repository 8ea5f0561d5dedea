// The jobs by which devices are compared. A case's name stands for its input and options in every release.
#pragma once

#include <clfilter/clfilter.hpp>

namespace clfilter::apps {

struct CheckCase {
  std::string name;  ///< OPERATION/VARIANT/TYPE/SIZE/BORDER
  Image input;
  Pipeline pipeline;
  SampleType out;
  /// It also runs under each of the device's schedules that can do it.
  bool every_schedule;
};

inline constexpr std::array case_borders{"clamp",      "symmetric", "reflect101", "wrap",
                                         "constant:7", "keep",      "valid"};

/// It may leave out those whose names do not start with `only`.
std::vector<CheckCase> check_cases(std::string_view only = "");
/// Some of those, which take each primitive once, with few programs to build.
std::vector<CheckCase> quick_cases();

}  // namespace clfilter::apps
