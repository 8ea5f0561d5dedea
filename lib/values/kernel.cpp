#include <clfilter/error.hpp>
#include <clfilter/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "values/samples.hpp"
#include "values/text.hpp"
#include "values/weights.hpp"

namespace clfilter {
namespace detail {

double require_finite(double value, std::string_view what, SampleType real) {
  if (!std::isfinite(value)) throw InvalidArgument(cat(what, " must be finite, not ", value));
  if (real == SampleType::f32 && std::abs(value) > std::numeric_limits<float>::max()) {
    throw InvalidArgument(Message(cat(what, " is too large for f32 arithmetic (", value, "); use "))
                          << Mention{"type", "f64"});
  }
  return value;
}

void require_valid(Window window) {
  if (std::min(window.width, window.height) < 1 || std::max(window.width, window.height) > most_side)
    throw InvalidArgument(
        cat("a window of ", window.width, "x", window.height, " is not allowed; a side is 1 to ", most_side));
}

void require_dense(Window window) {
  require_valid(window);
  if (std::min(window.width, window.height) > 1 && std::max(window.width, window.height) > most_dense_side) {
    throw InvalidArgument(
        cat("a window of ", window.width, "x", window.height, " is not allowed here; a side is 1 to ",
            most_dense_side,
            ", and more only for a single row or column, a box, a Gaussian or an erosion's rectangle"));
  }
}

void require_inside(Anchor anchor, Window window) {
  if (anchor.x < 0 || anchor.y < 0 || anchor.x >= window.width || anchor.y >= window.height) {
    throw InvalidArgument(cat("the anchor ", anchor.x, ",", anchor.y, " lies outside the ", window.width, "x",
                              window.height, " window; X is 0 to ", window.width - 1, " and Y is 0 to ",
                              window.height - 1));
  }
}

namespace {

Kernel from_rows(std::initializer_list<std::initializer_list<double>> rows) {
  const std::size_t width = rows.size() == 0 ? 0 : rows.begin()->size();
  std::vector<double> weights;
  for (const auto& row : rows) {
    if (row.size() != width) throw InvalidArgument("the rows of a kernel must have one length");
    weights.insert(weights.end(), row);
  }
  return {Window(static_cast<int>(width), static_cast<int>(rows.size())), std::move(weights)};
}

/// Measured from the taps nearest the centre, so that a tiny sigma cannot make every tap 0.
std::vector<double> bell(double sigma, int size) {
  std::vector<double> taps(size);
  const double nearest = size % 2 == 0 ? 0.25 : 0;
  for (int i = 0; i < size; ++i) {
    const double distance = i - (size - 1) / 2.0;
    taps[i] = std::exp(-((distance * distance - nearest) / sigma) / (2 * sigma));
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= total;
  return taps;
}

}  // namespace
}  // namespace detail

Kernel::Kernel(std::shared_ptr<const detail::Weights> weights)
    : weights_(std::move(weights)), size_(weights_->size), anchor_{size_.width / 2, size_.height / 2} {}

Kernel::Kernel(Window size, std::vector<double> weights)
    : Kernel(std::make_shared<detail::Weights>(size, std::move(weights))) {}

Kernel Kernel::outer_product(std::vector<double> column, std::vector<double> row) {
  return Kernel(std::make_shared<detail::Weights>(std::move(column), std::move(row)));
}

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows) : Kernel(detail::from_rows(rows)) {}

Kernel Kernel::gaussian(double sigma) {
  if (sigma > 10922) {
    throw InvalidArgument(
        detail::cat("a Gaussian of sigma ", sigma,
                    " needs more than 65535 taps a side; use at most 10922, or give a size"));
  }
  return gaussian(sigma, sigma > 0 ? 2 * static_cast<int>(std::ceil(3 * sigma)) + 1 : 1);
}

Kernel Kernel::gaussian(double sigma, Window size) {
  if (!(sigma > 0) || !std::isfinite(sigma)) {
    throw InvalidArgument(detail::cat("a Gaussian's sigma must be above 0 and finite, not ", sigma));
  }
  detail::require_valid(size);
  return outer_product(detail::bell(sigma, size.height), detail::bell(sigma, size.width));
}

Kernel Kernel::box(Window size) { return ones(size).normalized(); }

Kernel Kernel::ones(Window size) {
  detail::require_valid(size);
  return outer_product(std::vector<double>(size.height, 1), std::vector<double>(size.width, 1));
}

Kernel Kernel::sobel_x() { return {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}; }
Kernel Kernel::sobel_y() { return {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}; }
Kernel Kernel::laplacian() { return {{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}; }
Kernel Kernel::sharpen() { return {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}; }
Kernel Kernel::emboss() { return {{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}}; }

double Kernel::at(int x, int y) const {
  detail::require_inside(Anchor{x, y}, size_);
  return weights_->at(x, y);
}

const std::vector<double>& Kernel::weights() const { return weights_->all(); }

std::optional<std::pair<std::vector<double>, std::vector<double>>> Kernel::factors() const {
  const std::optional<detail::Factors>& given = weights_->given_factors();
  return given ? std::optional(std::pair(given->column, given->row)) : std::nullopt;
}

double Kernel::sum() const { return scale_ * weights_->sum; }

bool Kernel::operator==(const Kernel& other) const {
  return anchor_ == other.anchor_ && scale_ == other.scale_ && offset_ == other.offset_ &&
         *weights_ == *other.weights_;
}

bool Kernel::separable() const { return detail::factorize(*this, detail::Tolerance::u8).has_value(); }

Kernel Kernel::with_anchor(Anchor anchor) const {
  detail::require_inside(anchor, size_);
  Kernel changed = *this;
  changed.anchor_ = anchor;
  return changed;
}

Kernel Kernel::with_scale(double scale) const {
  Kernel changed = *this;
  changed.scale_ = detail::require_finite(scale, "the scale");
  return changed;
}

Kernel Kernel::with_offset(double offset) const {
  Kernel changed = *this;
  changed.offset_ = detail::require_finite(offset, "the offset");
  return changed;
}

Kernel Kernel::flipped() const {
  Kernel turned = with_anchor({size_.width - 1 - anchor_.x, size_.height - 1 - anchor_.y});
  turned.weights_ = weights_->flipped();
  return turned;
}

Kernel Kernel::normalized() const {
  detail::require_finite(weights_->magnitude, "the sum of the weights");
  // Weights that were meant to cancel rarely do so exactly once they have been printed to six decimals.
  if (std::abs(weights_->sum) <= 1e-5 * weights_->magnitude) return *this;
  return with_scale(1 / weights_->sum);
}

}  // namespace clfilter
