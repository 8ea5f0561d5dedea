#include "graph/meaning.hpp"

#include "files/gdal.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

Meaning Meaning::of(SampleType type, const Metadata* metadata) {
  Meaning meaning;
  meaning.comes_from_integers = is_integer(type);
  if (is_integer(type)) meaning.own_integers = type;
  if (metadata == nullptr) return meaning;
  meaning.spacing = Spacing::of(*metadata);
  meaning.channel_names =
      metadata->hyperstack ? metadata->hyperstack->channel_names : gdal_band_names(*metadata);
  // ImageJ has no names for channels. A single one is named by the label that all its pages share.
  if (const auto& stack = metadata->hyperstack;
      stack && stack->channel_names.empty() && !stack->page_labels.empty() &&
      std::ranges::count(stack->page_labels, stack->page_labels[0]) == std::ssize(stack->page_labels))
    meaning.channel_names = {stack->page_labels[0]};
  meaning.is_stated = true;
  meaning.is_map = metadata->georeference.has_value();
  meaning.floats_are_physical =
      metadata->hyperstack && metadata->hyperstack->kind == Hyperstack::Kind::imagej;
  meaning.are_classes = metadata->palette && metadata->palette->holds_classes;
  meaning.are_labels = metadata->holds_labels;
  return meaning.calibrated(metadata->calibration);
}

Meaning Meaning::after(Effect effect) const {
  using enum Effect::Levels;
  Meaning result = *this;
  result.is_on_input_grid = is_on_input_grid && effect.grid != Effect::Grid::replaces;
  if (effect.levels != picks) {
    result.own_integers.reset();
    result.are_labels = effect.levels == labels;
    result.may_be_labels = false;
  }
  if (effect.levels == picks || effect.levels == keeps || effect.levels == computes ||
      effect.levels == states)
    return result;

  const bool is_difference = effect.levels == differences || effect.levels == slopes;
  result.has_input_levels = false;
  result.are_classes = false;
  result.is_distance = effect.type ? effect.levels != labels : is_distance && is_difference;
  result.is_picture = is_picture && (effect.levels == stretches || effect.levels == unknown);
  result.is_unknown = effect.levels == unknown || (is_unknown && is_difference);
  result.is_mask = effect.levels == masks || (is_mask && effect.levels == differences);
  result.is_ratio = is_ratio && is_difference;
  result.is_physical = is_physical && is_difference;
  result.is_any_number = false;
  result.has_many_zeros = is_difference || effect.levels == masks || effect.type;
  for (Calibration& channel : result.calibration) {
    channel.offset = 0;
    if (effect.levels == slopes) channel.scale = std::abs(channel.scale);
  }
  return result.calibrated(is_difference ? result.calibration : std::vector<Calibration>{});
}

Meaning Meaning::weighted(double sum, double offset, double full_scale) const {
  // Weights in floats sum to 1 or to 0 only within their rounding.
  if (std::abs(sum - std::round(sum)) < 1e-6 && std::abs(sum) < 2) sum = std::round(sum);
  const bool is_mean = sums_to_one(sum) && offset == 0;
  Meaning result = *this;
  result.has_input_levels = has_input_levels && is_mean;
  result.is_picture = is_picture && sum != 0;
  result.is_mask = is_mask && (is_mean || (sum == -1 && offset == full_scale));
  result.is_ratio = is_ratio && std::abs(sum) < 2;
  result.has_many_zeros = offset == 0 ? has_many_zeros || sum == 0 : result.is_mask;
  for (Calibration& channel : result.calibration) channel.offset = channel.offset * sum + 0.0;
  return result.calibrated(result.calibration);
}

Meaning Meaning::calibrated(std::vector<Calibration> channels) const {
  Meaning result = *this;
  const bool says_nothing = std::ranges::count(channels, Calibration{}) == std::ssize(channels);
  result.calibration = says_nothing ? std::vector<Calibration>{} : std::move(channels);
  return result;
}

}  // namespace clfilter::detail
