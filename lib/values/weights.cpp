#include "values/weights.hpp"

#include <clfilter/error.hpp>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

Weights::Weights(Window window, std::vector<double> all) : size(window), all_(std::move(all)) {
  require_dense(size);
  if (std::ssize(all_) != area_of(size))
    throw InvalidArgument(
        cat("a ", size_as_text(size), " kernel has ", area_of(size), " weights, not ", all_.size()));
  for (const double weight : all_) {
    sum += require_finite(weight, "a weight");
    magnitude += std::abs(weight);
    nonzero += weight != 0 ? 1 : 0;
    has_negative = has_negative || weight < 0;
    has_positive = has_positive || weight > 0;
  }
}

Weights::Weights(Factors factors)
    : size(static_cast<int>(factors.row.size()), static_cast<int>(factors.column.size()),
           static_cast<int>(factors.along_z.size())),
      sum(1),
      magnitude(1),
      nonzero(1),
      has_positive(true) {
  require_valid(size);
  for (const std::vector<double>* line : {&factors.row, &factors.column, &factors.along_z}) {
    const Weights factor(Window(static_cast<int>(line->size()), 1), *line);
    sum *= factor.sum;
    magnitude = require_finite(magnitude * factor.magnitude, "the sum of the weights");
    nonzero *= factor.nonzero;
    std::tie(has_negative, has_positive) =
        std::pair((has_negative && factor.has_positive) || (has_positive && factor.has_negative),
                  (has_positive && factor.has_positive) || (has_negative && factor.has_negative));
  }
  if (size.depth == 1) {
    for (double& weight : factors.column) weight *= factors.along_z[0];
    factors.along_z[0] = 1;
  }
  factors_ = std::move(factors);
}

double Weights::at(int x, int y, int z) const {
  return factors_ ? factors_->along_z[z] * factors_->column[y] * factors_->row[x]
                  : all_[(static_cast<std::size_t>(z) * size.height + y) * size.width + x];
}

const std::vector<double>& Weights::all() const {
  if (!factors_) return all_;
  require_dense(size);
  std::call_once(multiplied_, [&] {
    all_.reserve(area_of(size));
    for (int row = 0; row < size.height * size.depth; ++row) {
      for (int x = 0; x < size.width; ++x) all_.push_back(at(x, row % size.height, row / size.height));
    }
  });
  return all_;
}

std::shared_ptr<const Weights> Weights::flipped() const {
  const auto reversed = [](const std::vector<double>& values) {
    return std::vector(values.rbegin(), values.rend());
  };
  if (factors_)
    return std::make_shared<Weights>(
        Factors{reversed(factors_->row), reversed(factors_->column), reversed(factors_->along_z)});
  return std::make_shared<Weights>(size, reversed(all_));
}

bool Weights::operator==(const Weights& other) const {
  if (size != other.size) return false;
  if (this == &other || (factors_ && other.factors_ && *factors_ == *other.factors_)) return true;
  for (Index row = 0; row < Index{size.height} * size.depth; ++row) {
    const auto y = static_cast<int>(row % size.height);
    const auto z = static_cast<int>(row / size.height);
    for (int x = 0; x < size.width; ++x) {
      if (at(x, y, z) != other.at(x, y, z)) return false;
    }
  }
  return true;
}

}  // namespace clfilter::detail
