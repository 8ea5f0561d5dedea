#include "context/session.hpp"

namespace clfilter::detail {

Session::~Session() {
  try {
    if (!is_left_running_) queue_->finish();
    engine_.memory.settle(*queue_);
    engine_.give_back(std::move(queue_));
  } catch (const std::exception&) {
    // Work that succeeds has waited for the queue itself, so an error is already on its way. The queue is not
    // used again.
    engine_.memory.settle(*queue_);
  }
}

void Session::hold(std::shared_ptr<const void> resource) {
  if (std::ranges::find(held_, resource) == held_.end()) held_.push_back(std::move(resource));
}

Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue) {
  const std::size_t pitch = image_pitch(shape);
  return Plane::filling(engine.memory.allocate(pitch * all_rows(shape), queue), shape, pitch);
}

}  // namespace clfilter::detail
