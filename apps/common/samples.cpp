#include "common/samples.hpp"

#include <bit>
#include <cmath>
#include <cstring>
#include <iomanip>
#include <sstream>

namespace clfilter::apps {
namespace {

double value_of_half(std::uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double size = exponent == 31
                          ? (fraction == 0 ? INFINITY : NAN)
                          : std::ldexp(fraction + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

template <class Sample>
Sample stored_at(const std::byte* row, std::size_t k) {
  return reinterpret_cast<const Sample*>(row)[k];
}

double sample_at(const Image& image, std::size_t k) {
  return apps::sample_at(image.row(0), image.shape().type, k);
}

/// How many values of its type lie between sample k and 0, with its sign.
long double steps_from_zero(const Image& image, std::size_t k) {
  const SampleTraits& type = sample_traits(image.shape().type);
  if (type.is_integer) return sample_at(image, k);
  const std::uint64_t bits = type.size == 2   ? image.row<std::uint16_t>(0)[k]
                             : type.size == 4 ? stored_at<std::uint32_t>(image.row(0), k)
                                              : stored_at<std::uint64_t>(image.row(0), k);
  const std::uint64_t sign = std::uint64_t{1} << (8 * type.size - 1);
  return static_cast<long double>(bits & (sign - 1)) * (bits >= sign ? -1 : 1);
}

std::size_t count_samples(const Shape& shape) { return shape.bytes() / size_of(shape.type); }

}  // namespace

double sample_at(const std::byte* row, SampleType type, std::size_t k) {
  switch (type) {
    case SampleType::u8:
    case SampleType::boolean:
      return stored_at<std::uint8_t>(row, k);
    case SampleType::i8:
      return stored_at<std::int8_t>(row, k);
    case SampleType::u16:
      return stored_at<std::uint16_t>(row, k);
    case SampleType::i16:
      return stored_at<std::int16_t>(row, k);
    case SampleType::u32:
      return stored_at<std::uint32_t>(row, k);
    case SampleType::i32:
      return stored_at<std::int32_t>(row, k);
    case SampleType::f16:
      return value_of_half(stored_at<std::uint16_t>(row, k));
    case SampleType::bf16:
      return std::bit_cast<float>(std::uint32_t{stored_at<std::uint16_t>(row, k)} << 16);
    case SampleType::f32:
      return stored_at<float>(row, k);
    case SampleType::f64:
      break;
  }
  return stored_at<double>(row, k);
}

bool is_all_nan(const Image& image) {
  const Shape& shape = image.shape();
  std::size_t k = 0;
  while (k < shape.bytes() / size_of(shape.type) && std::isnan(sample_at(image.row(0), shape.type, k))) ++k;
  return k == shape.bytes() / size_of(shape.type);
}

Difference compare(const Image& a, const Image& b, const Tolerance& tolerance,
                   const std::function<void(std::size_t)>& on_each) {
  Difference difference;
  const Shape& shape = a.shape();
  if (std::memcmp(a.row(0), b.row(0), shape.bytes()) == 0) return difference;
  for (std::size_t k = 0; k < count_samples(shape); ++k) {
    const double first = sample_at(a, k);
    const double second = sample_at(b, k);
    if (first == second || (std::isnan(first) && std::isnan(second))) continue;
    const double ulps = std::isnan(first) || std::isnan(second)
                            ? INFINITY
                            : static_cast<double>(std::abs(steps_from_zero(a, k) - steps_from_zero(b, k)));
    const bool are_finite = std::isfinite(first) && std::isfinite(second);
    if (are_finite && (ulps <= tolerance.ulps || std::abs(first - second) <= tolerance.distance)) continue;
    if (on_each) on_each(k);
    difference.most_ulps = std::max(difference.most_ulps, ulps);
    if (difference.samples++ == 0) {
      difference.values = {first, second};
      difference.ulps = ulps;
      difference.x = k / shape.channels % shape.width;
      difference.y = k / shape.row_samples();
      difference.channel = static_cast<int>(k % shape.channels);
    }
    difference.largest = std::fmax(difference.largest, std::abs(first - second));
  }
  return difference;
}

std::string hash_of(const Image& image) {
  std::uint64_t hash = 0xcbf29ce484222325;  // FNV-1a
  for (std::size_t k = 0; k < count_samples(image.shape()); ++k) {
    const double value = sample_at(image, k) + 0.0;
    const std::uint64_t bits = std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value);
    for (int shift = 0; shift < 64; shift += 8) hash = (hash ^ (bits >> shift & 0xff)) * 0x100000001b3;
  }
  std::ostringstream text;
  text << std::hex << std::setw(16) << std::setfill('0') << hash;
  return text.str();
}

std::string fingerprint_of(std::string_view bytes) {
  return hash_of(Image(ConstView(reinterpret_cast<const std::byte*>(bytes.data()), Shape{bytes.size(), 1})))
      .substr(0, 8);
}

}  // namespace clfilter::apps
