#pragma once

#include "operations/footprint.hpp"

namespace clfilter::detail {

/// The edges of the bordered image, written out for a schedule that has no code for borders (cl/apron.cl).
class Apron {
 public:
  /// Queues the work of filling it.
  Apron(Session& session, SampleType real, const Footprint& footprint, const Schedule& schedule,
        const Plane& in, const Shape& out);

  /// cl/window.cl's APRONED_INPUT, for as long as this lives.
  Arguments input() const { return input_; }

 private:
  std::shared_ptr<Buffer> buffer_;
  Arguments input_;
};

}  // namespace clfilter::detail
