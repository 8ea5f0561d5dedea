#include "operations/srad/filters.hpp"

#include <clfilter/error.hpp>

#include "operations/srad/phases.hpp"

namespace clfilter::detail {
namespace {

/// `domain` is nothing for alpha, which is only copied.
SradScale scale_of(const Range& range, std::optional<Domain> domain, SampleType source, SampleType real) {
  for (const double end : {range.low, range.high}) {
    if (!std::isfinite(end))
      throw InvalidArgument(
          cat("SRAD needs finite samples, but the image holds ", std::isnan(end) ? "NaN" : cat(end)));
  }
  if (domain == Domain::exp) {
    // Few 32-bit images come near their type's range.
    const double top = std::max({is_wide_integer(source) ? 1 : full_scale(source), range.high, -range.low});
    return {1, 1 / top, top, range.low, range.high};
  }
  if (domain && range.low < 0) {
    throw InvalidArgument(Message(cat("SRAD's linear domain needs samples of 0 or more, but the image holds ",
                                      range.low, "; use "))
                          << Mention{"domain", "exp"});
  }
  // A power of two changes no bit but the exponent.
  const double largest = std::max(range.high, -range.low);
  const int shift =
      largest == 0 ? 0 : std::min(27 - std::ilogb(largest), real == SampleType::f64 ? 1022 : 126);
  return {0, std::ldexp(1, shift), std::ldexp(1, -shift), range.low, range.high};
}

/// What the three filters of a step have in common.
struct Diffusion {
  std::unique_ptr<SradPhases> phases(Session& session) const {
    return session.on_reference() ? make_srad_reference(session, setup) : make_srad_programs(session, setup);
  }

  bool measures_q() const { return !options.q0; }

  /// The measurement of the whole image in which `values`, those of a region's frames, are all that has been
  /// seen.
  template <class Value>
  Measurement measurement_of(const PerChannel<Value>& values, const Region& region) const {
    PerChannel<Value> all(all_channels());
    std::ranges::copy(values, all.begin() + region.axes[3].begin * whole.channels);
    return to_measurement(all);
  }

  /// The part of a measurement that is about a call's frames.
  template <class Value>
  PerChannel<Value> measured_for(const FilterCall& call, std::size_t key) const {
    if (!call.measurements.contains(key))
      throw InvalidArgument(cat("the pass needs the measurement with the key ", key));
    const PerChannel<Value> all = from_measurement<Value>(call.measurements.at(key), all_channels());
    const Region::Interval& frames = call.placement.held.axes[3];
    return {all.begin() + frames.begin * whole.channels, all.begin() + frames.end() * whole.channels};
  }

  PerChannel<SradScale> scales(const FilterCall& call) const {
    const Domain usual = is_integer(source) ? Domain::exp : Domain::linear;
    const std::optional<Domain> domain = options.domain == Domain::automatic ? usual : options.domain;
    PerChannel<SradScale> all;
    for (const Range& range : measured_for<Range>(call, entry))
      all.push_back(scale_of(range, setup.diffuses(all.size()) ? domain : std::nullopt, source, setup.real));
    return all;
  }

  std::size_t all_channels() const { return whole.frames * whole.channels; }

  SradSetup setup;
  Shape whole;
  SradOptions options;
  SampleType source;  ///< The type of the pipeline's input.
  ImageNumber
      entry;  ///< The key of the first of the three nodes, which measures the ranges. The next measures Q.
};

class EnterDomain final : public Filter {
 public:
  explicit EnterDomain(const Diffusion& diffusion)
      : Filter({.name = "srad start", .measures = Measures::always}), diffusion_(diffusion) {}

  Measurement measure(Session& session, const Plane& part, const Region& region) const override {
    return diffusion_.measurement_of(diffusion_.phases(session)->survey(part), region);
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Range>(first, second, diffusion_.all_channels());
  }

  void run(const FilterCall& call) const override {
    call.state.reset();
    Speckle* first = call.uncut && diffusion_.measures_q() ? &call.state.emplace<Speckle>() : nullptr;
    diffusion_.phases(call.session)->enter(diffusion_.scales(call), call.in(), call.out, first);
  }

 private:
  Diffusion diffusion_;
};

/// Its state is the Speckle for the next iteration.
class Diffuse final : public Filter {
 public:
  explicit Diffuse(const Diffusion& diffusion)
      : Filter({.name = "srad",
                .halo = {.edge = Halo::Edge::bounded, .reach = {2, 2, diffusion.setup.is_volume ? 2U : 0U}},
                .measures = diffusion.measures_q() ? Measures::when_cut : Measures::never}),
        diffusion_(diffusion) {}

  Measurement measure(Session& session, const Plane& part, const Region& region) const override {
    const Rect& wanted = diffusion_.setup.region;
    const std::array begins{wanted.x, wanted.y, wanted.z};
    const std::array sizes{wanted.width, wanted.height, wanted.depth};
    Region common = region;
    for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
      const Index begin = std::max(static_cast<Index>(begins[axis]), region.axes[axis].begin);
      const Index end = std::min(static_cast<Index>(begins[axis] + sizes[axis]), region.axes[axis].end());
      if (begin >= end) return diffusion_.measurement_of(PerChannel<Moments>{}, region);
      common.axes[axis] = {begin, static_cast<std::size_t>(end - begin)};
    }
    Rect area = rect_within(region, common);
    area.frames = part.shape.frames;
    return diffusion_.measurement_of(diffusion_.phases(session)->measure(part, area), region);
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Moments>(first, second, diffusion_.all_channels());
  }

  void run(const FilterCall& call) const override {
    if (!call.state.has_value()) call.state = Speckle{first_q(call)};
    auto& speckle = std::any_cast<Speckle&>(call.state);
    const auto phases = diffusion_.phases(call.session);
    if (call.iteration == 0 && diffusion_.measures_q() && call.warn)
      warn_if_flat(phases->on_host(speckle, call.in().shape.frames), call.warn);
    phases->diffuse(speckle, factor(call.iteration), call.in(), call.out,
                    call.uncut && diffusion_.measures_q());
  }

 private:
  /// A given q0 is all in factor().
  PerChannel<double> first_q(const FilterCall& call) const {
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
    const double q = *options.q0 * std::exp(-options.decay * static_cast<double>(iteration));
    return q * q < 0x1p-60 ? 0 : static_cast<float>(std::min(q * q, 0x1p30));
  }

  void warn_if_flat(const PerChannel<double>& q, const std::function<void(const Message&)>& warn) const {
    const SradSetup& setup = diffusion_.setup;
    const auto alphas = std::ssize(q) / setup.channels * (setup.channels - setup.diffusing);
    const auto zeros = std::ranges::count(q, 0.0);
    if (zeros == alphas) return;
    const char* part = diffusion_.whole.frames > 1 ? "a frame or a channel"
                       : zeros == std::ssize(q) && q.size() == diffusion_.all_channels() ? "the image"
                                                                                         : "a channel";
    warn(Message(cat("SRAD's region is flat (Q = 0), so ", part,
                     " stays as it is; choose a region with speckle ("))
         << Mention{"roi"} << "), or give " << Mention{"q0"});
  }

  Diffusion diffusion_;
};

class LeaveDomain final : public Filter {
 public:
  explicit LeaveDomain(const Diffusion& diffusion) : Filter({.name = "srad end"}), diffusion_(diffusion) {}

  void run(const FilterCall& call) const override {
    call.state.reset();
    diffusion_.phases(call.session)->leave(diffusion_.scales(call), call.in(), call.out);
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
  const int channels = channels_at_once(shape);
  const Diffusion diffusion{{builder.real(), channels, channels - (shape.alpha ? 1 : 0), shape.is_volume(),
                             options.lambda / (shape.is_volume() ? 6 : 4), region},
                            shape,
                            options,
                            builder.pipeline_input().type,
                            builder.next()};
  builder.add(std::make_shared<EnterDomain>(diffusion), builder.real());
  builder.add(std::make_shared<Diffuse>(diffusion), builder.real(), iterations);
  builder.add(std::make_shared<LeaveDomain>(diffusion), builder.result_type(builder.real()));
}

}  // namespace clfilter::detail
