#include <clfilter/seeded.hpp>

#include "values/samples.hpp"

namespace clfilter::seeded {
namespace {

/// Knuth's linear congruential generator. The standard's distributions differ between libraries.
std::uint32_t next_random(std::uint64_t& state) {
  state = state * 6364136223846793005U + 1442695040888963407U;
  return state >> 32;
}

}  // namespace

Image random_image(const Shape& shape, unsigned seed) {
  Image image(shape);
  const bool is_integer = detail::is_integer(shape.type);
  const double lowest = is_integer ? detail::lowest_of(shape.type) : 0;
  const double unit = (is_integer ? detail::full_scale(shape.type) + 1 - lowest : 256) * 0x1p-32;
  std::uint64_t state = seed;
  detail::visit_type(shape.type, [&]<class Sample>(Sample) {
    std::generate_n(image.row<Sample>(0), shape.bytes() / sizeof(Sample), [&] {
      const double value = next_random(state) * unit;
      return detail::to_sample<Sample>(is_integer ? std::floor(value) + lowest : value);
    });
  });
  return image;
}

Kernel random_kernel(Window size) {
  std::vector<double> weights(detail::area_of(size));
  std::uint64_t state = weights.size();
  double sum = 0;
  for (double& weight : weights) sum += weight = 0.1 + next_random(state) * 0x1p-32;
  for (double& weight : weights) weight /= sum;
  return {size, std::move(weights)};
}

}  // namespace clfilter::seeded
