#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// The samples that become the range of the output's type, which for floats is 0 to 1.
struct Stretch {
  explicit Stretch(const GraphBuilder& builder)
      : lowest(is_integer(builder.output_type()) ? lowest_of(builder.output_type()) : 0),
        length((full_scale(builder.output_type()) - lowest) / builder.output_gain()) {}

  /// Maps `low` and `high` to the two ends.
  Expression from(const Expression& low, const Expression& high) const {
    // Halves keep the widest range finite.
    const Expression half = 0.5;
    const Expression start = low * -0.5;
    return multiply_add(multiply_add(first_sample(), half, start) / multiply_add(high, half, start), length,
                        lowest);
  }

  double lowest, length;
};

}  // namespace clfilter::detail
