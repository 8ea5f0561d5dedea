// The functions of expressions and of users' filters, with the same bits on every device. The host compiles
// this file too.

// Of two that are equally near, it gives the even one.
FUNCTION lanes nearest_whole(lanes x) {
  const lanes all_whole = ALL(BY_SIZE(0x1p23f, 0x1p52));
  const lanes size = (fabs(x) + all_whole) - all_whole;
  return fabs(x) < all_whole ? (x < ALL(0) ? ALL(0) - size : size) : x;
}

FUNCTION lanes whole_below(lanes x) {
  const lanes near = nearest_whole(x);
  return near > x ? near - ALL(1) : near;
}

// 0 or 1, for a whole number.
FUNCTION lanes oddness(lanes n) { return fma(whole_below(n * ALL(0.5f)), ALL(-2), n); }

// As C's fmod(), while the quotient's whole part fits the significand. Beyond that it is NaN.
FUNCTION lanes rest_of(lanes n, lanes d) {
  const lanes top = fabs(n), bottom = fabs(d);
  const lanes times = whole_below(divide(top, bottom));
  const lanes near = fma(-times, bottom, top);
  const lanes rest = near < ALL(0) ? near + bottom : near >= bottom ? near - bottom : near;
  return top < bottom                            ? n
         : times < ALL(BY_SIZE(0x1p23f, 0x1p52)) ? (n < ALL(0) ? ALL(0) - rest : rest)
                                                 : ALL(NAN);
}

// x to the power of a whole n from 0 to 31, by squaring. It is exact where the result can be.
FUNCTION lanes small_power(lanes x, lanes n) {
  lanes product = ALL(1);
  UNROLL
  for (int bit = 0; bit < 5; bit++) {
    product = oddness(n) != ALL(0) ? product * x : product;
    n = whole_below(n * ALL(0.5f));
    x = x * x;
  }
  return product;
}

// For a whole n between -32 and 32.
FUNCTION lanes whole_power(lanes x, lanes n) {
  const lanes product = small_power(x, fabs(n));
  return n < ALL(0) ? divide(ALL(1), product) : product;
}

FUNCTION lanes power(lanes x, lanes y) {
  const lanes size = fabs(x) == ALL(1) ? ALL(1) : exponential(y * logarithm(fabs(x)));
  // Most exponents are fractions, and then the rest is not needed.
  if (!is_any_positive(whole_below(y) == y ? ALL(1) : ALL(0))) return x < ALL(0) ? ALL(NAN) : size;
  const lanes by_sign = whole_below(y) != y ? ALL(NAN) : oddness(y) == ALL(1) ? -size : size;
  return whole_below(y) == y && fabs(y) < ALL(32) ? whole_power(x, y) : x < ALL(0) ? by_sign : size;
}

// The powers of 10 get their exponent exactly.
FUNCTION lanes logarithm_10(lanes x) {
  const lanes near = logarithm(x) * EXACTLY(0.4342944819032518);
  const lanes whole = nearest_whole(near);
  if (!is_any_positive(ALL(0x1p-12f) - fabs(near - whole))) return near;
  return fabs(whole) < ALL(32) && whole_power(ALL(10), whole) == x ? whole : near;
}

// sin(x + quarters * pi / 2), by Taylor's series around the nearest multiple of pi / 2. It is NaN for an x so
// large that its last bit is a good part of a turn.
FUNCTION lanes turned_sine(lanes x, lanes quarters) {
  const lanes k = nearest_whole(x * EXACTLY(0.6366197723675814));
  // pi / 2 in three parts.
  lanes r = fma(-k, ALL(BY_SIZE(0x1.921fb6p+0f, 0x1.921fb54442d18p+0)), x);
  r = fma(-k, ALL(BY_SIZE(-0x1.777a5cp-25f, 0x1.1a62633145c07p-54)), r);
  r = fma(-k, ALL(BY_SIZE(-0x1.ee59dap-50f, -0x1.f1976b7ed8fbcp-110)), r);
  const lanes s = r * r;
  lanes sine = ALL(0);
  if (BY_SIZE(0, 1) != 0) {
    sine = fma(fma(sine, s, EXACTLY(2.8114572543455206e-15)), s, EXACTLY(-7.647163731819816e-13));
    sine = fma(fma(sine, s, EXACTLY(1.6059043836821613e-10)), s, EXACTLY(-2.505210838544172e-08));
  }
  sine = fma(fma(sine, s, EXACTLY(2.7557319223985893e-06)), s, EXACTLY(-0.0001984126984126984));
  sine = fma(fma(sine, s, EXACTLY(0.008333333333333333)), s, EXACTLY(-0.16666666666666666));
  lanes cosine = ALL(0);
  if (BY_SIZE(0, 1) != 0) {
    cosine = fma(fma(cosine, s, EXACTLY(-1.5619206968586225e-16)), s, EXACTLY(4.779477332387385e-14));
    cosine = fma(fma(cosine, s, EXACTLY(-1.1470745597729725e-11)), s, EXACTLY(2.08767569878681e-09));
  }
  cosine = fma(fma(cosine, s, EXACTLY(-2.755731922398589e-07)), s, EXACTLY(2.48015873015873e-05));
  cosine = fma(fma(cosine, s, EXACTLY(-0.001388888888888889)), s, EXACTLY(0.041666666666666664));
  cosine = fma(cosine, s, EXACTLY(-0.5));
  const lanes turns = k + quarters;
  const lanes size = oddness(turns) == ALL(0) ? fma(r * s, sine, r) : fma(s, cosine, ALL(1));
  const lanes result = oddness(whole_below(turns * ALL(0.5f))) == ALL(0) ? size : -size;
  return fabs(x) < ALL(BY_SIZE(0x1p20f, 0x1p48)) ? result : ALL(NAN);
}

// As C's atan2(), but that 0 has no sign. Taylor's series of atan(t), with t brought within tan(pi / 8) of 0.
FUNCTION lanes angle_of(lanes y, lanes x) {
  const lanes up = fabs(y), across = fabs(x), eighth = EXACTLY(0.7853981633974483);
  const lanes slope = up == across ? ALL(1) : up < across ? divide(up, across) : divide(across, up);
  const lanes start = slope > EXACTLY(0.41421356237309503) ? eighth : ALL(0);
  const lanes t = start != ALL(0) ? quotient(slope - ALL(1), slope + ALL(1)) : slope;
  const lanes s = t * t;
  lanes sum = ALL(0);
  if (BY_SIZE(0, 1) != 0) {
    sum = fma(fma(sum, s, EXACTLY(0.024390243902439025)), s, EXACTLY(-0.02564102564102564));
    sum = fma(fma(sum, s, EXACTLY(0.02702702702702703)), s, EXACTLY(-0.02857142857142857));
    sum = fma(fma(sum, s, EXACTLY(0.030303030303030304)), s, EXACTLY(-0.03225806451612903));
    sum = fma(fma(sum, s, EXACTLY(0.034482758620689655)), s, EXACTLY(-0.037037037037037035));
    sum = fma(fma(sum, s, EXACTLY(0.04)), s, EXACTLY(-0.043478260869565216));
    sum = fma(fma(sum, s, EXACTLY(0.047619047619047616)), s, EXACTLY(-0.05263157894736842));
  }
  sum = fma(fma(sum, s, EXACTLY(0.058823529411764705)), s, EXACTLY(-0.06666666666666667));
  sum = fma(fma(sum, s, EXACTLY(0.07692307692307693)), s, EXACTLY(-0.09090909090909091));
  sum = fma(fma(sum, s, EXACTLY(0.1111111111111111)), s, EXACTLY(-0.14285714285714285));
  sum = fma(fma(sum, s, EXACTLY(0.2)), s, EXACTLY(-0.3333333333333333));
  const lanes flat = up == ALL(0) ? ALL(0) : start + fma(t * s, sum, t);
  const lanes right = up > across ? fma(eighth, ALL(2), -flat) : flat;
  const lanes above = x < ALL(0) ? fma(eighth, ALL(4), -right) : right;
  return x != x || y != y ? ALL(NAN) : y < ALL(0) ? -above : above;
}

// sqrt(x^2 + y^2), whose squares are scaled so that they neither overflow nor vanish.
FUNCTION lanes hypotenuse(lanes x, lanes y) {
  const lanes longer = fabs(x) < fabs(y) ? fabs(y) : fabs(x);
  const integers k = exponent_of(longer);
  const lanes a = times_power_of_two(x, -k), b = times_power_of_two(y, -k);
  const lanes root = times_power_of_two(square_root(fma(a, a, b * b)), k);
  return longer == ALL(INFINITY) ? longer : longer < SMALLEST_NORMAL && y == y ? ALL(0) : root;
}
