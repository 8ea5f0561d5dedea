// How a job would run on a device. Pipeline::explain() gives it, and docs/tuning.md describes it.
#pragma once

#include <clfilter/image.hpp>

#include <string>
#include <vector>

namespace clfilter {

/// Where the input and the output of a run are.
enum class Route {
  memory,  ///< In the host's memory, as in Pipeline::run().
  rows,    ///< They pass by, as in Pipeline::run_rows().
  device,  ///< They are DeviceImages.
};

/// The names of methods, programs and schedules may change between releases.
struct Explanation {
  struct Declined {
    std::string method{}, reason{};
    bool operator==(const Declined&) const = default;
  };
  /// The method that was taken for a job, and why those before it in the table were not.
  struct Choice {
    std::string job{}, method{};
    std::vector<Declined> declined{};
    bool operator==(const Choice&) const = default;
  };
  struct Launch {
    std::string program{};   ///< The .cl file with its entry point. On the reference: what the host does.
    std::string schedule{};  ///< Empty for the host.
    std::size_t groups = 0, group_size = 0;
    std::size_t times = 1;
  };
  /// A node of the plan. Equal launches are listed once, where the first of them stands.
  struct Stage {
    std::string name{};
    std::vector<Choice> choices{};
    std::vector<Launch> launches{};
    bool reads_back = false;  ///< The host waits for a result, on which later launches may depend.
    std::int64_t iterations_left_out = 0;  ///< Of very many, only the first are listed.
  };
  /// One trip over the image. Its stages are those of its first band.
  struct Pass {
    Shape band{};
    std::size_t bands = 1;
    std::size_t device_bytes = 0;  ///< The most that this band takes at a time, with its input and output.
    std::vector<Stage> stages{};
  };

  std::string device{};
  std::string profile{};  ///< The set of thresholds and default schedules that the device has.
  /// As things stand, the host would run the job in its place, because the programs are not ready.
  bool host_stands_in = false;
  std::vector<Pass> passes{};
  bool has_more_passes = false;  ///< Of very many, only the first are listed.
  std::size_t programs = 0;      ///< How many different ones are launched.
};

/// As `--explain` prints it.
std::string to_string(const Explanation& explanation);

}  // namespace clfilter
