#pragma once

#include "methods/common/window.hpp"

namespace clfilter::detail {

/// The edges of the bordered image, written out for a schedule that has no code for borders
/// (cl/common/apron.cl).
class Apron {
 public:
  /// Emits the launch that fills it.
  Apron(Lowering& lowering, SampleType real, const Neighbourhood& around, const Schedule& schedule,
        const Plane& in, const Shape& out);

  /// The input, the apron and its ApronLayout, for as long as this lives.
  Arguments input() const { return input_; }

 private:
  std::shared_ptr<Buffer> buffer_;
  Arguments input_;
};

}  // namespace clfilter::detail
