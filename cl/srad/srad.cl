// What the programs of speckle-reducing anisotropic diffusion share. They run in this order:
//
// survey.cl   finds each channel's range.
// enter.cl    maps the samples to J in [0, 2^28), whose whole parts give exact statistics.
// total.cl    turns the groups' sums of J and J^2 into Q.
// diffuse.cl  is one iteration, and sums its result for the next.
// leave.cl    maps J back.
//
// Where the image is cut into bands, measure.cl sums each band's J, and the host adds the sums up.

// A table has a value for each channel, repeated through PATTERN entries so that a vector can be read at
// any channel. The host supplies these tables:
enum { IS_EXP, GAIN_IN, GAIN_OUT, LOWEST, HIGHEST };
FUNCTION lanes look_up(const __global real* tables, int table, long x, int k) {
  return *(const __global loose_lanes*)(tables + table * PATTERN + x % CHANNELS + k);
}

#define EXP_TERMS (REAL_SIZE == 8 ? 19 : 11)
#define LOG_TERMS (REAL_SIZE == 8 ? 24 : 10)

// The sums of a block's columns. Those of J^2 fit in 64 bits for up to 128 rows.
typedef struct {
  counts sum[COLS], squares[COLS];
} Moments;

FUNCTION void clear(Moments* moments) {
  FOR_EACH_COLUMN (c) moments->sum[c] = 0, moments->squares[c] = 0;
}

FUNCTION void count(Moments* moments, const lanes* values) {
  FOR_EACH_COLUMN (c) {
    const counts whole = CONVERT(ulong, CONVERT(uint, CONVERT(int, values[c])));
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
