// What each operation can be told. docs/operations.md has the formulas in full.
#pragma once

#include <clfilter/border.hpp>
#include <clfilter/context.hpp>
#include <clfilter/footprint.hpp>
#include <clfilter/kernel.hpp>
#include <clfilter/message.hpp>

#include <optional>
#include <string_view>

namespace clfilter {

/// What a weighted sum does with an image whose Shape has `alpha`.
enum class Alpha {
  automatic,    ///< `premultiply` for non-negative weights that sum to 1, else `keep`
  premultiply,  ///< Weights colour by alpha.
  keep,         ///< Filters colour and copies alpha.
  separate,     ///< Alpha is one more channel.
};
Alpha parse_alpha(std::string_view text);

/// How weights that are not separable are summed.
enum class SumMethod {
  automatic,  ///< `fft` from integers to integers where that is faster, else `direct`
  direct,     ///< Tap by tap.
  fft,        ///< Its error at a pixel follows the largest values far around it.
};
SumMethod parse_sum_method(std::string_view text);

struct CorrelateOptions {
  Border border{};
  std::optional<Anchor> anchor{};  ///< Replaces the kernel's, before any flip.
  bool flip = false;               ///< Turns the weights and the anchor by 180 degrees.
  bool normalize = false;          ///< Divides by the sum of the weights, unless that is 0.
  double scale = 1;                ///< Multiplies the kernel's result.
  double offset = 0;               ///< Is added last.
  Alpha alpha = Alpha::automatic;
  SumMethod method = SumMethod::automatic;
};

struct StencilOptions {
  std::int64_t steps = 1;  ///< 0 or more
  Border border{};
  std::optional<Anchor> anchor{};
  bool normalize = false;
};

enum class Domain {
  automatic,  ///< `exp` for integer input, `linear` for float input
  exp,        ///< Diffuses exp(v / max), and maps back.
  linear,     ///< Diffuses the values, which may not be negative.
};
Domain parse_domain(std::string_view text);

struct SradOptions {
  double lambda = 0.5;         ///< The time step, in (0, 1].
  std::optional<Rect> roi{};   ///< Where speckle is measured. By default, the whole image.
  std::optional<double> q0{};  ///< The speckle scale, in place of measuring it.
  double decay = 0;            ///< Iteration t uses q0 exp(-decay t).
  Domain domain = Domain::automatic;
};

struct RankOptions {
  Border border{};
  std::optional<Anchor> anchor{};  ///< By default (width / 2, height / 2), or a footprint's own.
};

/// out = a * first + b * second
struct AddOptions {
  double a = 1;
  double b = 1;
};

/// The second image of add() or matmul(). It borrows a view or a named Image, which must outlive the run,
/// and keeps a moved Image or a DeviceImage alive.
class Operand {
 public:
  Operand(ConstView image) : host_(image) {}
  Operand(View image) : host_(image) {}
  Operand(const Image& image) : host_(image.view()) {}
  Operand(Image&& image) : owned_(std::make_shared<const Image>(std::move(image))), host_(owned_->view()) {}
  Operand(DeviceImage image) : device_(std::move(image)) {}

  /// An image of which only the shape is known. A pipeline that has one can be planned, and not run.
  static Operand placeholder(const Shape& shape) { return Operand(shape); }

  const Shape& shape() const { return host_ ? host_->shape() : device_ ? device_->shape() : shape_; }

 private:
  friend struct detail::Access;

  explicit Operand(const Shape& shape) : shape_(shape) {}

  Shape shape_;
  std::shared_ptr<const Image> owned_;
  std::optional<ConstView> host_;
  std::optional<DeviceImage> device_;
};

/// Where the time of a run went.
struct Report {
  struct Stage {
    std::string name{};      ///< "upload", "correlate", ...
    std::string task{};      ///< The class of work, as in "separable-7-u8". Tuning is keyed on it.
    std::string schedule{};  ///< The schedule that ran it.
    double seconds = 0;      ///< By the device's timers. Transfers and the reference: by the host's clock.
  };
  std::vector<Stage> stages{};
  std::size_t bands = 0;  ///< 1 when the image ran whole.
};

struct RunOptions {
  /// The output's type, by default the input's. Between u8 and u16 full range maps to full range.
  std::optional<SampleType> type{};
  /// Is called with the fraction done, from 0 to 1, on the calling thread. Returning false ends the run with
  /// Cancelled.
  std::function<bool(double)> progress{};
  /// Is called on the calling thread when the result is probably not what was meant. A Message is a string.
  std::function<void(const Message&)> warn{};
  /// Filled in, if given.
  Report* report = nullptr;
  /// One of Context::schedules(), used wherever it can do the work. It changes the speed, never the result.
  std::string schedule{};
};

}  // namespace clfilter
