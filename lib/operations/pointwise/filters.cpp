#include "operations/pointwise/filters.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/pointwise/expression.hpp"

namespace clfilter::detail {
namespace {

class Conversion final : public Filter {
 public:
  Conversion(SampleType real, double gain) : Filter({.name = "convert"}), real_(real), gain_(gain) {}

  void run(const FilterCall& call) const override {
    if (gain_ == 1 && is_wide_integer(call.out.shape.type) && call.in().shape.type == call.out.shape.type)
      return copy_plane(call.lowering, call.in(), call.out);
    convert(call.lowering, real_, call.in(), call.out, gain_);
  }

 private:
  SampleType real_;
  double gain_;
};

class Pointwise final : public Filter {
 public:
  Pointwise(const char* name, SampleType real, Expression expression, std::vector<int> channels, bool alpha)
      : Filter({.name = name}),
        real_(real),
        expression_(std::move(expression)),
        channels_(std::move(channels)),
        alpha_(alpha) {}

  Shape whole_shape(std::span<const Shape> inputs, std::int64_t) const override {
    Shape shape = inputs[0];
    shape.channels = channels_.back();
    shape.alpha = alpha_;
    return shape;
  }

  void run(const FilterCall& call) const override {
    emit_expression(call.lowering, {expression_, real_, call.inputs, call.out, channels_});
  }

  std::shared_ptr<const Filter> followed_by(const Expression& more) const override {
    const Expression joined = more.after(expression_);
    const bool takes_second = channels_.size() <= 3 && is_samplewise(expression_, channels_);
    if (!joined.is_short() || (more.reads(1) && !takes_second)) return nullptr;
    const std::vector<int> channels = more.reads(1) ? std::vector(3, channels_.back()) : channels_;
    return std::make_shared<Pointwise>(properties.name, real_, joined, channels, alpha_);
  }

 private:
  SampleType real_;
  Expression expression_;
  std::vector<int> channels_;
  bool alpha_;
};

}  // namespace

std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Expression& expression,
                                             const std::vector<int>& channels, bool alpha) {
  return std::make_shared<Pointwise>(name, real, expression, channels, alpha);
}

std::shared_ptr<const Filter> make_conversion(SampleType real, double gain) {
  return std::make_shared<Conversion>(real, gain);
}

}  // namespace clfilter::detail
