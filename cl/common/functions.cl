// Division, the square root, the exponential and the logarithm, with the same bits on every device.
// The references compile this file too (lib/values/device_code.hpp).
//
// A subnormal argument counts as 0.

#define FRACTION_BITS BY_SIZE(23, 52)
#define EXPONENT_BIAS BY_SIZE(127, 1023)
#define SMALLEST_NORMAL ALL(BY_SIZE(0x1p-126f, 0x1p-1022))
// ln 2 in two parts, of which the first times an exponent is exact.
#define LN2_HIGH ALL(BY_SIZE(0x1.62e4p-1f, 0x1.62e42feep-1))
#define LN2_LOW ALL(BY_SIZE(0x1.7f7d1cp-20f, 0x1.a39ef35793c76p-33))

FUNCTION integers exponent_of(lanes x) { return (AS_INTEGERS(fabs(x)) >> FRACTION_BITS) - EXPONENT_BIAS; }

// In [1, 2), for a normal x of either sign.
FUNCTION lanes significand_of(lanes x) {
  return AS_LANES((AS_INTEGERS(x) & BY_SIZE(0x7fffff, 0xfffffffffffffL)) | AS_INTEGERS(ALL(1)));
}

// In two goes, so that k may be up to twice the largest exponent.
FUNCTION lanes times_power_of_two(lanes x, integers k) {
  const integers part = k >> 1;
  return x * AS_LANES((part + EXPONENT_BIAS) << FRACTION_BITS) *
         AS_LANES((k - part + EXPONENT_BIAS) << FRACTION_BITS);
}

FUNCTION lanes divide(lanes n, lanes d) {
  const lanes top = fabs(n), bottom = fabs(d);
  const lanes size =
      times_power_of_two(quotient(significand_of(n), significand_of(d)), exponent_of(n) - exponent_of(d));
  const lanes usual = (n < ALL(0)) != (d < ALL(0)) ? -size : size;
  // With a zero, an infinity or a NaN on either side, a product has the quotient's value.
  const lanes inverse = bottom < SMALLEST_NORMAL ? ALL(INFINITY) : bottom == ALL(INFINITY) ? ALL(0) : d;
  const lanes special = (top < SMALLEST_NORMAL ? ALL(0) : n) * inverse;
  return top >= SMALLEST_NORMAL && top < ALL(INFINITY) && bottom >= SMALLEST_NORMAL && bottom < ALL(INFINITY)
             ? usual
             : special;
}

// Newton's method on 1 / sqrt(m), with x = 4^k m and m in [1, 4), and then one step on the root itself.
FUNCTION lanes square_root(lanes x) {
  const integers k = exponent_of(x) >> 1;
  const lanes m = AS_LANES(AS_INTEGERS(fabs(x)) - (k << (FRACTION_BITS + 1)));
  lanes r = AS_LANES(BY_SIZE(0x5f3759df, 0x5fe6eb50c7b537a9L) - (AS_INTEGERS(m) >> 1));
  UNROLL
  for (int round = 0; round < BY_SIZE(2, 3); round++) r = r * fma(m * ALL(-0.5f) * r, r, ALL(1.5f));
  const lanes near = m * r;
  const lanes root =
      AS_LANES(AS_INTEGERS(fma(fma(-near, near, m), r * ALL(0.5f), near)) + (k << FRACTION_BITS));
  const lanes special = fabs(x) < SMALLEST_NORMAL ? ALL(0) : x < ALL(0) ? ALL(NAN) : x;
  return x >= SMALLEST_NORMAL && x < ALL(INFINITY) ? root : special;
}

// Taylor's series of exp(r), with x = k ln 2 + r. What would be subnormal is 0.
FUNCTION lanes exponential(lanes x) {
  const lanes lowest = ALL(BY_SIZE(-87.33f, -708.39)), highest = ALL(BY_SIZE(89.0f, 710.0));
  const lanes above = x > lowest ? x : lowest;
  const lanes within = above < highest ? above : highest;
  const lanes rounded = fma(within, EXACTLY(1.4426950408889634), ALL(ROUNDER));
  const lanes k = rounded - ALL(ROUNDER);
  const lanes r = fma(k, -LN2_LOW, fma(k, -LN2_HIGH, within));
  lanes sum = EXACTLY(1.984126984126984e-4);
  if (BY_SIZE(0, 1) != 0) {
    lanes tail = fma(EXACTLY(1.6059043836821613e-10), r, EXACTLY(2.08767569878681e-9));
    tail = fma(fma(tail, r, EXACTLY(2.505210838544172e-8)), r, EXACTLY(2.755731922398589e-7));
    tail = fma(fma(tail, r, EXACTLY(2.7557319223985893e-6)), r, EXACTLY(2.48015873015873e-5));
    sum = fma(tail, r, sum);
  }
  sum = fma(fma(sum, r, EXACTLY(1.388888888888889e-3)), r, EXACTLY(8.333333333333333e-3));
  sum = fma(fma(sum, r, EXACTLY(4.1666666666666664e-2)), r, EXACTLY(1.6666666666666666e-1));
  sum = fma(fma(fma(sum, r, ALL(0.5f)), r, ALL(1)), r, ALL(1));
  const lanes result = times_power_of_two(sum, AS_INTEGERS(rounded) - AS_INTEGERS(ALL(ROUNDER)));
  return x > lowest ? result : x == x ? ALL(0) : x;
}

// The series of 2 atanh((m - 1) / (m + 1)), with x = 2^k m and m within a factor of sqrt(2) of 1.
FUNCTION lanes logarithm(lanes x) {
  const integers bits = AS_INTEGERS(fabs(x));
  const integers exponent = (bits - AS_INTEGERS(EXACTLY(0.7071067811865476))) >> FRACTION_BITS;
  const lanes m = AS_LANES(bits - (exponent << FRACTION_BITS));
  const lanes k = AS_LANES(exponent + AS_INTEGERS(ALL(ROUNDER))) - ALL(ROUNDER);
  const lanes z = quotient(m - ALL(1), m + ALL(1));
  const lanes s = z * z;
  lanes sum = EXACTLY(0.2222222222222222);
  if (BY_SIZE(0, 1) != 0) {
    lanes tail = fma(EXACTLY(0.09523809523809523), s, EXACTLY(0.10526315789473684));
    tail = fma(fma(tail, s, EXACTLY(0.11764705882352941)), s, EXACTLY(0.13333333333333333));
    tail = fma(fma(tail, s, EXACTLY(0.15384615384615385)), s, EXACTLY(0.18181818181818182));
    sum = fma(tail, s, sum);
  }
  sum = fma(fma(fma(sum, s, EXACTLY(0.2857142857142857)), s, EXACTLY(0.4)), s, EXACTLY(0.6666666666666666));
  const lanes result = fma(k, LN2_HIGH, fma(k, LN2_LOW, fma(z * s, sum, z + z)));
  const lanes special = fabs(x) < SMALLEST_NORMAL ? ALL(-INFINITY) : x < ALL(0) ? ALL(NAN) : x;
  return x >= SMALLEST_NORMAL && x < ALL(INFINITY) ? result : special;
}

// 2^-x for x of 0 or more, and 0 for NaN. In floats it is a polynomial within 2e-7, at half the cost of
// exponential().
FUNCTION lanes halved(lanes x) {
  if (BY_SIZE(0, 1) != 0) return exponential((x == x ? x : ALL(INFINITY)) * -EXACTLY(0.6931471805599453));
  const lanes within = x < ALL(127) ? x : ALL(127);  // 2^-127 comes out as 0.
  const lanes rounded = ALL(ROUNDER + 127) - within;
  const lanes f = (ALL(ROUNDER + 127) - rounded) - within;
  const lanes high = fma(fma(ALL(0.00132647269f), f, ALL(0.00967151266f)), f, ALL(0.0555073374f));
  return fma(fma(fma(high, f, ALL(0.240222421f)), f, ALL(0.693146978f)), f, ALL(1)) *
         AS_LANES(AS_INTEGERS(rounded) << FRACTION_BITS);
}
