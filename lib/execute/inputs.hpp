// The images that a graph reads, wherever they are.
#pragma once

#include "context/session.hpp"
#include "graph/descriptor.hpp"
#include "values/waiting_image.hpp"

namespace clfilter::detail {

class InputImage {
 public:
  /// `waiting` holds the pixels, unless it is null.
  InputImage(ConstView whole, const WaitingImage* waiting = nullptr)
      : InputImage(whole, Region::whole(whole.shape()), whole.shape()) {
    waiting_ = waiting;
  }
  /// `part` holds `region` of an image of the shape `whole`.
  InputImage(ConstView part, const Region& region, const Shape& whole)
      : host_(part), held_(region), whole_(Region::whole(whole)) {}
  explicit InputImage(const Plane& whole) : InputImage(whole, Region::whole(whole.shape), whole.shape) {}
  InputImage(const Plane& part, const Region& region, const Shape& whole)
      : plane_(part), held_(region), whole_(Region::whole(whole)) {}

  const std::optional<ConstView>& host() const { return host_; }
  const std::optional<Plane>& plane() const { return plane_; }

  /// A region on the session's device, in the lowering's list. It may reach beyond the image, and then wraps
  /// around.
  Plane fetch(Session& session, Lowering& lowering, const Region& region) const;

  /// Gives back the memory of an image that waits in a file.
  void release() const {
    if (waiting_ != nullptr) waiting_->release();
  }

 private:
  Image gather(const Region& region) const;
  Plane gather_on_device(Lowering& lowering, const Plane& whole, const Region& region) const;

  std::optional<ConstView> host_;
  std::optional<Plane> plane_;
  Region held_;
  Region whole_;
  const WaitingImage* waiting_ = nullptr;
};

/// A plan's inputs after the first: the steps' second images.
std::vector<InputImage> second_images(const Engine& engine, const Steps& steps);

}  // namespace clfilter::detail
