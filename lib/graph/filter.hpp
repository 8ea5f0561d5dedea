// What a node of a plan does. Each operation has one or a few kinds of Filter.
#pragma once

#include <clfilter/plan.hpp>

#include <any>

#include "graph/expression.hpp"
#include "lowering/lowering.hpp"
#include "values/pixel_map.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

template <class T>
using PerAxis = std::array<T, Region::axis_count>;

/// X, Y and Z, which come before the frames.
constexpr std::size_t filtered_axes = 3;

/// The pixels around its own that an output pixel depends on, in one iteration.
struct Halo {
  enum class Edge {
    none,     ///< It does not matter where the image ends.
    bounded,  ///< The halo ends where the image does.
    wraps,    ///< The halo goes on at the image's other side.
  };

  /// The input that two neighbouring bands have in common.
  std::size_t overlap(std::size_t axis) const { return 2 * reach[axis] + shrink[axis]; }

  Edge edge = Edge::none;
  PerAxis<std::size_t> reach{};   ///< pixels to each side
  PerAxis<std::size_t> shrink{};  ///< pixels by which the output is smaller, at its far end
  /// Where it shrinks: the pixel of the input that the output's first stands for.
  PerAxis<std::size_t> origin{};
};

/// Where the planes of a call lie in their whole images. Only an anchored filter's result depends on it.
struct Placement {
  Region held;               ///< By the first input. The output starts at the same pixel.
  Region wanted;             ///< Of the output. The rest of it may be left as it is.
  std::size_t whole_pixels;  ///< Of the whole output.
};

/// One call of a filter. It takes the planes for whole images: where they are only bands, the pixels that
/// this spoils lie in the halo, and are thrown away.
struct FilterCall {
  const Plane& in() const { return inputs[0]; }
  /// Throws if a caller who runs passes has left it out.
  const Measurement& measured(std::size_t key) const;

  Lowering& lowering;
  std::span<const Plane> inputs;
  const Plane& out;
  const Placement& placement;
  std::int64_t iteration;  ///< The first that this call does.
  int iterations;          ///< At most Filter::iterations_at_once().
  /// All of the plan runs at once on the whole image. A filter that measures `when_cut` then does so itself.
  bool uncut;
  const Measurements& measurements;
  /// Filters never change. What one call leaves for the next on the same band goes here, and is empty at
  /// first.
  std::any& state;
  const std::function<void(const Message&)>& warn;
  /// Takes what has been measured. The report shows the first and the last. Empty if no report is wanted.
  std::function<void(const std::string&)> note;
};

/// One call that measures a part of an image.
struct MeasureCall {
  const Plane& in() const { return inputs[0]; }

  Lowering& lowering;
  std::span<const Plane> inputs;  ///< At least Properties::measured_inputs.
  const Region& held;             ///< By those. It is what Filter::needs_to_measure() gives for `region`.
  const Region& region;
  const Measurement& earlier;  ///< What the round before has concluded. It is empty in the first.
};

/// It never changes, and so plans, and the threads that run them, may share it.
class Filter : public Interface {
 public:
  /// Whether a filter needs a measurement of all of its first input before each iteration.
  enum class Measures { never, always, when_cut };

  struct Properties {
    const char* name;  ///< For reports.
    Halo halo{};
    std::size_t scratch = 0;  ///< Planes of `real`, as large as the input, that a call allocates.
    /// It may take a plane of `real` that is as wide as its input and as high as its result.
    bool shrinks_rows_first = false;
    /// It takes one more plane of scratch where memory is plentiful.
    bool may_use_spare_plane = false;
    std::size_t fixed_bytes = 0;  ///< Device memory that it takes whatever the size of the planes.
    Measures measures = Measures::never;
    int measuring_rounds = 1;  ///< Trips over the input, each of which knows what the one before has found.
    std::size_t measured_inputs = 1;  ///< So many of its inputs, which have one size.
    /// Its arithmetic depends on where in the whole image a pixel lies. It is then the last of its pass, and
    /// so is never asked for pixels beyond the image's edge.
    bool is_anchored = false;
    /// The key of an earlier node, whose line of the report it shares.
    std::optional<std::size_t> reported_with{};
    bool is_turned = false;  ///< It filters a column as a row, so that its scratch planes have no padding.
    /// Its result has a grid of its own. It is given exactly the regions that it needs, and computes exactly
    /// the one that is wanted.
    bool moves_pixels = false;
    /// The rows that it needs do not move down with its result's, so its input cannot pass by.
    bool reads_out_of_order = false;
    bool needs_whole_frames = false;  ///< Only a series can be cut, and it is alone in its pass.
    /// Its work follows the data, as in labelling, so that the host's method beats a program on a CPU.
    bool follows_data = false;
  };

  explicit Filter(const Properties& what) : properties(what) {}

  /// The width, height and depth that it computes from planes of these shapes: by default the first's, less
  /// the halo's shrink.
  virtual Shape output_shape(std::span<const Shape> inputs, std::int64_t iterations) const;
  /// The whole result for these whole inputs. A filter that has a grid or channels of its own says so here.
  /// The plan sets the type.
  virtual Shape whole_shape(std::span<const Shape> inputs, std::int64_t iterations) const {
    return output_shape(inputs, iterations);
  }
  /// The region of an input, whose whole is `whole`, that `region` of the result depends on. By default that
  /// is the region with the halo of each iteration around it.
  virtual Region needs(std::size_t input, const Region& whole, const Region& region,
                       std::int64_t iterations) const;

  /// Where its result's pixels lie in its first input. By default that follows from the halo's origin.
  virtual PixelMap source_of_pixels(std::int64_t iterations) const;

  /// What measuring a region reads.
  virtual Region needs_to_measure(const Region& region) const { return region; }
  /// The order in which parts are merged must not change what is concluded.
  virtual Measurement measure(const MeasureCall&) const { return {}; }
  virtual Measurement merge(const Measurement& first, const Measurement& /*second*/) const { return first; }
  /// Ends a round, when all parts have been merged.
  virtual Measurement conclude(Measurement merged, const Measurement& /*earlier*/) const { return merged; }
  /// What the last round concludes. `measure_all` is given `earlier`, and merges the measurements of all
  /// parts.
  Measurement measure_in_rounds(const std::function<Measurement(const Measurement&)>& measure_all) const;

  /// The filter's second result beside its image, if it has one, from the measurement of the whole input.
  virtual std::optional<DataTable> table_of(const Measurement&) const { return std::nullopt; }

  /// How many iterations one call can do, from `in` into an aligned plane of the same type.
  virtual int iterations_at_once(const Target&, const Plane& /*in*/) const { return 1; }
  virtual void run(const FilterCall& call) const = 0;

  /// A filter that also applies an expression to this one's result, with the expression's second image as its
  /// second input. Null if that would spare no launch.
  virtual std::shared_ptr<const Filter> followed_by(const Expression&) const { return nullptr; }

  const Properties properties;
};

}  // namespace clfilter::detail
