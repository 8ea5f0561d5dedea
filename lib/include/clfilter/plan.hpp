// A pipeline's work on images of given shapes, for programs that cut images up themselves, as clfilter.dask
// does. Any way of cutting gives the bytes of Pipeline::run().
#pragma once

#include <clfilter/options.hpp>

#include <array>
#include <map>
#include <span>

namespace clfilter {

namespace detail {
struct Graph;
struct Pass;
}  // namespace detail

/// A box of pixels, as an interval along each of X, Y, Z and the frames. A flat image is 1 deep.
struct Region {
  struct Interval {
    std::ptrdiff_t begin = 0;
    std::size_t size = 1;

    std::ptrdiff_t end() const { return begin + static_cast<std::ptrdiff_t>(size); }
    bool operator==(const Interval&) const = default;
  };
  static constexpr std::size_t axis_count = 4;

  static Region whole(const Shape& shape) {
    return {{{{0, shape.width}, {0, shape.height}, {0, shape.depth}, {0, shape.frames}}}};
  }
  std::size_t pixels() const { return axes[0].size * axes[1].size * axes[2].size * axes[3].size; }
  bool operator==(const Region&) const = default;

  std::array<Interval, axis_count> axes{};
};

/// What an operation has found out about an image, or about a part of one. Only the operation can read it.
using Measurement = std::vector<std::uint64_t>;
/// The latest measurements of whole images, by PlanPass::measures().
using Measurements = std::map<std::size_t, Measurement>;

/// One trip over an image. Each region of its output can be computed on its own, from regions of its inputs.
///
/// Images go by number: 0 is the pipeline's input, the steps' second images follow in their order, and each
/// higher number is the output of an earlier pass.
class PlanPass {
 public:
  std::vector<std::size_t> inputs() const;
  std::size_t output() const;
  Shape output_shape() const;

  /// The region of each input that a region of the output is computed from. Where one reaches beyond its
  /// image, it goes on at the image's other side.
  std::vector<Region> needs(const Region& region) const;

  /// If the pass needs a measurement of all of its first input: the key under which it, and every later pass,
  /// expects that in their Measurements.
  std::optional<std::size_t> measures() const;
  /// How often the input is measured. Each round is measure() on all parts, merge(), and conclude().
  int measuring_rounds() const;
  /// The region of each of the first inputs that measuring a region reads. Mostly it is that of the first
  /// alone.
  std::vector<Region> needs_to_measure(const Region& region) const;
  /// `parts` hold those. The regions of all calls must cover the image without overlapping. `earlier` is what
  /// the round before has concluded.
  Measurement measure(const Context& context, std::span<const ConstView> parts, const Region& region,
                      const Measurement& earlier = {}) const;
  Measurement measure(const Context& context, ConstView part, const Region& region,
                      const Measurement& earlier = {}) const {
    return measure(context, std::span(&part, 1), region, earlier);
  }
  /// Joins the measurements of two parts, in any order.
  Measurement merge(const Measurement& first, const Measurement& second) const;
  /// What the last round concludes is the measurement of the whole image.
  Measurement conclude(const Measurement& merged, const Measurement& earlier = {}) const;
  /// The table that the pass gives beside its image, if it gives one, from the whole image's measurement.
  std::optional<DataTable> table_of(const Measurement& measurement) const;
  /// Whether each region needs all of its frames, so that it is best not to cut them.
  bool needs_whole_frames() const;

  /// Computes `region` of the output. `parts` hold the regions that needs() gives for it.
  void run_into(const Context& context, std::span<const ConstView> parts, const Region& region,
                const Measurements& measurements, View out, const RunOptions& options = {}) const;

 private:
  friend class Plan;
  explicit PlanPass(std::shared_ptr<const detail::Pass> pass) : pass_(std::move(pass)) {}

  std::shared_ptr<const detail::Pass> pass_;
};

/// What a result has to do with the pipeline's input, for programs that keep coordinates of their own.
struct Provenance {
  /// Takes a pixel's indices (x, y, z, 1) to those in the input. Nothing if it has no place there.
  std::optional<std::array<std::array<double, 4>, 3>> to_input{};
  /// The input's number for each channel. Nothing if the channels are new.
  std::optional<std::vector<int>> channels{};
  bool keeps_levels = false;  ///< The samples measure what the input's did, on the same scale.
};

/// Comes from Pipeline::plan(). It never changes, and does not depend on a device.
class Plan {
 public:
  Shape output_shape() const;
  /// The input's pixel, along X, Y and Z, that the output's first stands for. A crop and the border
  /// `valid` move it. It is 0 where the output starts before the input.
  std::array<std::size_t, 3> origin() const;
  Provenance provenance() const;
  /// Whether rows cannot just pass by, because a step measures the whole image, wraps around it, turns it or
  /// repeats.
  bool needs_whole_image() const;
  /// As few passes as need at most `overlap` pixels more than they give along any axis, where a single
  /// iteration allows that. The last one's output is the result.
  std::vector<PlanPass> passes(std::size_t overlap) const;

 private:
  friend class Pipeline;
  friend struct detail::Access;
  explicit Plan(std::shared_ptr<const detail::Graph> graph) : graph_(std::move(graph)) {}

  std::shared_ptr<const detail::Graph> graph_;
};

}  // namespace clfilter
