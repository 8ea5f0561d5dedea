#pragma once

#include <clfilter/image.hpp>

#include "platform/spill.hpp"

namespace clfilter::detail {

/// A whole image that waits to be read, as between two passes.
class WaitingImage {
 public:
  /// With `may_spill`, a large one lies in a temporary file.
  WaitingImage(const Shape& shape, bool may_spill) : shape_(shape) {
    constexpr std::size_t most_in_memory = std::size_t{32} << 20;
    if (may_spill && shape.bytes() > most_in_memory) {
      spill_ = std::make_unique<Spill>(shape.bytes());
    } else {
      image_.emplace(shape);
    }
  }

  View view() { return spill_ ? View(spill_->data(), shape_) : image_->view(); }
  const Shape& shape() const { return shape_; }
  /// To be called after each strip.
  void release() const {
    if (spill_) spill_->release();
  }

 private:
  Shape shape_;
  std::optional<Image> image_;
  std::unique_ptr<Spill> spill_;
};

}  // namespace clfilter::detail
