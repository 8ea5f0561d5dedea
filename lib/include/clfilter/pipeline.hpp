#pragma once

#include <clfilter/context.hpp>
#include <clfilter/descriptors.hpp>
#include <clfilter/explanation.hpp>
#include <clfilter/options.hpp>
#include <clfilter/plan.hpp>
#include <clfilter/rows.hpp>

#include <memory>
#include <vector>

namespace clfilter {

namespace detail {
struct Step;
struct Meaning;
class DeviceRun;
}  // namespace detail

/// A run that the device may still be working on. Letting go of it waits too, but cannot report an error.
class [[nodiscard]] Submission {
 public:
  /// Waits for the result, and throws if this run, or one whose result it used, has failed.
  void wait() const;
  /// Whether the device has ended it, well or not. It does not wait.
  bool is_done() const;

 private:
  friend class Pipeline;
  explicit Submission(std::shared_ptr<detail::DeviceRun> run) : run_(std::move(run)) {}

  std::shared_ptr<detail::DeviceRun> run_;
};

/// Steps that run in order on the device and pass floating point to one another, so that a chain rounds once.
/// Without steps it copies, or changes the type.
class Pipeline {
 public:
  /// The steps of a recipe's text. <clfilter/recipe.hpp> reads one from a file, and writes one.
  static Pipeline from_recipe(std::string_view text);

  /// out[y][x] = scale * sum(w[j][i] * in[y + j - ay][x + i - ax]) + offset
  Pipeline& correlate(const Kernel& kernel, const CorrelateOptions& options = {});
  /// correlate() with the weights and the anchor turned by 180 degrees.
  Pipeline& convolve(const Kernel& kernel, const CorrelateOptions& options = {});
  /// correlate(), `options.steps` times.
  Pipeline& stencil(const Kernel& kernel, const StencilOptions& options = {});
  /// Speckle-reducing anisotropic diffusion (Yu and Acton 2002).
  Pipeline& srad(std::int64_t iterations, const SradOptions& options = {});
  /// Of an even count, the upper middle value. NaN ranks above every number.
  Pipeline& median(Window window, const RankOptions& options = {});
  /// The minimum of each window. NaN is passed over, unless the window holds nothing else.
  Pipeline& erode(Window window, const RankOptions& options = {});
  /// The maximum of each window, with NaN as in erode().
  Pipeline& dilate(Window window, const RankOptions& options = {});
  /// The same three under a footprint.
  Pipeline& median_under(const Footprint& footprint, const RankOptions& options = {});
  Pipeline& erode_under(const Footprint& footprint, const RankOptions& options = {});
  Pipeline& dilate_under(const Footprint& footprint, const RankOptions& options = {});
  /// Of the n values in order, the one at index min(n - 1, floor(n percent / 100)). NaN ranks as in median().
  Pipeline& percentile(const Footprint& footprint, double percent, const RankOptions& options = {});
  /// Erodes, and then dilates under the footprint turned by 180 degrees.
  Pipeline& open(const Footprint& footprint, const RankOptions& options = {});
  /// Dilates, and then erodes under the footprint turned by 180 degrees.
  Pipeline& close(const Footprint& footprint, const RankOptions& options = {});
  /// a * image + b * second, of the same size and channel count.
  Pipeline& add(Operand second, const AddOptions& options = {});
  Pipeline& add(double number) { return apply("add", {{"second", number}}); }
  Pipeline& subtract(Operand second) { return apply("subtract", {{"second", std::move(second)}}); }
  Pipeline& subtract(double number) { return apply("subtract", {{"second", number}}); }
  /// The matrix product image x right, of one-channel float arrays.
  Pipeline& matmul(Operand right);
  /// The absolute value of each sample. This and the steps down to sqrt() copy alpha.
  Pipeline& abs() { return apply("abs"); }
  /// By a second image, or a number. What threshold() has given counts as 0 or 1 here.
  Pipeline& multiply(Operand factor) { return apply("multiply", {{"factor", std::move(factor)}}); }
  Pipeline& multiply(double factor) { return apply("multiply", {{"factor", factor}}); }
  Pipeline& divide(Operand divisor) { return apply("divide", {{"divisor", std::move(divisor)}}); }
  Pipeline& divide(double divisor) { return apply("divide", {{"divisor", divisor}}); }
  Pipeline& sqrt() { return apply("sqrt"); }
  /// Above `level` the full scale of the pipeline's output type, which is 1 for floats, and elsewhere 0.
  Pipeline& threshold(double level) { return apply("threshold", {{"level", level}}); }
  /// Likewise, at a level for each channel and frame: "otsu", "li", "yen", "triangle", or a percentile as in
  /// "99%".
  Pipeline& threshold(const std::string& rule) { return apply("threshold", {{"level", rule}}); }
  /// Likewise, at a level for each window.
  Pipeline& local_threshold(const Footprint& window, const LocalThresholdOptions& options = {});
  /// Contrast-limited equalisation in so many tiles along each axis, to the range of the pipeline's output
  /// type.
  Pipeline& clahe(int tiles = 8, double clip = 2) {
    return apply("clahe", {{"tiles", static_cast<double>(tiles)}, {"clip", clip}});
  }
  /// Maps this range to that of the pipeline's output type, which is 0 to 1 for floats.
  Pipeline& rescale(double low, double high) { return apply("rescale", {{"range", std::vector{low, high}}}); }
  /// Likewise, the range of the image's finite samples.
  Pipeline& rescale() { return apply("rescale", {{"range", "auto"}}); }
  /// Likewise, between two percentiles of each channel and frame, as in "1%,99%".
  Pipeline& rescale(const std::string& percentiles) { return apply("rescale", {{"range", percentiles}}); }
  /// C's operators on x, on channels such as x[3], and on @NAMEs. docs/operations.md has the rest.
  Pipeline& calc(const std::string& expression) { return apply("calc", {{"expression", expression}}); }
  /// A region without a depth has all slices from its first on.
  Pipeline& crop(const Rect& region) { return apply("crop", {{"region", region}}); }
  /// So many more pixels on each side.
  Pipeline& pad(int margin, const Border& border = {}) {
    return apply("pad", {{"margin", static_cast<double>(margin)}, {"border", border}});
  }
  /// To "WxH", "WxHxD", "800x" or "50%". By default it is cubic.
  Pipeline& resize(const std::string& size, const ResamplingOptions& options = {});
  /// Anticlockwise, on a canvas that grows. By default this and the next are linear, with the border `zero`.
  Pipeline& rotate(double degrees, const ResamplingOptions& options = {});
  /// The matrix, 2 x 3 or 3 x 4, takes an output's (x, y, 1) to its place in the input.
  Pipeline& affine(const Kernel& matrix, const ResamplingOptions& options = {});
  /// Along Z: "max", "min", "mean" or "sum".
  Pipeline& project(const std::string& how) { return apply("project", {{"how", how}}); }
  /// By their numbers or their names, as in "0,2" or "DAPI".
  Pipeline& channel(const std::string& channels) { return apply("channel", {{"channels", channels}}); }
  /// 0.2126 R + 0.7152 G + 0.0722 B
  Pipeline& grey() { return apply("grey"); }
  /// Lays alpha over "white", "black", "#RRGGBB", or samples such as "255,128,0".
  Pipeline& flatten(const std::string& colour) { return apply("flatten", {{"colour", colour}}); }

  // Objects. Two pixels are neighbours if they differ by one along at most `connectivity` axes.

  /// Numbers the objects of a mask from 1, as i32.
  Pipeline& label(int connectivity = 1) {
    return apply("label", {{"connectivity", std::int64_t{connectivity}}});
  }
  Pipeline& fill_holes(int connectivity = 1) {
    return apply("fill_holes", {{"connectivity", std::int64_t{connectivity}}});
  }
  /// This and the next take a mask or labels.
  Pipeline& clear_border(int connectivity = 1) {
    return apply("clear_border", {{"connectivity", std::int64_t{connectivity}}});
  }
  /// By their pixels: "65" or more, "65,900", or "largest".
  Pipeline& keep_objects(const std::string& sizes, int connectivity = 1) {
    return apply("keep_objects", {{"sizes", sizes}, {"connectivity", std::int64_t{connectivity}}});
  }
  /// To the nearest 0, as f32. The other metrics are "taxicab" and "chessboard".
  Pipeline& distance(const std::string& metric = "euclidean") {
    return apply("distance", {{"metric", metric}});
  }
  /// The number of that pixel in its frame, as i32.
  Pipeline& nearest(const std::string& metric = "euclidean") {
    return apply("nearest", {{"metric", metric}});
  }
  Pipeline& expand_labels(double distance) { return apply("expand_labels", {{"distance", distance}}); }
  /// Dilates until nothing changes, but never above the mask.
  Pipeline& reconstruct(Operand mask, int connectivity = 1) {
    return apply("reconstruct", {{"mask", std::move(mask)}, {"connectivity", std::int64_t{connectivity}}});
  }
  /// A mask of the samples that equal their window's maximum.
  Pipeline& peaks(const Footprint& window, std::optional<double> above = {});
  /// The levels are those of Sobel's gradient, on a weak and on a strong edge.
  Pipeline& canny(double sigma, double low, double high) {
    return apply("canny", {{"sigma", sigma}, {"levels", std::vector{low, high}}});
  }
  /// Floods the image from labelled seeds, only where `within` is not 0.
  Pipeline& watershed(Operand seeds, std::optional<Operand> within = {}, int connectivity = 1);
  /// A table of each label's size, place and values, in RunOptions::tables. The image passes on.
  Pipeline& measure(const std::string& table, std::optional<Operand> values = {});

  /// A Gaussian that reaches 4 sigma, or its derivative of an order along each of X, Y and perhaps Z.
  Pipeline& gaussian(double sigma, const std::vector<double>& order = {}, const WindowOptions& options = {});
  /// The sum of a Gaussian's second derivatives.
  Pipeline& laplace(double sigma, const WindowOptions& options = {});
  /// Undoes a blur by the weights `spread` (Richardson 1972, Lucy 1974).
  Pipeline& deconvolve(const Kernel& spread, std::int64_t steps = 10, const WindowOptions& options = {});
  /// image + amount * (image - Gaussian)
  Pipeline& unsharp(double sigma, double amount = 1, const WindowOptions& options = {});
  /// The magnitude of the Gaussian gradient, or with 0 of Sobel's.
  Pipeline& gradient(double sigma, const WindowOptions& options = {});
  /// The first Gaussian minus the second.
  Pipeline& dog(double first_sigma, double second_sigma, const WindowOptions& options = {});
  /// image - opening
  Pipeline& top_hat(const Footprint& footprint, const WindowOptions& options = {});
  /// closing - image
  Pipeline& black_hat(const Footprint& footprint, const WindowOptions& options = {});

  /// The image minus the background that a ball of this radius finds beneath it.
  Pipeline& rolling_ball(double radius) { return apply("rolling_ball", {{"radius", radius}}); }
  /// The standard deviation of each window, and its commonest value.
  Pipeline& deviation(const Footprint& window, const WindowOptions& options = {});
  Pipeline& majority(const Footprint& window, const WindowOptions& options = {});
  /// Non-local means. The strength is about the deviation of the noise.
  Pipeline& nlm(double strength, Window patch = 7, Window search = 21, const WindowOptions& options = {});
  /// How much each pixel lies on a line whose radius is near one of the sigmas.
  Pipeline& ridges(const std::vector<double>& sigmas, const RidgeOptions& options = {});
  /// Speckle filters on the mean and the variance of each window.
  Pipeline& lee(const Footprint& window, double looks = 1, const WindowOptions& options = {});
  Pipeline& kuan(const Footprint& window, double looks = 1, const WindowOptions& options = {});
  Pipeline& frost(const Footprint& window, double damping = 0.1, const WindowOptions& options = {});
  /// The mean under Gaussian weights of distance and of difference. The window's radius is by default
  /// ceil(2 sigma_space).
  Pipeline& bilateral(double sigma_space, double sigma_range, const std::optional<Footprint>& window = {},
                      const WindowOptions& options = {});
  /// A filter of the caller's own. The reference device cannot run one.
  Pipeline& program(const UserFilter& filter, const ProgramOptions& options = {});

  /// Names the result so far, for take() and Operand::named().
  Pipeline& keep_as(const std::string& name) { return apply("keep_as", {{"name", name}}); }
  /// Goes on from a named result, or with "in" from the input.
  Pipeline& take(const std::string& name) { return apply("take", {{"name", name}}); }
  /// Gives another image a name, as if it were a result.
  Pipeline& load(const std::string& name, Operand image) {
    return apply("load", {{"name", name}, {"image", std::move(image)}});
  }

  // The next three hold for all steps, wherever they stand.

  /// The steps work in linear light, from and to sRGB.
  Pipeline& linear() { return apply("linear"); }
  /// The size of the input's pixels, as in "0.1x0.1x0.4um", for settings that have a unit. It replaces the
  /// metadata's.
  Pipeline& spacing(const std::string& sizes) { return apply("spacing", {{"sizes", sizes}}); }
  /// Missing samples take no part, and stay missing.
  Pipeline& nodata(const MissingSamples& missing = {});

  /// Any of the steps above, by its name. They all come down to this, which also takes the settings that they
  /// lack, such as lengths with a unit.
  Pipeline& apply(std::string_view operation, const Settings& settings = {});

  /// A pipeline that takes the same input, and gives the gradient of that input from the `gradient` of this
  /// one's result. With an `image` above 0 it gives that of a second image, counting in the order of the
  /// steps. A run throws if a step has no gradient.
  Pipeline backward(const Operand& gradient, std::size_t image = 0) const;
  /// A copy with these images for its placeholders, in the order of the steps and after any gradient. Their
  /// metadata is not looked at. That is far quicker than making the steps again.
  Pipeline with_images(std::span<const Operand> images) const;

  /// The work for an input of this shape. Throws as run() would for an input that does not suit.
  Plan plan(const Shape& input, std::optional<SampleType> type = {}) const;

  /// The type that run() gives by default: the input's, but i32 for labels and f32 for distances.
  SampleType output_type(SampleType input) const;
  /// The shape that run() gives for this input. Throws as run() would for an input that does not suit.
  Shape output_shape(const Shape& input, std::optional<SampleType> type = {}) const;

  /// The methods, launches and memory that a run on such an input would take. It builds and runs nothing.
  Explanation explain(const Context& context, const Shape& input, const RunOptions& options = {},
                      Route route = Route::memory) const;

  /// A host image that is too large for the device runs in bands, with the same result. An Image's metadata
  /// is obeyed as filter_file() obeys a file's.
  Image run(const Context& context, const Image& in, const RunOptions& options = {}) const;
  Image run(const Context& context, ConstView in, const RunOptions& options = {}) const;
  DeviceImage run(const Context& context, const DeviceImage& in, const RunOptions& options = {}) const;

  /// Into the caller's memory, which sets the output's type and may be the input's own.
  void run_into(const Context& context, ConstView in, View out, const RunOptions& options = {}) const;
  void run_into(const Context& context, const DeviceImage& in, const DeviceImage& out,
                const RunOptions& options = {}) const;
  /// Likewise for arrays with any strides, which are copied only if they must be. The layout of `out` has the
  /// axes and the sizes that `in.layout.for_result()` gives.
  void run_array(const Context& context, const ConstArray& in, const Array& out,
                 const RunOptions& options = {}) const;

  /// From rows to rows. Memory follows the image's width and the windows, unless a step needs the whole
  /// image, as SRAD and the border `wrap` do.
  void run_rows(const Context& context, RowSource& source, RowSink& sink,
                const RunOptions& options = {}) const;

  /// run_into() without its wait: it returns once the last launch is queued. Later calls on the context that
  /// use these images come after it on the device.
  Submission submit(const Context& context, const DeviceImage& in, const DeviceImage& out,
                    const RunOptions& options = {}) const;
  /// submit() with nothing to keep or to wait for, on a context from cuda::borrow_stream(). The stream tells
  /// when the work is done, and whether it has failed.
  void enqueue(const Context& context, const DeviceImage& in, const DeviceImage& out,
               const RunOptions& options = {}) const;

 private:
  friend struct detail::Access;

  std::vector<std::shared_ptr<const detail::Step>> steps_;
  std::shared_ptr<const detail::Meaning> input_meaning_;  ///< Null unless the input has metadata.
};

}  // namespace clfilter
