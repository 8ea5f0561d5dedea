// The types that programs compute in, and the arithmetic that is the same on every device.
//
// REAL_SIZE  4 or 8: `real` is float or double.
// LANES      `lanes` holds this many neighbouring samples: 1 on a GPU, a vector register's worth on a CPU.

#define PASTE_NOW(a, b) a##b
#define PASTE(a, b) PASTE_NOW(a, b)
#define ROUND_UP(n, unit) (((n) + (unit)-1) / (unit) * (unit))
#define LARGER(a, b) ((a) > (b) ? (a) : (b))
#define SMALLER(a, b) ((a) < (b) ? (a) : (b))

#if LANES == 1
#define WIDE(type) type
#define CONVERT(type, value) ((type)(value))
#define FIRST_LANE(value) (value)
#else
#define WIDE(type) PASTE(type, LANES)
#define FIRST_LANE(value) (value).s0
// PoCL's convert_*() and vload*() take vectors apart, so the compiler's own forms stand in for them.
#define CONVERT(type, value) __builtin_convertvector(value, WIDE(type))
#endif

#if REAL_SIZE == 8
#define real double
#define integer long
#define INTEGER_MAX 0x7fffffffffffffffL
#define BY_SIZE(for_float, for_double) (for_double)
#else
#define real float
#define integer int
#define INTEGER_MAX 0x7fffffff
#define BY_SIZE(for_float, for_double) (for_float)
#endif
// Adding it rounds to a whole number, which then stands in the low bits.
#define ROUNDER BY_SIZE(0x1.8p23f, 0x1.8p52)

typedef WIDE(real) lanes;
typedef WIDE(integer) integers;
#define AS_LANES PASTE(as_, WIDE(real))
#define AS_INTEGERS PASTE(as_, WIDE(integer))
#define ALL(value) ((lanes)((real)(value)))
// A literal, rounded to `real` without the need for a double.
#define EXACTLY(literal) ALL(BY_SIZE(literal##f, literal))

// Vectors that may start at any sample.
typedef WIDE(real) __attribute__((aligned(REAL_SIZE))) loose_lanes;

// The lanes of a vector, one by one.
typedef union {
  lanes all;
  real each[LANES];
} Parts;

FUNCTION bool is_any_positive(lanes values) {
  Parts parts;
  parts.all = values;
  bool found = false;
  UNROLL
  for (int lane = 0; lane < LANES; lane++) found |= parts.each[lane] > 0;
  return found;
}

// The channel of each lane, from sample x of a row on.
FUNCTION lanes channels_from(long x, int channels) {
  Parts parts;
  UNROLL
  for (int lane = 0; lane < LANES; lane++) parts.each[lane] = lane % channels;
  const lanes shifted = parts.all + ALL((int)(x % channels));
  return shifted < ALL(channels) ? shifted : shifted - ALL(channels);
}

// 1 / x for a positive normal x whose reciprocal is normal too. Devices' own divisions differ.
FUNCTION lanes reciprocal(lanes x) {
#if REAL_SIZE == 8
  lanes r = AS_LANES(0x7fde623822fc16e6L - AS_INTEGERS(x));
#else
  lanes r = AS_LANES(0x7ef311c7 - AS_INTEGERS(x));
#endif
  UNROLL
  for (int step = 0; step < (REAL_SIZE == 8 ? 4 : 3); step++) r = fma(r, fma(-x, r, ALL(1)), r);
  return r;
}

// n / d, with d as for reciprocal(). It is exact where the quotient can be.
FUNCTION lanes quotient(lanes n, lanes d) {
  const lanes r = reciprocal(d);
  const lanes q = n * r;
  return fma(fma(-q, d, n), r, q);
}

// Integers that sort as the values do, with NaN above all. The mapping is its own inverse.
FUNCTION integers flip_negative(integers bits) {
  return bits ^ ((bits >> (8 * REAL_SIZE - 1)) & INTEGER_MAX);
}
FUNCTION integers to_key(lanes value) {
  return value == value ? flip_negative(AS_INTEGERS(value)) : (integers)(INTEGER_MAX);
}
