// Finds the weights that are a product of lines: a row, a column and a line along Z.
#pragma once

#include <clfilter/kernel.hpp>

#include <optional>
#include <vector>

namespace clfilter::detail {

/// How far the product may be from the weights: a part of the accuracy that is promised for these types.
enum class Tolerance { u8, f32, f64 };

struct Factors {
  std::vector<double> row;
  std::vector<double> column;
  std::vector<double> along_z{1};
  bool operator==(const Factors&) const = default;
};

/// Whole-number weights get whole-number factors, so that exact sums stay exact.
std::optional<Factors> factorize(const Kernel& kernel, Tolerance tolerance);

/// The sum of the absolute values.
double magnitude(const std::vector<double>& weights);

}  // namespace clfilter::detail
