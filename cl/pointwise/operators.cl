// The operators of expressions: for each its name, and its value for the operands a, b and c. The host makes
// its list of operators and its own code from this file too.

#define TRUTH(condition) ((condition) ? ALL(1) : ALL(0))

#define EACH_OPERATOR(OPERATOR)                       \
  OPERATOR(zero, ALL(0))                              \
  OPERATOR(one, ALL(1))                               \
  OPERATOR(not_a_number, ALL(NAN))                    \
  OPERATOR(negate, -a)                                \
  OPERATOR(add, a + b)                                \
  OPERATOR(subtract, a - b)                           \
  OPERATOR(multiply, (a * b))                         \
  OPERATOR(divide, divide(a, b))                      \
  OPERATOR(divide_by_positive, quotient(a, b))        \
  OPERATOR(modulo, rest_of(a, b))                     \
  OPERATOR(multiply_add, fma(a, b, c))                \
  OPERATOR(less, TRUTH(a < b))                        \
  OPERATOR(at_most, TRUTH(a <= b))                    \
  OPERATOR(equal, TRUTH(a == b))                      \
  OPERATOR(unequal, TRUTH(a != b))                    \
  OPERATOR(is_nan, TRUTH(a != a))                     \
  OPERATOR(both, TRUTH(a != ALL(0) && b != ALL(0)))   \
  OPERATOR(either, TRUTH(a != ALL(0) || b != ALL(0))) \
  OPERATOR(choose, a != ALL(0) ? b : c)               \
  OPERATOR(least, b < a || b != b ? b : a)            \
  OPERATOR(greatest, b > a || b != b ? b : a)         \
  OPERATOR(absolute, fabs(a))                         \
  OPERATOR(round_down, whole_below(a))                \
  OPERATOR(round_to_even, nearest_whole(a))           \
  OPERATOR(square_root, square_root(a))               \
  OPERATOR(exponential, exponential(a))               \
  OPERATOR(logarithm, logarithm(a))                   \
  OPERATOR(logarithm_10, logarithm_10(a))             \
  OPERATOR(power, power(a, b))                        \
  OPERATOR(sine, turned_sine(a, ALL(0)))              \
  OPERATOR(cosine, turned_sine(a, ALL(1)))            \
  OPERATOR(angle, angle_of(a, b))                     \
  OPERATOR(hypotenuse, hypotenuse(a, b))
