// What the samples of an image in a plan stand for. It follows from the input's metadata and from each step's
// Effect, and the result's metadata follows from it (execute/result_metadata.hpp).
#pragma once

#include <clfilter/descriptors.hpp>

#include "values/spacing.hpp"

namespace clfilter::detail {

/// Weights that were printed to a few decimals sum to 1, or to 0, only within this.
constexpr double weight_sum_slack = 0.01;
inline bool sums_to_one(double sum) { return sum - 1 <= weight_sum_slack && 1 - sum <= weight_sum_slack; }

struct Meaning {
  /// Of an image that the caller gives. `metadata` is null for a bare array.
  static Meaning of(SampleType type, const Metadata* metadata);

  /// After a step with this effect. Under `keeps`, `computes` or `states` it only notes the grid, and that
  /// the samples are no longer labels or the input's integers.
  Meaning after(Effect effect) const;
  /// After samples were summed under weights of this sum, and `offset` was added. `full_scale` is a mask's
  /// yes.
  Meaning weighted(double sum, double offset, double full_scale) const;
  /// With another calibration, or without one if that says nothing.
  Meaning calibrated(std::vector<Calibration> channels) const;
  Calibration calibration_of(std::size_t channel) const {
    return channel < calibration.size() ? calibration[channel] : Calibration{};
  }

  bool operator==(const Meaning&) const = default;

  std::vector<Calibration> calibration{};
  Spacing spacing{};                         ///< Of the given image that it comes from.
  std::vector<std::string> channel_names{};  ///< It may have fewer than there are channels, and empty ones.
  /// Where channels have been picked: the given image's number for each. Otherwise it is empty.
  std::vector<int> picked_channels{};
  /// False for a bare array, whose samples are taken to be on the scale of the image that it is added to.
  bool is_stated = false;
  /// A result of floats holds physical values, because its format has no calibration for floats.
  bool floats_are_physical = false;
  bool is_map = false;
  bool are_classes = false;
  bool are_labels = false;
  bool may_be_labels =
      false;  ///< A step on objects has taken the given samples, and so their numbers must stay.
  bool is_distance = false;
  bool is_mask = false;
  bool comes_from_integers = false;
  /// The type of integers whose values the samples still are, even if they are held as floats.
  std::optional<SampleType> own_integers{};
  bool is_on_output_scale = false;  ///< White is the output's full scale, and no longer the input's.
  bool is_ratio = false;            ///< Of two images of integers, and so probably near 1.
  bool is_physical = false;         ///< Worked out from physical values, which integers would round or clip.
  bool has_input_channels = true;   ///< Each channel is one of the input's, and has its name.
  bool has_input_levels = true;     ///< The input's palette, display range and calibration curve still hold.
  bool is_picture = true;           ///< Its bright and dark are those of the input.
  bool has_many_zeros = false;      ///< 0 is a usual result, and so a bad no-data value.
  bool is_any_number = false;       ///< A user's formula has made them, and may use every level.
  bool is_unknown = false;          ///< A user's program has made them, and nobody can say what they measure.
  bool has_new_alpha = false;       ///< A step has brought alpha to the output's scale.
  bool is_on_input_grid = true;
};

}  // namespace clfilter::detail
