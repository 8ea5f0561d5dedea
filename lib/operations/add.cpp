#include "operations/add.hpp"

#include <clfilter/error.hpp>

#include "context/transfer.hpp"
#include "operations/steps.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void add_reference(Session& session, ConstView first, const std::optional<ConstView>& second, View out,
                   Real a, Real b) {
  std::vector<Real> sums(piece_pixels * 4);
  std::vector<Real> others(sums.size());
  for_each_piece(out.shape(), [&](const Rect& piece, double done) {
    const std::size_t count = piece.width * out.shape().channels;
    read_row(first.crop(piece), 0, sums.data());
    if (second) read_row(second->crop(piece), 0, others.data());
    for (std::size_t x = 0; x < count; ++x)
      sums[x] = second ? std::fma(b, others[x], a * sums[x]) : a * sums[x];
    write_row(out.crop(piece), 0, sums.data());
    session.advance(static_cast<double>(count), done);
  });
}

/// Without `second`, it scales and converts.
void add(Session& session, SampleType real, const Plane& first, const Plane* second, const Plane& out,
         const AddOptions& weights) {
  if (session.on_reference()) {
    const auto other = second != nullptr ? std::optional<ConstView>(host_view(*second)) : std::nullopt;
    return visit_real(real, [&]<class Real>(Real) {
      add_reference<Real>(session, host_view(first), other, host_view(out), weights.a, weights.b);
    });
  }
  const Plane& other = second != nullptr ? *second : first;
  const auto variant = [&](const Schedule& schedule) -> std::optional<Variant> {
    if (schedule.rows != 1 || schedule.method > Method::walk || !schedule.suits({first, other, out}))
      return {};
    Constants constants;
    constants.set("IN_SIZE", size_of(first.shape.type)).set("OUT_SIZE", size_of(out.shape.type));
    constants.set("SECOND_SIZE", second != nullptr ? size_of(other.shape.type) : 0);
    return Variant{schedule, {"add", {"add.cl"}, constants}};
  };
  const std::string name = second != nullptr ? cat("add-", to_string(first.shape.type)) : "";
  const Choice choice =
      session.choose({name, real, {"direct-vx1-64"}, {}, {"walk-4x1-128x1", "direct-1x1-64x4"}, variant});
  session.launch(choice, Grid::over(out, choice.schedule, 1),
                 Arguments(real).plane(first).plane(other).plane(out).real(weights.a).real(weights.b));
}

class ConversionPass final : public Pass {
 public:
  ConversionPass(SampleType real, double gain) : Pass({.name = "convert"}), real_(real), gain_(gain) {}

  void run(Session& session, const Plane& in, const Plane& out, const Placement&) override {
    convert(session, real_, in, out, gain_);
  }

 private:
  SampleType real_;
  double gain_;
};

class AddPass final : public Pass {
 public:
  AddPass(SampleType real, Operand second, const AddOptions& weights)
      : Pass({.name = "add", .reach = {.edge = Reach::Edge::bounded}, .scratch = 1}),
        real_(real),
        second_(std::move(second)),
        weights_(weights) {}

  void run(Session& session, const Plane& in, const Plane& out, const Placement& at) override {
    const Plane second = bring(session, second_, {at.x, at.y, in.shape.width, in.shape.height});
    add(session, real_, in, &second, out, weights_);
  }

 private:
  SampleType real_;
  Operand second_;
  AddOptions weights_;
};

class AddStep final : public Step {
 public:
  AddStep(Operand second, const AddOptions& weights) : second_(std::move(second)), weights_(weights) {
    for (const double weight : {weights.a, weights.b}) require_finite(weight, "a weight of add");
  }

  void plan(Plan& plan, std::optional<SampleType> out) const override {
    const Shape& other = second_.shape();
    if (other.width != plan.shape.width || other.height != plan.shape.height ||
        other.channels != plan.shape.channels) {
      throw InvalidArgument(cat("add needs two images of one width, height and channel count, but they are ",
                                to_string(with_type(plan.shape, plan.input.type)), " and ",
                                to_string(other)));
    }
    for (const double weight : {weights_.a, weights_.b}) require_finite(weight, "a weight of add", plan.real);
    plan.add(std::make_shared<AddPass>(plan.real, second_, weights_), out.value_or(plan.real));
  }

  const Operand* operand() const override { return &second_; }

 private:
  Operand second_;
  AddOptions weights_;
};

}  // namespace

void convert(Session& session, SampleType real, const Plane& in, const Plane& out, double gain) {
  add(session, real, in, nullptr, out, {.a = gain});
}

std::shared_ptr<Pass> make_conversion(SampleType real, double gain) {
  return std::make_shared<ConversionPass>(real, gain);
}

Plane bring(Session& session, const Operand& operand, const Rect& area) {
  if (const auto& host = Access::host(operand)) return bring(session, host->crop(area));
  return Access::plane(session.engine(), *Access::device(operand)).crop(area);
}

SharedStep make_add(Operand second, const AddOptions& options) {
  return std::make_shared<AddStep>(std::move(second), options);
}

}  // namespace clfilter::detail
