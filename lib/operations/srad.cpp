#include "operations/srad.hpp"

#include <clfilter/error.hpp>

namespace clfilter {
namespace detail {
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
    throw InvalidArgument(cat("SRAD's linear domain needs samples of 0 or more, but the image holds ",
                              range.low, "; use the domain exp"));
  }
  // A power of two changes no bit but the exponent.
  const double largest = std::max(range.high, -range.low);
  const int shift =
      largest == 0 ? 0 : std::min(27 - std::ilogb(largest), real == SampleType::f64 ? 1022 : 126);
  return {0, std::ldexp(1, shift), std::ldexp(1, -shift), range.low, range.high};
}

/// What the three passes of one run share.
class Diffusion {
 public:
  Diffusion(const Plan& plan, const SradOptions& options, const std::optional<SradPart>& part)
      : options_(options),
        part_(part),
        source_(part ? part->source : plan.input.type),
        region_(options.roi && !part ? *options.roi : Rect{0, 0, plan.shape.width, plan.shape.height}),
        setup_{plan.real, plan.shape.channels, plan.shape.channels - (plan.shape.alpha ? 1 : 0),
               options.lambda / 4, region_.width * region_.height},
        warn_(plan.warn),
        ranges_(part ? part->ranges : PerChannel<Range>{}) {
    require_inside(region_, plan.shape);
  }

  bool measures() const { return !options_.q0 && !part_; }

  void survey(Session& session, const Plane& in) {
    const PerChannel<Range> found = work(session).survey(session, in);
    for (int c = 0; c < setup_.channels; ++c) ranges_[c].include(found[c]);
  }

  void enter(Session& session, const Plane& in, const Plane& out, const Placement& at) {
    work(session).enter(session, scales(), in, out, tally(at, 0));
  }

  void iterate(Session& session, const Plane& in, const Plane& out, const Placement& at) {
    if (at.round == 0 && at.first && measures() && warn_) warn_if_flat(session);
    work(session).diffuse(session, at.round, factor(part_ ? part_->iteration : at.round), in, out,
                          tally(at, at.round + 1));
  }

  void leave(Session& session, const Plane& in, const Plane& out, const Placement&) {
    work(session).leave(session, scales(), in, out);
  }

 private:
  SradWork& work(Session& session) {
    if (work_) return *work_;
    work_ = session.on_reference() ? make_srad_reference(setup_) : make_srad_programs(setup_);
    PerChannel<double> q{};
    for (int c = 0; c < setup_.diffusing; ++c) q[c] = part_ && !options_.q0 ? part_->speckle[c] : 1;
    if (!measures()) work_->set_speckle(session, q);
    return *work_;
  }

  PerChannel<SradScale> scales() const {
    const Domain usual = is_integer(source_) ? Domain::exp : Domain::linear;
    const std::optional<Domain> domain = options_.domain == Domain::automatic ? usual : options_.domain;
    PerChannel<SradScale> scales{};
    for (int c = 0; c < setup_.channels; ++c)
      scales[c] = scale_of(ranges_[c], c < setup_.diffusing ? domain : std::nullopt, source_, setup_.real);
    return scales;
  }

  /// A given Q is cut to 24 bits and to the range of a measured one.
  double factor(std::int64_t iteration) const {
    if (!options_.q0) return 1;
    const double q = *options_.q0 * std::exp(-options_.decay * static_cast<double>(iteration));
    return q * q < 0x1p-60 ? 0 : static_cast<float>(std::min(q * q, 0x1p30));
  }

  std::optional<Tally> tally(const Placement& at, std::int64_t iteration) const {
    if (!measures()) return std::nullopt;
    const std::size_t left = std::max(region_.x, at.core.x);
    const std::size_t top = std::max(region_.y, at.core.y);
    const std::size_t right = std::min(region_.x + region_.width, at.core.x + at.core.width);
    const std::size_t bottom = std::min(region_.y + region_.height, at.core.y + at.core.height);
    const bool meets = left < right && top < bottom;
    return Tally{meets ? Rect{left - at.x, top - at.y, right - left, bottom - top} : Rect{}, at.first,
                 iteration};
  }

  void warn_if_flat(Session& session) {
    const PerChannel<double> q = work(session).speckle(session, 0);
    const auto flat = std::count(q.begin(), q.begin() + setup_.diffusing, 0.0);
    if (flat == 0) return;
    warn_(cat("SRAD's region is flat (Q = 0), so ", flat == setup_.diffusing ? "the image" : "a channel",
              " stays as it is; choose a region with speckle (--roi), or give --q0"));
  }

  SradOptions options_;
  std::optional<SradPart> part_;
  SampleType source_;
  Rect region_;
  SradSetup setup_;
  std::function<void(const std::string&)> warn_;
  PerChannel<Range> ranges_;
  std::unique_ptr<SradWork> work_;
};

class SradPass final : public Pass {
 public:
  using Phase = void (Diffusion::*)(Session&, const Plane&, const Plane&, const Placement&);

  SradPass(const Needs& what, std::shared_ptr<Diffusion> diffusion, Phase phase)
      : Pass(what), diffusion_(std::move(diffusion)), phase_(phase) {}

  void inspect(Session& session, const Plane& in) override { diffusion_->survey(session, in); }
  void run(Session& session, const Plane& in, const Plane& out, const Placement& at) override {
    ((*diffusion_).*phase_)(session, in, out, at);
  }

 private:
  std::shared_ptr<Diffusion> diffusion_;
  Phase phase_;
};

class SradStep final : public Step {
 public:
  SradStep(std::int64_t iterations, const SradOptions& options, const std::optional<SradPart>& part)
      : iterations_(iterations), options_(options), part_(part) {
    if (iterations < 0) throw InvalidArgument(cat("SRAD takes 0 or more iterations, not ", iterations));
    if (!(options.lambda > 0 && options.lambda <= 1))
      throw InvalidArgument(cat("lambda must be in (0, 1], not ", options.lambda));
    if (options.q0 && require_finite(*options.q0, "q0") <= 0)
      throw InvalidArgument(cat("q0 must be above 0, not ", *options.q0));
    if (require_finite(options.decay, "the decay") < 0)
      throw InvalidArgument(cat("the decay must be 0 or more, not ", options.decay));
    if (options.q0 && options.roi)
      throw InvalidArgument("q0 stands in for measuring a region; give q0 or the region, not both");
    if (!options.q0 && options.decay != 0) throw InvalidArgument("the decay applies to q0; give q0 too");
  }

  void plan(Plan& plan, std::optional<SampleType> out) const override {
    const auto diffusion = std::make_shared<Diffusion>(plan, options_, part_);
    const auto add = [&](SradPart::Kind kind, Pass::Needs needs, SradPass::Phase phase, SampleType type,
                         std::int64_t rounds) {
      needs.reach.edge = Reach::Edge::bounded;
      needs.stateful = true;
      if (iterations_ > 0 && (!part_ || part_->kind == kind))
        plan.add(std::make_shared<SradPass>(needs, diffusion, phase), type, rounds);
    };
    const bool barrier = diffusion->measures();
    add(SradPart::Kind::enter, {.name = "srad start", .inspects = !part_, .barrier = barrier},
        &Diffusion::enter, plan.real, 1);
    add(SradPart::Kind::iterate, {.name = "srad", .reach = {.x = 2, .y = 2}, .barrier = barrier},
        &Diffusion::iterate, plan.real, iterations_);
    add(SradPart::Kind::leave, {.name = "srad end"}, &Diffusion::leave, out.value_or(plan.real), 1);
  }

 private:
  std::int64_t iterations_;
  SradOptions options_;
  std::optional<SradPart> part_;
};

}  // namespace

SharedStep make_srad(std::int64_t iterations, const SradOptions& options) {
  return std::make_shared<SradStep>(iterations, options, std::nullopt);
}

SharedStep make_srad_part(const SradPart& part, const SradOptions& options) {
  return std::make_shared<SradStep>(1, options, part);
}

}  // namespace detail

Domain parse_domain(std::string_view text) {
  const std::string name = detail::lower_case(text);
  if (name == "auto") return Domain::automatic;
  if (name == "exp") return Domain::exp;
  if (name == "linear") return Domain::linear;
  throw InvalidArgument(detail::cat("unknown domain ", detail::in_quotes(text), "; use auto, exp or linear"));
}

}  // namespace clfilter
