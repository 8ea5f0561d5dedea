#include "values/factors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "values/weights.hpp"

namespace clfilter::detail {
namespace {

/// The largest number of which all values are small whole multiples, or else their magnitude.
double common_unit(const std::vector<double>& values) {
  const double total = magnitude(values);
  double unit = 0;
  for (const double value : values) {
    for (double rest = std::abs(value); rest != 0;) {
      unit = std::fmod(unit, rest);
      std::swap(unit, rest);
    }
    if (unit != 0 && unit * 65536 < total) return total;
  }
  return unit;
}

int place_of_largest(const std::vector<double>& values) {
  return static_cast<int>(std::ranges::max_element(values, {}, [](double w) { return std::abs(w); }) -
                          values.begin());
}

void divide_by_common_unit(std::vector<double>& values) {
  const double unit = common_unit(values);
  for (double& value : values) value /= unit;
}

/// The lines through the largest weight.
Factors through_peak(const Weights& weights) {
  const std::optional<Factors>& given = weights.given_factors();
  const Window size = weights.size;
  const int place = given ? 0 : place_of_largest(weights.all());
  const int peak_x = given ? place_of_largest(given->row) : place % size.width;
  const int peak_y = given ? place_of_largest(given->column) : place / size.width % size.height;
  const int peak_z = given ? place_of_largest(given->along_z) : place / size.width / size.height;
  Factors factors;
  for (int x = 0; x < size.width; ++x) factors.row.push_back(weights.at(x, peak_y, peak_z));
  divide_by_common_unit(factors.row);
  for (int y = 0; y < size.height; ++y)
    factors.column.push_back(weights.at(peak_x, y, peak_z) / factors.row[peak_x]);
  if (size.depth == 1) return factors;
  divide_by_common_unit(factors.column);
  factors.along_z.resize(size.depth);
  for (int z = 0; z < size.depth; ++z)
    factors.along_z[z] = weights.at(peak_x, peak_y, z) / (factors.row[peak_x] * factors.column[peak_y]);
  return factors;
}

/// A step of least squares, which averages out the rounding of printed weights.
void refit_column(const Kernel& kernel, Factors& factors) {
  const std::vector<double>& row = factors.row;
  const double norm = std::inner_product(row.begin(), row.end(), row.begin(), 0.0);
  auto weights = kernel.weights().begin();
  for (double& factor : factors.column) {
    factor = std::inner_product(row.begin(), row.end(), weights, 0.0) / norm;
    weights += kernel.size().width;
  }
}

bool close_enough(const Kernel& kernel, const Factors& factors, Tolerance tolerance) {
  double error = 0;
  auto weight = kernel.weights().begin();
  const std::size_t height = factors.column.size();
  for (std::size_t row = 0; row < height * factors.along_z.size(); ++row) {
    const double down = factors.along_z[row / height] * factors.column[row % height];
    for (const double across : factors.row) {
      // A zero weight hides a NaN, so the zeros must stay where they are. No u8 is a NaN.
      if (tolerance != Tolerance::u8 && (*weight == 0) != (down * across == 0)) return false;
      error += std::abs(*weight++ - down * across);
    }
  }
  const double total = Weights::of(kernel).magnitude;
  if (tolerance == Tolerance::f64) return error <= 1e-14 * total;
  return error <= 5e-7 * total ||
         (tolerance == Tolerance::u8 && error * std::abs(kernel.scale()) * 255 <= 0.04);
}

}  // namespace

double magnitude(const std::vector<double>& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, double w) { return sum + std::abs(w); });
}

std::optional<Factors> factorize(const Kernel& kernel, Tolerance tolerance) {
  const Weights& weights = Weights::of(kernel);
  if (weights.magnitude == 0) return std::nullopt;
  Factors factors = through_peak(weights);
  if (weights.given_factors() || close_enough(kernel, factors, Tolerance::f64)) return factors;
  if (weights.size.depth == 1) refit_column(kernel, factors);
  if (close_enough(kernel, factors, tolerance)) return factors;
  return std::nullopt;
}

}  // namespace clfilter::detail
