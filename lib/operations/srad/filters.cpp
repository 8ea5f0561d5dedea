#include "operations/srad/filters.hpp"

#include <clfilter/error.hpp>

#include "operations/alpha/hiding.hpp"
#include "operations/program/window_program.hpp"
#include "operations/srad/diffusion.hpp"
#include "primitives/function/built_in.hpp"
#include "primitives/srad/histogram.hpp"
#include "primitives/srad/phases.hpp"
#include "values/device_code.hpp"

namespace clfilter::detail {
namespace {

class EnterDomain final : public Filter {
 public:
  explicit EnterDomain(const Diffusion& diffusion)
      : Filter({.name = "srad start", .measures = Measures::always}), diffusion_(diffusion) {}

  Measurement measure(const MeasureCall& call) const override {
    return diffusion_.measurement_of(diffusion_.phases(call.lowering)->survey(call.in()), call.region);
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Range>(first, second, diffusion_.all_channels());
  }

  void run(const FilterCall& call) const override {
    call.state.reset();
    Speckle* first = diffusion_.measures_as_it_goes(call) ? &call.state.emplace<Speckle>() : nullptr;
    diffusion_.phases(call.lowering)->enter(diffusion_.scales(call), call.in(), call.out, first);
  }

 private:
  Diffusion diffusion_;
};

/// Its state is the Speckle for the next iteration.
class Diffuse final : public Filter {
 public:
  explicit Diffuse(const Diffusion& diffusion)
      : Filter({.name = "srad",
                .halo = diffusion.halo(),
                .measures = diffusion.measures_q() ? Measures::when_cut : Measures::never}),
        diffusion_(diffusion) {}

  Measurement measure(const MeasureCall& call) const override {
    const Rect& wanted = diffusion_.setup.region;
    const std::array begins{wanted.x, wanted.y, wanted.z};
    const std::array sizes{wanted.width, wanted.height, wanted.depth};
    Region common = call.region;
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const Index begin = std::max(static_cast<Index>(begins[axis]), call.region.axes[axis].begin);
      const Index end =
          std::min(static_cast<Index>(begins[axis] + sizes[axis]), call.region.axes[axis].end());
      if (begin >= end) return diffusion_.measurement_of(PerChannel<Moments>{}, call.region);
      common.axes[axis] = {begin, static_cast<std::size_t>(end - begin)};
    }
    Rect area = rect_within(call.region, common);
    area.frames = call.in().shape.frames;
    return diffusion_.measurement_of(diffusion_.phases(call.lowering)->measure(call.in(), area), call.region);
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Moments>(first, second, diffusion_.all_channels());
  }

  void run(const FilterCall& call) const override {
    if (!call.state.has_value() || diffusion_.setup.has_missing) call.state = Speckle{q_for(call)};
    auto& speckle = std::any_cast<Speckle&>(call.state);
    // The last iteration leaves Q as it is, and so the device need not stand still while that is read.
    const bool is_last = call.iteration + 1 == diffusion_.iterations;
    if (diffusion_.measures_q() && !is_last) diffusion_.tell_of(call, speckle, call.iteration);
    diffusion_.phases(call.lowering)
        ->diffuse(speckle, factor(call.iteration), call.in(), call.out,
                  diffusion_.measures_as_it_goes(call) && !is_last);
    if (diffusion_.measures_q() && is_last) diffusion_.tell_of(call, speckle, call.iteration);
  }

 private:
  /// A given q0 is all in factor().
  PerChannel<double> q_for(const FilterCall& call) const {
    if (diffusion_.measures_q() && call.uncut)
      return diffusion_.setup.speckle_from(
          diffusion_.phases(call.lowering)->measure(call.in(), diffusion_.setup.region));
    if (diffusion_.measures_q())
      return diffusion_.setup.speckle_from(diffusion_.measured_for<Moments>(call, diffusion_.entry + 1));
    PerChannel<double> ones(call.in().shape.frames * call.in().shape.channels);
    for (std::size_t c = 0; c < ones.size(); ++c) ones[c] = diffusion_.setup.diffuses(c) ? 1 : 0;
    return ones;
  }

  /// A given Q is cut to 24 bits and to the range of a measured one.
  double factor(std::int64_t iteration) const {
    const SradOptions& options = diffusion_.options;
    if (!options.q0) return 1;
    const double q = *options.q0 * device_code::exponential(-options.decay * static_cast<double>(iteration));
    return q * q < 0x1p-60 ? 0 : static_cast<float>(std::min(q * q, 0x1p30));
  }

  Diffusion diffusion_;
};

/// One iteration on its second input. Its first is that input's local variation, whose median is Q.
class DiffuseByMedian final : public Filter {
 public:
  DiffuseByMedian(const Diffusion& diffusion, std::int64_t iteration, ImageNumber key)
      : Filter({.name = "srad",
                .halo = diffusion.halo(),
                .measures = Measures::always,
                .reported_with = diffusion.entry + 2}),
        diffusion_(diffusion),
        iteration_(iteration),
        key_(key) {}

  Measurement measure(const MeasureCall& call) const override {
    return diffusion_.measurement_of(count_variations(call.lowering, call.in()), call.region);
  }

  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Histogram>(first, second, diffusion_.all_channels());
  }

  void run(const FilterCall& call) const override {
    Speckle speckle;
    for (const Histogram& histogram : diffusion_.measured_for<Histogram>(call, key_))
      speckle.q.push_back(diffusion_.setup.diffuses(speckle.q.size()) ? histogram.median() : 0);
    diffusion_.tell_of(call, speckle, iteration_);
    diffusion_.phases(call.lowering)->diffuse(speckle, 1, call.inputs[1], call.out, false);
  }

 private:
  Diffusion diffusion_;
  std::int64_t iteration_;
  ImageNumber key_;
};

void add_iterations_by_median(GraphBuilder& builder, const Diffusion& diffusion) {
  // Each iteration is two nodes of the plan.
  constexpr std::int64_t most_iterations = 2000;
  if (diffusion.iterations > most_iterations)
    throw InvalidArgument(Message(cat("there are at most ", most_iterations, " iterations with "))
                          << Mention{"roi", "auto"});
  const Footprint window = Footprint(diffusion.setup.is_volume ? 3 : 5).for_image(diffusion.whole);
  for (std::int64_t iteration = 0; iteration < diffusion.iterations; ++iteration) {
    const ImageNumber j = builder.current();
    add_window_program(builder,
                       {"srad variation",
                        local_variation_function,
                        window,
                        Border::clamp,
                        {0, 0},
                        false,
                        true,
                        diffusion.entry + 1},
                       builder.real());
    builder.add(std::make_shared<DiffuseByMedian>(diffusion, iteration, builder.next()),
                {builder.current(), j}, builder.real());
  }
}

class LeaveDomain final : public Filter {
 public:
  explicit LeaveDomain(const Diffusion& diffusion) : Filter({.name = "srad end"}), diffusion_(diffusion) {}

  void run(const FilterCall& call) const override {
    call.state.reset();
    diffusion_.phases(call.lowering)->leave(diffusion_.scales(call), call.in(), call.out);
  }

 private:
  Diffusion diffusion_;
};

}  // namespace

void plan_diffusion(GraphBuilder& builder, std::int64_t iterations, const SradOptions& options) {
  const Shape shape = builder.shape();
  Rect region = options.roi.value_or(Rect{0, 0, shape.width, shape.height});
  if (region.frame != 0 || region.frames != 0)
    throw InvalidArgument("SRAD's region is the same in every frame, and names none");
  require_inside(region, shape);
  region.depth = with_size(shape, region).depth;
  if (iterations == 0) return;
  // Nothing flows to or from a hidden pixel, as if it were missing.
  const ImageNumber before = builder.current();
  if (shape.alpha) hide_colours(builder, NAN);
  const int channels = channels_at_once(shape);
  const Diffusion diffusion{{builder.real(), channels, channels - (shape.alpha && channels > 1 ? 1 : 0),
                             shape.is_volume(), options.lambda / (shape.is_volume() ? 6 : 4), region,
                             shape.alpha || (builder.missing && !is_integer(shape.type))},
                            builder.shape(),
                            options,
                            iterations,
                            builder.pipeline_input().type,
                            builder.next()};
  builder.add(std::make_shared<EnterDomain>(diffusion), builder.real());
  if (options.automatic_roi) {
    add_iterations_by_median(builder, diffusion);
  } else {
    builder.add(std::make_shared<Diffuse>(diffusion), builder.real(), iterations);
  }
  const SampleType type = builder.result_type(builder.real());
  builder.add(std::make_shared<LeaveDomain>(diffusion), shape.alpha ? builder.real() : type);
  if (shape.alpha) restore_hidden(builder, before, {}, type);
}

}  // namespace clfilter::detail
