// What each operation can be told. docs/operations.md has the formulas in full.
#pragma once

#include <clfilter/array.hpp>
#include <clfilter/border.hpp>
#include <clfilter/context.hpp>
#include <clfilter/data_table.hpp>
#include <clfilter/files.hpp>
#include <clfilter/footprint.hpp>
#include <clfilter/kernel.hpp>
#include <clfilter/message.hpp>
#include <clfilter/user_filter.hpp>

#include <optional>
#include <string_view>

namespace clfilter {

namespace detail {
class WaitingImage;
}

/// What a step does with an image whose Shape has `alpha`. Colour under an alpha of 0 never reaches a visible
/// pixel, except with `separate`.
enum class Alpha {
  automatic,  ///< `premultiply` for non-negative weights that sum to 1. Rank filters rank alpha. Else `keep`.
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
  exp,        ///< For samples that are logarithms, as in ultrasound. It diffuses exp(v / max).
  linear,     ///< Diffuses the values, which may not be negative.
};
Domain parse_domain(std::string_view text);

struct SradOptions {
  double lambda = 0.5;         ///< The time step, in (0, 1].
  std::optional<Rect> roi{};   ///< Where speckle is measured. By default, the whole image.
  std::optional<double> q0{};  ///< The speckle scale, in place of measuring it.
  double decay = 0;            ///< Iteration t uses q0 exp(-decay t).
  Domain domain = Domain::automatic;
  bool automatic_roi = false;  ///< In place of a region: Q is the median of the local variation.
};

/// out = a * first + b * second
struct AddOptions {
  double a = 1;
  double b = 1;
  Alpha alpha = Alpha::keep;  ///< Any but `separate` copies the alpha of the first.
};

/// What the filters that keep edges, and a user's own, have in common.
struct WindowOptions {
  std::optional<Border> border{};  ///< By default `clamp`, and for the top-hat and the black hat `ignore`.
  Alpha alpha = Alpha::keep;       ///< Any but `separate` copies alpha.
};

enum class Interpolation { nearest, linear, cubic, lanczos };

struct ResamplingOptions {
  std::optional<Interpolation> interpolation{};  ///< `lanczos` is for resize() alone.
  std::optional<Border> border{};                ///< Not for resize().
  Alpha alpha = Alpha::automatic;                ///< Any but `separate` weights colour by alpha.
};

struct LocalThresholdOptions {
  enum Rule { mean, sauvola };

  Rule rule = mean;
  double offset = 0;  ///< Is added to each window's level.
  double k = 0.2;     ///< Sauvola's
  Border border{};
  Alpha alpha = Alpha::automatic;
};

struct RidgeOptions {
  enum Rule { sato, frangi };

  Rule rule = sato;
  bool dark = false;  ///< Dark ridges on a bright ground.
  Border border{};
  Alpha alpha = Alpha::automatic;
};

/// The second image of a step such as add(). It borrows a view or a named Image, which must outlive the run,
/// and keeps a moved Image or a DeviceImage alive. An Image brings its metadata. If that marks missing
/// samples, the step takes a copy at once.
class Operand {
 public:
  Operand(ConstView image) : host_(image) {}
  Operand(View image) : host_(image) {}
  Operand(const Image& image)
      : host_(image.view()), metadata_(std::make_shared<Metadata>(image.metadata())) {}
  Operand(Image&& image)
      : owned_(std::make_shared<const Image>(std::move(image))),
        host_(owned_->view()),
        metadata_(owned_, &owned_->metadata()) {}
  Operand(DeviceImage image) : device_(std::move(image)) {}

  /// It borrows the array, or keeps a copy if no View can describe it.
  static Operand of_array(const ConstArray& array);

  /// It reads the file at once, and a large one then waits in a temporary file. With `ignores_nodata`, none
  /// of its samples are missing.
  static Operand of_file(const std::filesystem::path& path, const ReadOptions& options = {},
                         bool ignores_nodata = false);

  /// An image of which only the shape is known. A pipeline that has one can be planned, and not run.
  static Operand placeholder(const Shape& shape) { return Operand(shape); }

  /// The result that Pipeline::keep_as() has given this name, or with "in" the pipeline's input.
  static Operand named(std::string name) {
    Operand operand{Shape{}};
    operand.name_ = std::move(name);
    return operand;
  }

  bool is_placeholder() const { return !host_ && !device_ && !waiting_ && name_.empty(); }
  /// Empty, unless it is named().
  const std::string& name() const { return name_; }
  /// Empty, unless it is of_file().
  const std::filesystem::path& file() const { return file_; }
  const Shape& shape() const { return host_ ? host_->shape() : device_ ? device_->shape() : shape_; }
  /// Null, unless it is an Image or a file.
  const Metadata* metadata() const { return metadata_.get(); }

 private:
  friend struct detail::Access;

  explicit Operand(const Shape& shape) : shape_(shape) {}

  Shape shape_;
  std::shared_ptr<const Image> owned_;
  std::optional<ConstView> host_;
  std::optional<DeviceImage> device_;
  std::shared_ptr<const Metadata> metadata_;
  std::string name_;
  std::filesystem::path file_;
  std::shared_ptr<const detail::WaitingImage> waiting_;
};

struct RankOptions {
  std::optional<Border> border{};  ///< By default `ignore`, and for a median or a percentile `clamp`.
  std::optional<Anchor> anchor{};  ///< By default (width / 2, height / 2), or a footprint's own.
  Alpha alpha = Alpha::automatic;
  // These two are for erode() and dilate() alone.
  std::optional<std::int64_t> iterations{};  ///< By default 1. With 0, until nothing changes.
  std::optional<Operand> within{};           ///< Only samples at which this image is not 0 change.
};

struct ProgramOptions {
  NamedNumbers set{};                 ///< Replaces defaults of the filter's parameters, without a build.
  std::optional<Footprint> window{};  ///< Replaces the filter's own.
  std::vector<Operand> with{};        ///< Its further inputs.
  std::int64_t steps = 1;
  Border border{};
  Alpha alpha = Alpha::keep;       ///< Any but `separate` copies alpha.
  std::optional<Kernel> lookup{};  ///< The numbers that the filter reads with lookup().
};

/// Which samples are missing, beside NaN.
struct MissingSamples {
  /// Those that have this value, in the input and in second images.
  std::optional<double> value{};
  /// Those of the input at which this image is not 0.
  std::optional<Operand> mask{};
  /// Gives missing samples a value where their window has one.
  bool fill = false;
  /// What missing results get, by default `value`. Any other result that would equal it moves by one level.
  std::optional<double> out_value{};
};

/// Where the time of a run went.
struct Report {
  struct Stage {
    std::string name{};      ///< "upload", "correlate", ...
    std::string task{};      ///< The class of work, as in "separable-7-u8". Tuning is keyed on it.
    std::string schedule{};  ///< The schedule that ran it.
    double seconds = 0;      ///< By the device's timers. Transfers and the reference: by the host's clock.
    std::string note{};      ///< What it has measured, such as SRAD's Q.
    std::string method{};    ///< The one that was chosen, if the stage has several.
  };
  std::vector<Stage> stages{};
  std::size_t bands = 0;  ///< 1 when the image ran whole.
  std::string device{};   ///< The id and the name of the one that has done the work.
};

struct RunOptions {
  /// The output's type, by default Pipeline::output_type(). Between u8 and u16 full range maps to full range.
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
  /// Lets a step combine two maps pixel by pixel, though they do not lie in the same place.
  bool any_grid = false;
  /// One of Context::methods(), used wherever it can do the job. With a '-' before it, it is used only where
  /// no other can. Empty: CLFILTER_METHOD, if that is set. It too changes only the speed.
  std::string method{};
  /// Gets the tables of the steps that give one, in their order.
  std::vector<DataTable>* tables = nullptr;
};

}  // namespace clfilter
