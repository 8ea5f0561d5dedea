// What the programs for windows share.
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

/// Rows share nothing under a window of one row, and a long row has no others. A group then takes one row.
inline Schedule flattened_for(const Schedule& schedule, Window window, const Shape& out) {
  return window.height == 1 || is_long_row(out) ? schedule.flattened() : schedule;
}

/// The samples that a block needs before and after its own in a row, in whole units.
struct Margins {
  Margins(const Neighbourhood& around, int channels, int unit);

  int left;
  int right;
};

/// The bytes of a key in a CPU's vectors (cl/common/keys.cl). Those of integers are as narrow as the samples.
inline int vector_key_size(SampleType type) {
  return static_cast<int>(size_of(is_integer(type) ? type : real_for(type)));
}

/// CHANNELS, IN_TYPE and OUT_TYPE, for a program from one plane to another.
Constants sample_constants(const Plane& in, const Plane& out);

/// What cl/common/window.cl needs.
Constants window_constants(const Neighbourhood& around, const Margins& margins, const Plane& in,
                           const Plane& out);

/// The arguments from which a program makes its Source (cl/common/border.cl).
Arguments bordered_input(SampleType real, const Plane& in, const Border& border);

/// A copy as `real` of all that the windows of a result of this shape reach. It starts at the corner of the
/// first window. Beyond its edges there is room for a pixel before each row and for a vector after it, and
/// for `spare_rows`.
Plane padded_copy(Lowering& lowering, SampleType real, const Plane& in, const Neighbourhood& around,
                  const Shape& result, int spare_rows = 0);

/// Under the border `keep`, copies the pixels that have no whole window.
void keep_rim(Lowering& lowering, SampleType real, const Neighbourhood& around, const Plane& in,
              const Plane& out);

}  // namespace clfilter::detail
