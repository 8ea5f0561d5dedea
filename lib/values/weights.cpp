#include "values/weights.hpp"

#include <clfilter/error.hpp>

#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

Weights::Weights(Window window, std::vector<double> all) : size(window), all_(std::move(all)) {
  require_dense(size);
  if (const std::size_t area = static_cast<std::size_t>(size.width) * size.height; all_.size() != area)
    throw InvalidArgument(
        cat("a ", size.width, "x", size.height, " kernel has ", area, " weights, not ", all_.size()));
  for (const double weight : all_) {
    sum += require_finite(weight, "a weight");
    magnitude += std::abs(weight);
    nonzero += weight != 0 ? 1 : 0;
    has_negative = has_negative || weight < 0;
    has_positive = has_positive || weight > 0;
  }
}

Weights::Weights(std::vector<double> column, std::vector<double> row)
    : size(static_cast<int>(row.size()), static_cast<int>(column.size())) {
  require_valid(size);
  const Weights across(Window(size.width, 1), row);
  const Weights down(Window(size.height, 1), column);
  sum = across.sum * down.sum;
  magnitude = require_finite(across.magnitude * down.magnitude, "the sum of the weights");
  nonzero = across.nonzero * down.nonzero;
  has_negative = (across.has_negative && down.has_positive) || (across.has_positive && down.has_negative);
  has_positive = (across.has_positive && down.has_positive) || (across.has_negative && down.has_negative);
  factors_ = {std::move(row), std::move(column)};
}

double Weights::at(int x, int y) const {
  return factors_ ? factors_->column[y] * factors_->row[x]
                  : all_[static_cast<std::size_t>(y) * size.width + x];
}

const std::vector<double>& Weights::all() const {
  if (!factors_) return all_;
  require_dense(size);
  std::call_once(multiplied_, [&] {
    all_.reserve(static_cast<std::size_t>(size.width) * size.height);
    for (const double down : factors_->column) {
      for (const double across : factors_->row) all_.push_back(down * across);
    }
  });
  return all_;
}

std::shared_ptr<const Weights> Weights::flipped() const {
  const auto reversed = [](const std::vector<double>& values) {
    return std::vector(values.rbegin(), values.rend());
  };
  if (factors_) return std::make_shared<Weights>(reversed(factors_->column), reversed(factors_->row));
  return std::make_shared<Weights>(size, reversed(all_));
}

bool Weights::operator==(const Weights& other) const {
  if (size != other.size) return false;
  if (this == &other || (factors_ && other.factors_ && *factors_ == *other.factors_)) return true;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      if (at(x, y) != other.at(x, y)) return false;
    }
  }
  return true;
}

}  // namespace clfilter::detail
