#include "operations/srad/diffusion.hpp"

namespace clfilter::detail {
namespace {

/// `domain` is nothing for alpha, which is only copied.
SradScale scale_of(const Range& range, std::optional<Domain> domain, SampleType source, SampleType real) {
  if (range.low > range.high) return {0, 1, 1, 0, 0};  // All samples are missing.
  for (const double end : {range.low, range.high}) {
    if (std::isnan(end))
      throw InvalidArgument(
          Message("SRAD needs finite samples, but the image holds NaN; if that marks missing samples, use ")
          << Mention{"nodata", "nan"});
    if (std::isinf(end)) throw InvalidArgument(cat("SRAD needs finite samples, but the image holds ", end));
  }
  if (domain == Domain::exp) {
    // Few 32-bit images come near their type's range.
    const double top = std::max({is_wide_integer(source) ? 1 : full_scale(source), range.high, -range.low});
    return {1, 1 / top, top, range.low, range.high};
  }
  if (domain && range.low < 0) {
    const std::string low = real == SampleType::f32 ? cat(static_cast<float>(range.low)) : cat(range.low);
    throw InvalidArgument(Message(cat("SRAD's linear domain needs samples of 0 or more, but the image holds ",
                                      low, "; if that marks missing samples, use "))
                          << Mention{"nodata", low} << ", and if the samples are logarithms, "
                          << Mention{"domain", "exp"});
  }
  // A power of two changes no bit but the exponent.
  const double largest = std::max(range.high, -range.low);
  const int shift =
      largest == 0 ? 0 : std::min(27 - std::ilogb(largest), real == SampleType::f64 ? 1022 : 126);
  return {0, std::ldexp(1, shift), std::ldexp(1, -shift), range.low, range.high};
}

void warn_if_flat(const Diffusion& diffusion, const PerChannel<double>& q,
                  const std::function<void(const Message&)>& warn) {
  const SradSetup& setup = diffusion.setup;
  const auto alphas = std::ssize(q) / setup.channels * (setup.channels - setup.diffusing);
  const auto zeros = std::ranges::count(q, 0.0);
  if (zeros == alphas) return;
  const char* part = diffusion.whole.frames > 1                                       ? "a frame or a channel"
                     : zeros == std::ssize(q) && q.size() == diffusion.all_channels() ? "the image"
                                                                                      : "a channel";
  warn(Message(
           cat("SRAD's region is flat (Q = 0), so ", part, " stays as it is; choose a region with speckle ("))
       << Mention{"roi"} << "), or give " << Mention{"q0"});
}

}  // namespace

PerChannel<SradScale> Diffusion::scales(const FilterCall& call) const {
  const Domain usual = is_integer(source) ? Domain::exp : Domain::linear;
  const std::optional<Domain> domain = options.domain == Domain::automatic ? usual : options.domain;
  PerChannel<SradScale> all;
  for (const Range& range : measured_for<Range>(call, entry))
    all.push_back(scale_of(range, setup.diffuses(all.size()) ? domain : std::nullopt, source, setup.real));
  return all;
}

void Diffusion::tell_of(const FilterCall& call, const Speckle& speckle, std::int64_t iteration) const {
  const bool warns = iteration == 0 && call.warn;
  const bool notes =
      (iteration == 0 || iteration + 1 == iterations) && call.note && call.placement.held.axes[3].begin == 0;
  if (!warns && !notes) return;
  const PerChannel<double> q = phases(call.lowering)->on_host(speckle, call.in().shape.frames);
  if (warns) warn_if_flat(*this, q, call.warn);
  if (!notes) return;
  std::string text = "Q";
  for (int c = 0; c < setup.diffusing; ++c) text += cat(" ", with_digits(q[c], 3));
  call.note(text);
}

}  // namespace clfilter::detail
