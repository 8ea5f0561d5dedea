#pragma once

#include "files/codecs.hpp"

namespace clfilter::detail {

/// Turns CMYK of u8 or u16 into sRGB: through its profile, or without one as if the inks were ideal.
class Inks {
 public:
  /// `are_inverted` says that 0 is full ink. Alpha follows the inks, and is copied.
  Inks(const std::vector<std::byte>& profile, SampleType type, bool are_inverted, bool has_alpha,
       Warnings& warnings);

  /// Threads may share it.
  void to_rgb(const std::byte* from, std::byte* to, std::size_t pixels) const;

 private:
  std::shared_ptr<void> transform_;
  SampleType type_;
  bool are_inverted_, has_alpha_;
};

}  // namespace clfilter::detail
