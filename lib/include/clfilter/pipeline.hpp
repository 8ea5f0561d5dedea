#pragma once

#include <clfilter/context.hpp>
#include <clfilter/descriptors.hpp>
#include <clfilter/options.hpp>
#include <clfilter/plan.hpp>
#include <clfilter/rows.hpp>

#include <memory>
#include <vector>

namespace clfilter {

namespace detail {
struct Step;
class DeviceRun;
}  // namespace detail

/// A run that the device may still be working on. Letting go of it waits too, but cannot report an error.
class [[nodiscard]] Submission {
 public:
  /// Waits for the result, and throws if this run, or one whose result it used, has failed.
  void wait() const;

 private:
  friend class Pipeline;
  explicit Submission(std::shared_ptr<detail::DeviceRun> run) : run_(std::move(run)) {}

  std::shared_ptr<detail::DeviceRun> run_;
};

/// Steps that run in order on the device and pass floating point to one another, so that a chain rounds once.
/// Without steps it copies, or changes the type.
class Pipeline {
 public:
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
  /// The matrix product image x right, of one-channel float arrays.
  Pipeline& matmul(Operand right);
  /// The absolute value of each sample.
  Pipeline& abs() { return apply("abs"); }

  /// Any of operations(), by name. The functions above come down to this.
  Pipeline& apply(std::string_view operation, const Settings& settings = {});

  /// The work for an input of this shape. Throws as run() would for an input that does not suit.
  Plan plan(const Shape& input, std::optional<SampleType> type = {}) const;

  /// The shape that run() gives for this input. Throws as run() would for an input that does not suit.
  Shape output_shape(const Shape& input, std::optional<SampleType> type = {}) const;

  /// A host image that is too large for the device runs in bands, with the same result.
  Image run(const Context& context, const Image& in, const RunOptions& options = {}) const;
  Image run(const Context& context, ConstView in, const RunOptions& options = {}) const;
  DeviceImage run(const Context& context, const DeviceImage& in, const RunOptions& options = {}) const;

  /// Into the caller's memory, which sets the output's type and may be the input's own.
  void run_into(const Context& context, ConstView in, View out, const RunOptions& options = {}) const;
  void run_into(const Context& context, const DeviceImage& in, const DeviceImage& out,
                const RunOptions& options = {}) const;

  /// From rows to rows. Memory follows the image's width and the windows, unless a step needs the whole
  /// image, as SRAD and the border `wrap` do.
  void run_rows(const Context& context, RowSource& source, RowSink& sink,
                const RunOptions& options = {}) const;

  /// run_into() without its wait: it returns once the last launch is queued. Later calls on the context that
  /// use these images come after it on the device.
  Submission submit(const Context& context, const DeviceImage& in, const DeviceImage& out,
                    const RunOptions& options = {}) const;

 private:
  friend struct detail::Access;

  std::vector<std::shared_ptr<const detail::Step>> steps_;
};

}  // namespace clfilter
