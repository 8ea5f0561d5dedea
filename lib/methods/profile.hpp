// All that the choice of a method and of a schedule depends on, beside the job and the device's limits.
// profiles.cpp has the values.
#pragma once

#include <climits>

#include "lowering/target.hpp"

namespace clfilter::detail {

enum class WindowForm { row, column, separable, dense };

/// What a rule may ask about a job. A method fills in what its rules need.
struct JobFacts {
  WindowForm form{};
  SampleType type{};
  int channels = 0;
  bool is_plain = false;  ///< The window is flat, and the arithmetic is in f32.
  int side = 0;
  std::int64_t taps = 0, area = 0;
  std::size_t samples = 0, rows = 0;
};

/// The schedules for the jobs that meet all of its conditions.
struct ScheduleRule {
  /// The numbers from `side` on are upper limits.
  struct Conditions {
    std::optional<WindowForm> form{};
    std::optional<SampleType> type{};
    bool floats = false;
    std::optional<int> channels{};
    bool plain = false;
    int side = INT_MAX;
    std::int64_t taps = INT64_MAX, area = INT64_MAX;
    std::size_t samples = SIZE_MAX, rows = SIZE_MAX;
  };

  Conditions when;
  Schedules schedules;
};
/// The first that fits counts.
using ScheduleRules = std::vector<ScheduleRule>;

struct Profile {
  const char* name = "";
  /// The profile whose schedules come after this one's, in case none of those fits.
  const Profile* fallback = nullptr;

  struct Boxes {
    int fewest_running_taps;  ///< Across and down together.
    /// A taller window takes both axes in one trip only if a strip is eight times as tall.
    int tallest_in_one_trip;
  } boxes{};
  int most_side_through_slices = 0;
  struct Spans {
    /// Beyond so many taps, growing all parts of a tile together is faster.
    int most_extreme, most_sum, most_sum_of_doubles;
  } spans{};
  struct Extremes {
    int split_from, split_doubles_from;  ///< The shorter side from which a pass along each axis is faster.
    int most_network_pixels;
    bool networks_take_rectangles;
  } extremes{};
  struct Networks {
    /// A longer one takes seconds to build, or no longer fits the registers.
    std::size_t most_steps, most_steps_for_doubles;
  } networks{};
  struct Histograms {
    int fewest_rows;             ///< Of the window.
    std::size_t fewest_columns;  ///< Of the image.
  } histograms{};
  /// How far a pixel looks for its nearest site, before its whole line is searched. With 0, all lines are.
  int steps_of_near_search = 0;
  /// Of the spectra that go through an FFT's phases together.
  std::size_t fft_batch_bytes = 0;

  // The default schedules of the methods.
  ScheduleRules compiled{}, skipping{}, through_slices{}, fused_steps{}, fused_volume_steps{}, long_sum{},
      spans_groups{}, rank_networks{}, extreme_networks{}, sliding{};
  /// For programs whose group takes a tile of a size that the host gives it.
  ScheduleRules tiles{};
  // Those of the primitives that have a single method.
  ScheduleRules our_functions{}, users_functions{}, matmul{}, srad{}, resampling_across{},
      resampling_in_vectors{}, enlarging{}, warps{}, gradients{}, patches{}, counting{}, objects{}, tallies{},
      floods{}, searches{};
  // Those of chores.
  ScheduleRules pointwise{}, unaligned{}, aprons{}, channel_moves{}, spectra_along_z{}, srad_totals{},
      srad_histograms{}, lists{};
};

const Profile& profile_of(const Target& target);

/// Best first.
Schedules default_schedules(const Target& target, ScheduleRules Profile::*rules, const JobFacts& job = {});

/// Those that a run may force and `clfilter tune` tries. Only a CPU has those with vectors.
std::span<const Schedule> tunable_schedules(const Traits& traits);

}  // namespace clfilter::detail
