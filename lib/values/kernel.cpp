#include <clfilter/error.hpp>
#include <clfilter/kernel.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "platform/text.hpp"
#include "values/device_code.hpp"
#include "values/samples.hpp"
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

namespace {

constexpr int most_sigma = 10922;  // With 3 sigma to each side, it fills the widest kernel.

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
  if (sigma == 0) return taps[size / 2] = 1, taps;
  const double nearest = size % 2 == 0 ? 0.25 : 0;
  for (int i = 0; i < size; ++i) {
    const double distance = i - (size - 1) / 2.0;
    taps[i] = device_code::exponential(-((distance * distance - nearest) / sigma) / (2 * sigma));
  }
  const double total = std::accumulate(taps.begin(), taps.end(), 0.0);
  for (double& tap : taps) tap /= total;
  return taps;
}

int side_for(double sigma) {
  if (sigma > most_sigma)
    throw InvalidArgument(cat("a Gaussian of sigma ", sigma,
                              " needs more than 65535 taps a side; use at most ", most_sigma,
                              ", or give a size"));
  return sigma > 0 ? 2 * static_cast<int>(std::ceil(3 * sigma)) + 1 : 1;
}

/// The kernel with its rows added up, and divided by `gain`.
Kernel summed_along_y(const Kernel& kernel, double gain) {
  const Window size = kernel.size();
  const auto like_the_kernel = [&](const Kernel& summed, double factor) {
    return summed.with_anchor({kernel.anchor().x, 0, kernel.anchor().z})
        .with_scale(kernel.scale() * (factor / gain))
        .with_offset(kernel.offset());
  };
  if (const auto factors = kernel.factors())
    return like_the_kernel(Kernel::outer_product({1}, factors->second, kernel.factor_along_z()),
                           std::accumulate(factors->first.begin(), factors->first.end(), 0.0));
  std::vector<double> sums(area_of(size) / size.height);
  for (int k = 0; k < area_of(size); ++k)
    sums[k / size.width / size.height * size.width + k % size.width] += kernel.weights()[k];
  return like_the_kernel(Kernel({size.width, 1, size.depth}, std::move(sums)), 1);
}

std::string as_typed(Window size) { return size.follows_axes ? cat(size.width) : size_as_text(size); }

/// `make(size)`, with its form for volumes if the size follows the image's axes.
template <class Make>
Kernel following_axes(Window size, Make&& make) {
  require_valid(size);
  return size.follows_axes ? make(size).with_form_for_volumes(make(size.for_volumes())) : make(size);
}

}  // namespace
}  // namespace detail

Kernel::Kernel(std::shared_ptr<const detail::Weights> weights)
    : weights_(std::move(weights)), size_(weights_->size), anchor_(detail::middle_of(size_)) {}

Kernel::Kernel(Window size, std::vector<double> weights)
    : Kernel(std::make_shared<detail::Weights>(size, std::move(weights))) {}

Kernel Kernel::outer_product(std::vector<double> column, std::vector<double> row,
                             std::vector<double> along_z) {
  return Kernel(std::make_shared<detail::Weights>(
      detail::Factors{std::move(row), std::move(column), std::move(along_z)}));
}

Kernel::Kernel(std::initializer_list<std::initializer_list<double>> rows) : Kernel(detail::from_rows(rows)) {}

Kernel Kernel::gaussian(double sigma) { return gaussian(sigma, detail::side_for(sigma)); }

Kernel Kernel::gaussian(double sigma, Window size) {
  if (!(sigma > 0) || !std::isfinite(sigma)) {
    throw InvalidArgument(detail::cat("a Gaussian's sigma must be above 0 and finite, not ", sigma));
  }
  return detail::following_axes(
             size,
             [&](Window sides) {
               return gaussian_by_axis({sigma, sigma, sigma}, Window(sides.width, sides.height, sides.depth));
             })
      .named(detail::cat(
          "gaussian:", sigma,
          size.follows_axes && sigma <= detail::most_sigma && size.width == detail::side_for(sigma)
              ? ""
              : detail::cat(",", detail::as_typed(size))));
}

Kernel Kernel::gaussian_by_axis(const std::vector<double>& sigmas, std::optional<Window> size) {
  using namespace detail;
  if (sigmas.size() != 2 && sigmas.size() != 3)
    throw InvalidArgument(cat("a Gaussian has 2 or 3 sigmas, not ", sigmas.size()));
  for (const double sigma : sigmas) {
    if (!(sigma >= 0) || !std::isfinite(sigma))
      throw InvalidArgument(cat("a Gaussian's sigma for an axis must be 0 or more and finite, not ", sigma));
  }
  const double sigma_z = sigmas.size() == 3 ? sigmas[2] : 0;
  const Window sides = !size         ? Window(side_for(sigmas[0]), side_for(sigmas[1]), side_for(sigma_z))
                       : sigma_z > 0 ? size->for_volumes()
                                     : *size;
  require_valid(sides);
  return outer_product(bell(sigmas[1], sides.height), bell(sigmas[0], sides.width),
                       bell(sigma_z, sides.depth))
      .named(cat("gaussian:", sigmas[0], "x", sigmas[1], "x", sigma_z,
                 size ? cat(",", sides.width, "x", sides.height, "x", sides.depth) : ""));
}

Kernel Kernel::gaussian_derivative(double sigma, int order, std::optional<int> radius) {
  using namespace detail;
  const double reach = radius ? *radius : std::floor(4 * sigma + 0.5);
  if (!(sigma > 0) || order < 0 || !(reach >= 0 && reach <= 32767))
    throw InvalidArgument(
        cat("a Gaussian's derivative has a sigma above 0, an order of 0 or more and a radius of at most "
            "32767, not ",
            sigma, ", ", order, " and ", reach));
  std::vector<double> taps = bell(sigma, 2 * static_cast<int>(reach) + 1);
  for (double distance = -reach; double& tap : taps) {
    // Derivative n is the bell times Hermite's polynomial n, over sigma to the power of n.
    const double x = distance++ / sigma;
    double before = 0;
    for (int n = 0; n < order; ++n) before = std::exchange(tap, (x * tap - n * before / sigma) / sigma);
  }
  return outer_product({1}, std::move(taps));
}

Kernel Kernel::box(Window size) {
  return ones(size).normalized().named(detail::cat("box:", detail::as_typed(size)));
}

Kernel Kernel::ones(Window size) {
  const auto line = [](int side) { return std::vector<double>(side, 1); };
  return detail::following_axes(size,
                                [&](Window sides) {
                                  return outer_product(line(sides.height), line(sides.width),
                                                       line(sides.depth));
                                })
      .named(detail::cat("ones:", detail::as_typed(size)));
}

Kernel Kernel::sobel_x() { return {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}}; }
Kernel Kernel::sobel_y() { return {{-1, -2, -1}, {0, 0, 0}, {1, 2, 1}}; }
Kernel Kernel::laplacian() {
  const Kernel in_volumes({3, 3, 3}, {0, 0, 0, 0, 1,  0, 0, 0, 0,  //
                                      0, 1, 0, 1, -6, 1, 0, 1, 0,  //
                                      0, 0, 0, 0, 1,  0, 0, 0, 0});
  return Kernel{{0, 1, 0}, {1, -4, 1}, {0, 1, 0}}.with_form_for_volumes(in_volumes).named("laplacian");
}
Kernel Kernel::sharpen() { return {{0, -1, 0}, {-1, 5, -1}, {0, -1, 0}}; }
Kernel Kernel::emboss() { return {{-2, -1, 0}, {-1, 1, 1}, {0, 1, 2}}; }

Kernel Kernel::named(std::string preset) const {
  Kernel copy = *this;
  copy.preset_ = std::move(preset);
  return copy;
}

double Kernel::at(int x, int y, int z) const {
  detail::require_inside(Anchor{x, y, z != 0 ? std::optional(z) : std::nullopt}, size_);
  return weights_->at(x, y, z);
}

std::vector<double> Kernel::factor_along_z() const {
  return weights_->given_factors().value_or(detail::Factors{}).along_z;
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

Kernel Kernel::for_image(const Shape& shape) const {
  Kernel form = shape.is_volume() ? for_volumes() : *this;
  form.for_volumes_.reset();
  form.preset_.clear();
  const bool follows_axes = for_volumes_ && for_volumes_->size_ == Window(size_.width).for_volumes();
  if (!follows_axes || !shape.lacks_y()) return form;
  // Each further axis multiplies the sum of `ones` by its side, and leaves that of the others as it is.
  const double gain = std::abs(for_volumes_->sum() - sum()) > 0.5 * std::abs(sum()) ? size_.width : 1;
  return detail::summed_along_y(form, gain);
}

Kernel Kernel::with_form_for_volumes(const Kernel& form) const {
  Kernel changed = named();
  const auto own = std::make_shared<Kernel>(form);
  own->for_volumes_.reset();
  changed.for_volumes_ = own;
  return changed;
}

// Each of these does the same to the form for volumes. That has no such form itself.

Kernel Kernel::with_anchor(Anchor anchor) const {
  Kernel changed = named();
  changed.anchor_ = detail::moved_anchor(anchor_, for_volumes_ ? Anchor{anchor.x, anchor.y} : anchor, size_);
  return for_volumes_ ? changed.with_form_for_volumes(for_volumes_->with_anchor(anchor)) : changed;
}

Kernel Kernel::with_scale(double scale) const {
  Kernel changed = named();
  changed.scale_ = detail::require_finite(scale, "the scale");
  if (!for_volumes_) return changed;
  return changed.with_form_for_volumes(
      for_volumes_->with_scale(scale_ != 0 ? for_volumes_->scale_ / scale_ * scale : scale));
}

Kernel Kernel::with_offset(double offset) const {
  Kernel changed = named();
  changed.offset_ = detail::require_finite(offset, "the offset");
  return for_volumes_ ? changed.with_form_for_volumes(for_volumes_->with_offset(offset)) : changed;
}

Kernel Kernel::flipped() const {
  Kernel turned = named();
  turned.anchor_ = detail::opposite(anchor_, size_);
  turned.weights_ = weights_->flipped();
  return for_volumes_ ? turned.with_form_for_volumes(for_volumes_->flipped()) : turned;
}

Kernel Kernel::normalized() const {
  detail::require_finite(weights_->magnitude, "the sum of the weights");
  // Weights that were meant to cancel rarely do so exactly once they have been printed to six decimals.
  const Kernel scaled =
      std::abs(weights_->sum) <= 1e-5 * weights_->magnitude ? *this : with_scale(1 / weights_->sum);
  return for_volumes_ ? scaled.with_form_for_volumes(for_volumes_->normalized()) : scaled;
}

}  // namespace clfilter
