#include "files/inks.hpp"

#include <lcms2.h>

namespace clfilter::detail {
namespace {

template <class Sample>
void mix_ideal_inks(const Sample* from, Sample* to, std::size_t pixels, bool are_inverted, bool has_alpha) {
  constexpr std::uint64_t white = std::numeric_limits<Sample>::max();
  const auto light = [&](Sample ink) { return are_inverted ? ink : white - ink; };
  for (; pixels-- > 0; from += has_alpha ? 5 : 4) {
    for (int c = 0; c < 3; ++c)
      *to++ = static_cast<Sample>((light(from[c]) * light(from[3]) + white / 2) / white);
    if (has_alpha) *to++ = from[4];
  }
}

}  // namespace

Inks::Inks(const std::vector<std::byte>& profile, SampleType type, bool are_inverted, bool has_alpha,
           Warnings& warnings)
    : type_(type), are_inverted_(are_inverted), has_alpha_(has_alpha) {
  if (profile.empty()) return;
  using Profile = std::unique_ptr<void, decltype(&cmsCloseProfile)>;
  const Profile inks(cmsOpenProfileFromMem(profile.data(), profile.size()), cmsCloseProfile);
  const Profile screen(cmsCreate_sRGBProfile(), cmsCloseProfile);
  const cmsUInt32Number common = BYTES_SH(size_of(type)) | EXTRA_SH(has_alpha ? 1U : 0U);
  void* transform = !inks ? nullptr
                          : cmsCreateTransform(inks.get(),
                                               COLORSPACE_SH(PT_CMYK) | CHANNELS_SH(4) |
                                                   FLAVOR_SH(are_inverted ? 1U : 0U) | common,
                                               screen.get(), COLORSPACE_SH(PT_RGB) | CHANNELS_SH(3) | common,
                                               INTENT_PERCEPTUAL, cmsFLAGS_NOCACHE | cmsFLAGS_COPY_ALPHA);
  if (transform != nullptr) transform_ = {transform, cmsDeleteTransform};
  if (transform == nullptr)
    warnings.emplace_back(
        "the colour profile is damaged or not for CMYK, so the colours are only approximate");
}

void Inks::to_rgb(const std::byte* from, std::byte* to, std::size_t pixels) const {
  if (transform_) return cmsDoTransform(transform_.get(), from, to, pixels);
  if (type_ == SampleType::u8)
    return mix_ideal_inks(reinterpret_cast<const std::uint8_t*>(from), reinterpret_cast<std::uint8_t*>(to),
                          pixels, are_inverted_, has_alpha_);
  mix_ideal_inks(reinterpret_cast<const std::uint16_t*>(from), reinterpret_cast<std::uint16_t*>(to), pixels,
                 are_inverted_, has_alpha_);
}

}  // namespace clfilter::detail
