// How an operation presents itself to the pipeline: a Step, given the image that reaches it, adds Passes to a
// Plan.
#pragma once

#include <clfilter/options.hpp>

#include "context/session.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

/// What one round of a pass needs around a pixel. Bands are cut by it.
struct Reach {
  enum class Edge {
    none,     ///< It does not matter where the image ends.
    bounded,  ///< A band must end where the image does.
    wraps,    ///< A band must go on with the image's other side.
  };

  /// The input that two neighbouring bands have in common.
  std::size_t overlap_x() const { return 2 * x + shrink_x; }
  std::size_t overlap_y() const { return 2 * y + shrink_y; }

  Edge edge = Edge::none;
  std::size_t x = 0;  ///< pixels to each side
  std::size_t y = 0;
  std::size_t shrink_x = 0;  ///< pixels by which the output is smaller
  std::size_t shrink_y = 0;
  bool whole_rows = false;
};

/// Which part of the work a call is.
struct Placement {
  static constexpr Rect everything{0, 0, SIZE_MAX, SIZE_MAX};

  std::size_t x = 0;  ///< Where the planes lie in the whole image.
  std::size_t y = 0;
  Rect core = everything;  ///< The pixels of the whole image that this band, and no other, answers for.
  bool first = true;       ///< Whether this is the first band.
  std::int64_t round = 0;
  int rounds = 1;  ///< How many to do in this call.
};

/// Work from one plane to another.
class Pass : public Interface {
 public:
  struct Needs {
    const char* name;
    Reach reach{};
    std::size_t scratch = 0;      ///< planes of `real` beside the input and the output
    std::size_t fixed_bytes = 0;  ///< of device memory that it takes whatever the size of the planes
    bool inspects = false;        ///< inspect() must see the whole input before the first run().
    bool barrier = false;         ///< A round must be done for every band before anything further.
    bool stateful = false;        ///< Only one thread may run it.
  };

  explicit Pass(const Needs& what) : needs(what) {}

  virtual void run(Session& session, const Plane& in, const Plane& out, const Placement& placement) = 0;
  virtual void inspect(Session&, const Plane&) {}
  /// The rounds that one run() can do from `in` into an aligned plane of the same type.
  virtual int rounds_at_once(Session&, const Plane& /*in*/) { return 1; }
  virtual Shape shape_after(const Shape& in, std::int64_t rounds) const;

  const Needs needs;
};

/// A pass, run `rounds` times. Between its rounds the samples are `real`.
struct Stage {
  std::shared_ptr<Pass> pass;
  std::int64_t rounds;
  SampleType out;
};

/// The passes of one run. It depends on the steps and the types alone, never on the device.
struct Plan {
  void add(std::shared_ptr<Pass> pass, SampleType out, std::int64_t rounds = 1);
  /// Multiplies by `gain` and changes the type, unless there is nothing to do.
  void convert(SampleType out, double gain = 1);
  /// Goes over to `real`, if the samples so far cannot hold the border's constant.
  void admit(const Border& border);

  Shape input;
  SampleType real;  ///< The type of all arithmetic: f64 if any image of the run is, else f32.
  std::function<void(const std::string&)> warn{};
  Shape shape = input;  ///< After the stages so far.
  std::vector<Stage> stages{};
};

/// An operation with its options, which it has checked as far as it can without an image.
class Step : public Interface {
 public:
  /// `out` is the type to end in. Without it, a step passes on samples that it has not rounded.
  virtual void plan(Plan& plan, std::optional<SampleType> out) const = 0;
  virtual const Operand* operand() const { return nullptr; }
  /// The sum of the weights, where there are any.
  virtual std::optional<double> weight_sum() const { return std::nullopt; }
};

}  // namespace clfilter::detail
