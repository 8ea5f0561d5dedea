#pragma once

#include <mutex>

#include "values/factors.hpp"

namespace clfilter::detail {

/// A kernel's weights, stored whole or as a product of lines. They never change, and threads may share
/// them. Equal weights behave alike, however they are stored.
class Weights {
 public:
  Weights(Window window, std::vector<double> all);
  explicit Weights(Factors factors);
  static const Weights& of(const Kernel& kernel) { return *kernel.weights_; }

  double at(int x, int y, int z) const;
  /// Row by row. For factors, the first call multiplies them out.
  const std::vector<double>& all() const;
  /// The factors that it was made of, if any.
  const std::optional<Factors>& given_factors() const { return factors_; }
  std::size_t stored_count() const {
    return factors_ ? factors_->row.size() + factors_->column.size() + factors_->along_z.size() : all_.size();
  }

  /// Turned by 180 degrees.
  std::shared_ptr<const Weights> flipped() const;
  bool operator==(const Weights& other) const;

  const Window size;
  double sum = 0;
  double magnitude = 0;  ///< The sum of the absolute values.
  std::size_t nonzero = 0;
  bool has_negative = false;
  bool has_positive = false;

 private:
  std::optional<Factors> factors_;
  mutable std::once_flag multiplied_;
  mutable std::vector<double> all_;
};

}  // namespace clfilter::detail
