// What the programs of speckle-reducing anisotropic diffusion share. They run in this order:
//
// survey.cl   finds each channel's range.
// enter.cl    maps the samples to J in [0, 2^28), whose whole parts give exact statistics.
// total.cl    turns the groups' sums of J and J^2 into Q.
// diffuse.cl  is one iteration, and sums its result for the next. In a volume that is diffuse_volume.cl.
// leave.cl    maps J back.
//
// Where the image is cut into bands, measure.cl sums each band's J, and the host adds the sums up.

// A table has a value for each channel, repeated through PATTERN entries so that a vector can be read at
// any channel. Each frame has its own Q, and its own set of the tables that the host supplies:
enum { IS_EXP, GAIN_IN, GAIN_OUT, LOWEST, HIGHEST, TABLES };
FUNCTION lanes look_up(const __global real* tables, long table, long x, int k) {
  return *(const __global loose_lanes*)(tables + table * PATTERN + x % CHANNELS + k);
}

#define EXP_TERMS (REAL_SIZE == 8 ? 19 : 11)
#define LOG_TERMS (REAL_SIZE == 8 ? 24 : 10)

// With MISSING, J may be NaN, and nothing flows to or from there.
FUNCTION lanes step_to(lanes neighbour, lanes j) {
  const lanes difference = neighbour - j;
  return MISSING ? (difference == difference ? difference : ALL(0)) : difference;
}

FUNCTION lanes unless_missing(lanes j, lanes value) { return MISSING ? (j == j ? value : j) : value; }

// Rounding may take J below 0. Alpha, which does not move, may lie there.
FUNCTION lanes moved(lanes j, real rate, lanes flow) {
  const lanes next = fma(ALL(rate), flow, j);
  const lanes least = HAS_ALPHA ? (j < ALL(0) ? j : ALL(0)) : ALL(0);
  return unless_missing(j, next > least ? next : least);
}

// With n neighbours, S = sum(d^2), L = sum(d) and D = (J + L / n)^2:
//
//     c = Q (1 + Q) D / (Q^2 D + 2 S / n - L^2 / n^2)
//
// That is the textbook's value where that has one, and is finite on black pixels too.
FUNCTION lanes coefficient_of(lanes j, lanes s, lanes l, real one_nth, lanes q) {
  const lanes mean = l * ALL(one_nth);
  const lanes d = (j + mean) * (j + mean);
  const lanes divisor = fma(q * q, d, fma(-mean, mean, fma(s, ALL(2 * one_nth), ALL(0x1p-60f))));
  const lanes c = fma(q, q, q) * d * reciprocal(divisor);
  return c < ALL(1) ? c : ALL(1);
}

// The sums of a block's columns. Those of J^2 fit in 64 bits for up to 128 rows.
typedef struct {
  counts sum[COLS], squares[COLS];
} Moments;

FUNCTION void clear(Moments* moments) {
  FOR_EACH_COLUMN (c) moments->sum[c] = 0, moments->squares[c] = 0;
}

FUNCTION void count(Moments* moments, const lanes* values) {
  FOR_EACH_COLUMN (c) {
    const counts whole = CONVERT(ulong, CONVERT(uint, CONVERT(int, step_to(values[c], ALL(0)))));
    moments->sum[c] += whole;
    moments->squares[c] += whole * whole;
  }
}

FUNCTION void tally_moments(Tally* own, const Moments* moments, long x, Area area) {
  FOR_EACH_COLUMN (c) {
    tally_column(own, 0, moments->sum[c], false, x + c, area);
    tally_column(own, 1, moments->squares[c] & 0xffffffff, false, x + c, area);
    tally_column(own, 2, moments->squares[c] >> 32, false, x + c, area);
  }
}
