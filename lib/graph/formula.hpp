// Arithmetic on one sample at a time, as data, so that it can join the launch before it.
#pragma once

#include <vector>

namespace clfilter::detail {

/// Of a sample x, a second value y and two numbers. cl/pointwise/formulas.cl has the arithmetic.
struct Formula {
  /// In the order of that file.
  enum class Kind {
    affine,
    add,
    multiply,
    divide,
    absolute,
    square_root,
    threshold,
    threshold_present,
    normalise,
    square,
    add_square,
    sharpen,
    mark_equal,
    mark_where,
    is_present,
    keep_missing,
    replace_missing,
    over_present,
    step_aside,
    round_between,
    share_of,
    at_most,
    at_least,
  };
  enum class AlphaFrom { formula, x, y };

  Kind kind;
  double a = 0;
  double b = 0;
  bool reads_second = false;  ///< y is the sample of a second image, and otherwise `a`.
  AlphaFrom alpha = AlphaFrom::formula;
};

/// Each takes the result of the one before as its x. They share one second image.
using Formulas = std::vector<Formula>;

/// In one launch.
constexpr std::size_t most_formulas = 8;

}  // namespace clfilter::detail
