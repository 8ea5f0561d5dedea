// Cuts a segment's image into bands that overlap by what its passes need.
#pragma once

#include "pipeline/segment.hpp"

namespace clfilter::detail {

/// An interval of one axis. Where the border wraps, it may reach beyond the image.
struct Span {
  Index begin;
  std::size_t size;
};

struct Band {
  Rect core;  ///< The output that it answers for.
  Span x;     ///< The input that it needs.
  Span y;
};

class Bands {
 public:
  /// As large as fit in `bytes`. Nothing, where not even the smallest does.
  static std::optional<Bands> within(const Segment& segment, std::size_t bytes);
  /// One band, which is the whole image.
  explicit Bands(const Segment& segment)
      : segment_(&segment), width_(segment.out.width), height_(segment.out.height) {}

  std::size_t count() const { return across() * divide_up(segment_->out.height, height_); }
  Band operator[](std::size_t index) const;

 private:
  std::size_t across() const { return divide_up(segment_->out.width, width_); }
  std::size_t bytes() const;
  bool shrink();

  const Segment* segment_;
  std::size_t width_;
  std::size_t height_;
};

/// The device memory that a segment needs for an input of this size.
std::size_t device_bytes(const Segment& segment, std::size_t width, std::size_t height);

/// The device memory that a plan takes without bands, with its weights and second images.
std::size_t wanted_bytes(const Plan& plan);

/// The band's input. It is a part of `image` or else, where it wraps, gathered in `storage`.
ConstView input_of(const Band& band, ConstView image, std::optional<Image>& storage);

}  // namespace clfilter::detail
