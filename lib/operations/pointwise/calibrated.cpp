#include "operations/pointwise/calibrated.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_channels(const char* step, const char* what) {
  throw InvalidArgument(cat(step, " cannot give the right physical values, because the channels differ in ",
                            what,
                            "; convert the file to physical values first, as gdal_translate -unscale does"));
}

bool are_near(double a, double b) { return std::abs(a - b) <= 1e-12 * std::abs(a); }

}  // namespace

double zero_level(const Meaning& meaning, const char* step) {
  const auto level_of = [](const Calibration& channel) {
    return channel.offset == 0 ? 0 : -channel.offset / channel.scale;
  };
  const double level = level_of(meaning.calibration_of(0));
  for (const Calibration& channel : meaning.calibration) {
    if (!are_near(level, level_of(channel))) refuse_channels(step, "the sample that means 0");
  }
  return level;
}

CalibratedSum::CalibratedSum(const GraphBuilder& builder, const Meaning& second, double first_weight,
                             double second_weight)
    : weight(second_weight) {
  const Meaning& first = builder.meaning;
  const Shape shape = builder.shape();
  const bool has_calibration = !first.calibration.empty() || !second.calibration.empty();
  std::vector<Calibration> channels(has_calibration ? colours_of(shape) : 0);
  for (std::size_t c = 0; c < channels.size(); ++c) {
    // A mask measures nothing, and is added as it stands.
    Calibration own = first.calibration_of(c);
    Calibration other = second.is_stated ? second.calibration_of(c) : own;
    if (second.is_mask) other = {own.scale};
    if (first.is_mask) own = {other.scale, 0, other.unit};
    const double converted = second_weight * (other.scale / own.scale);
    if (c > 0 && !are_near(weight, converted)) refuse_channels("add", "the ratio of their scales");
    weight = converted;
    channels[c] = {own.scale, first_weight * own.offset + second_weight * other.offset + 0.0, own.unit};
  }
  meaning = first.weighted(first_weight + second_weight, 0, 0).calibrated(channels);
  meaning.is_mask = first.is_mask && second.is_mask;
  meaning.comes_from_integers = first.comes_from_integers && second.comes_from_integers;
  meaning.is_ratio = meaning.is_ratio && second.is_ratio;
  meaning.has_many_zeros =
      first_weight + second_weight == 0 || (first.has_many_zeros && second.has_many_zeros);
}

std::vector<Calibration> calibration_of_product(const Meaning& first, const Meaning& second, bool divides) {
  std::vector<Calibration> channels(std::max(first.calibration.size(), second.calibration.size()));
  for (std::size_t c = 0; c < channels.size(); ++c) {
    const double a = first.calibration_of(c).scale;
    const double b = second.calibration_of(c).scale;
    channels[c].scale = divides ? a / b : a * b;
  }
  return channels;
}

}  // namespace clfilter::detail
