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
    const double top = std::max({full_scale(source), range.high, -range.low});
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

  PerChannel<SradScale> scales(const Measurements& measurements) const {
    const PerChannel<Range> ranges = from_measurement<Range>(measurements, entry);
    const Domain usual = is_integer(source) ? Domain::exp : Domain::linear;
    const std::optional<Domain> domain = options.domain == Domain::automatic ? usual : options.domain;
    PerChannel<SradScale> all{};
    for (int c = 0; c < setup.channels; ++c)
      all[c] = scale_of(ranges[c], c < setup.diffusing ? domain : std::nullopt, source, setup.real);
    return all;
  }

  SradSetup setup;
  SradOptions options;
  SampleType source;  ///< The type of the pipeline's input.
  ImageNumber
      entry;  ///< The key of the first of the three nodes, which measures the ranges. The next measures Q.
};

class EnterDomain final : public Filter {
 public:
  explicit EnterDomain(const Diffusion& diffusion)
      : Filter({.name = "srad start", .measures = Measures::always}), diffusion_(diffusion) {}

  Measurement measure(Session& session, const Plane& part, const Region&) const override {
    return to_measurement(diffusion_.phases(session)->survey(part));
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Range>(first, second);
  }

  void run(const FilterCall& call) const override {
    call.state.reset();
    Speckle* first = call.uncut && diffusion_.measures_q() ? &call.state.emplace<Speckle>() : nullptr;
    diffusion_.phases(call.session)->enter(diffusion_.scales(call.measurements), call.in(), call.out, first);
  }

 private:
  Diffusion diffusion_;
};

/// Its state is the Speckle for the next iteration.
class Diffuse final : public Filter {
 public:
  explicit Diffuse(const Diffusion& diffusion)
      : Filter({.name = "srad",
                .halo = {.edge = Halo::Edge::bounded, .reach = {2, 2, 0}},
                .measures = diffusion.measures_q() ? Measures::when_cut : Measures::never}),
        diffusion_(diffusion) {}

  Measurement measure(Session& session, const Plane& part, const Region& region) const override {
    const Rect& wanted = diffusion_.setup.region;
    const Rect held = rect_within({}, region);
    const std::size_t left = std::max(wanted.x, held.x);
    const std::size_t top = std::max(wanted.y, held.y);
    const std::size_t right = std::min(wanted.x + wanted.width, held.x + held.width);
    const std::size_t bottom = std::min(wanted.y + wanted.height, held.y + held.height);
    if (left >= right || top >= bottom) return to_measurement(PerChannel<Moments>{});
    return to_measurement(
        diffusion_.phases(session)->measure(part, {left - held.x, top - held.y, right - left, bottom - top}));
  }
  Measurement merge(const Measurement& first, const Measurement& second) const override {
    return merged<Moments>(first, second);
  }

  void run(const FilterCall& call) const override {
    if (!call.state.has_value()) call.state = Speckle{first_q(call.measurements)};
    auto& speckle = std::any_cast<Speckle&>(call.state);
    const auto phases = diffusion_.phases(call.session);
    if (call.iteration == 0 && diffusion_.measures_q() && call.warn)
      warn_if_flat(phases->on_host(speckle), call.warn);
    phases->diffuse(speckle, factor(call.iteration), call.in(), call.out,
                    call.uncut && diffusion_.measures_q());
  }

 private:
  /// A given q0 is all in factor().
  PerChannel<double> first_q(const Measurements& measurements) const {
    if (diffusion_.measures_q())
      return diffusion_.setup.speckle_from(from_measurement<Moments>(measurements, diffusion_.entry + 1));
    PerChannel<double> ones{};
    std::fill_n(ones.begin(), diffusion_.setup.diffusing, 1);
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
    const int diffusing = diffusion_.setup.diffusing;
    const auto flat = std::count(q.begin(), q.begin() + diffusing, 0.0);
    if (flat == 0) return;
    warn(Message(cat("SRAD's region is flat (Q = 0), so ", flat == diffusing ? "the image" : "a channel",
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
    diffusion_.phases(call.session)->leave(diffusion_.scales(call.measurements), call.in(), call.out);
  }

 private:
  Diffusion diffusion_;
};

}  // namespace

void plan_diffusion(GraphBuilder& builder, std::int64_t iterations, const SradOptions& options) {
  const Shape shape = builder.shape();
  const Rect region = options.roi.value_or(Rect{0, 0, shape.width, shape.height});
  require_inside(region, shape);
  if (iterations == 0) return;
  const Diffusion diffusion{
      {builder.real(), shape.channels, shape.channels - (shape.alpha ? 1 : 0), options.lambda / 4, region},
      options,
      builder.pipeline_input().type,
      builder.next()};
  builder.add(std::make_shared<EnterDomain>(diffusion), builder.real());
  builder.add(std::make_shared<Diffuse>(diffusion), builder.real(), iterations);
  builder.add(std::make_shared<LeaveDomain>(diffusion), builder.result_type(builder.real()));
}

}  // namespace clfilter::detail
