// Speckle-reducing anisotropic diffusion. PHASE selects one of the entry points, which run in this order:
//
// survey   finds each channel's range.
// enter    maps the samples to J in [0, 2^28), whose whole parts give exact statistics.
// total    turns the groups' sums of J and J^2 into Q.
// diffuse  is one iteration, and sums its result for the next.
// leave    maps J back.

#define SURVEY 0
#define ENTER 1
#define TOTAL 2
#define DIFFUSE 3
#define LEAVE 4

// A table has a value for each channel, repeated through PATTERN entries so that a vector can be read at
// any channel. The host supplies these tables:
enum { IS_EXP, GAIN_IN, GAIN_OUT, LOWEST, HIGHEST };
#define LOOK_UP(tables, table, x, k) \
  (*(const __global loose_lanes*)((tables) + (table)*PATTERN + (x) % CHANNELS + (k)))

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

FUNCTION void tally_moments(counts own[CHANNELS][TALLIES], const Moments* moments, long x, long left,
                            long right) {
  FOR_EACH_COLUMN (c) {
    tally_column(own, 0, moments->sum[c], false, x + c, left, right);
    tally_column(own, 1, moments->squares[c] & 0xffffffff, false, x + c, left, right);
    tally_column(own, 2, moments->squares[c] >> 32, false, x + c, left, right);
  }
}

#if PHASE == SURVEY

// Tallies the largest keys of v and of -v, shifted to be unsigned.
KERNEL srad(GRID, INPUT(in), TALLY_OUTPUT) {
  BEGIN_TALLY;
  const int top = ITEM_TOP;
  FOR_EACH_BLOCK (x, in_length) {
    integers highest[COLS], lowest[COLS];
    FOR_EACH_COLUMN (c) highest[c] = lowest[c] = ~INTEGER_MAX;
    for (int y = top; y < min(top + ROWS, in_height); y++) {
      lanes values[COLS];
      READ_BLOCK(in, x, y, IN_SIZE, values);
      FOR_EACH_COLUMN (c) {
        highest[c] = max(highest[c], to_key(values[c]));
        lowest[c] = max(lowest[c], to_key(-values[c]));
      }
    }
    FOR_EACH_COLUMN (c) {
      tally_column(own, 0, CONVERT(ulong, highest[c]) ^ (ulong)1 << 63, true, x + c, region_left,
                   region_right);
      tally_column(own, 1, CONVERT(ulong, lowest[c]) ^ (ulong)1 << 63, true, x + c, region_left,
                   region_right);
    }
  }
  END_TALLY(true);
}

#elif PHASE == ENTER

// For |x| <= 1, by Taylor's series. The host supplies 1 / n.
TABLE real inverse[] = INVERSES;

FUNCTION lanes exponential(lanes x) {
  lanes sum = ALL(1);
  UNROLL
  for (int n = EXP_TERMS; n > 0; n--) sum = fma(x * inverse[n], sum, ALL(1));
  return sum;
}

KERNEL srad(GRID, INPUT(in), PLANE(out), const __global real* restrict tables, TALLY_OUTPUT) {
  BEGIN_TALLY;
  const int top = ITEM_TOP;
  FOR_EACH_BLOCK (x, in_length) {
    Moments moments;
    clear(&moments);
    for (int y = top; y < min(top + ROWS, in_height); y++) {
      lanes values[COLS];
      READ_BLOCK(in, x, y, IN_SIZE, values);
      FOR_EACH_COLUMN (c) {
        const lanes scaled = values[c] * LOOK_UP(tables, GAIN_IN, x, c);
        values[c] = LOOK_UP(tables, IS_EXP, x, c) != 0 ? exponential(scaled) * (real)0x1p26f : scaled;
      }
      WRITE_BLOCK(out, x, y, REAL_SIZE, values);
      if (IN_REGION(y)) count(&moments, values);
    }
    tally_moments(own, &moments, x, region_left, region_right);
  }
  END_TALLY(false);
}

#elif PHASE == TOTAL

typedef struct {
  ulong high, low;
} Huge;

FUNCTION Huge product(ulong a, ulong b) {
  const Huge result = {mul_hi(a, b), a * b};
  return result;
}

// The leading 24 bits of a number above 0, and through `length` how many bits it has.
FUNCTION real leading_bits(Huge n, int* length) {
  *length = n.high != 0 ? 128 - (int)clz(n.high) : 64 - (int)clz(n.low);
  const int shift = *length - 24;
  if (shift <= 0) return (int)(n.low << -shift);
  return (int)(shift >= 64 ? n.high >> (shift - 64) : n.high << (64 - shift) | n.low >> shift);
}

// Q = variance / mean^2 = (pixels * squares - sum^2) / sum^2
FUNCTION real speckle(ulong pixels, ulong sum, Huge squares) {
  const Huge square_of_sum = product(sum, sum);
  Huge spread = product(pixels, squares.low);
  spread.high += pixels * squares.high - square_of_sum.high - (spread.low < square_of_sum.low);
  spread.low -= square_of_sum.low;
  if (sum == 0 || (spread.high | spread.low) == 0) return 0;
  int above, below;
  const real ratio = leading_bits(spread, &above) * reciprocal(leading_bits(square_of_sum, &below));
  return ldexp(ratio, max(-60, min(30, above - below)));
}

// One group. `totals` run on through the bands of an image, and start afresh with the first.
KERNEL srad(GRID, const __global ulong* restrict tallies, uint groups, __global ulong* restrict totals,
            int afresh, ulong pixels, int diffusing, __global real* restrict q_table) {
  SHARED ulong scratch[GROUP * TALLIES];
  NO_UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    ulong values[TALLIES] = {0, 0, 0};
    UNROLL_BY(4)
    for (uint group = ITEM_INDEX; group < groups; group += GROUP) {
      const __global ulong* tally = tallies + ((ulong)group * CHANNELS + channel) * TALLIES;
      values[0] += tally[0];
      values[1] += tally[1] & 0xffffffff;
      values[2] += tally[2] + (tally[1] >> 32);
    }
    join_group(scratch, values, false, ITEM_INDEX);
    if (ITEM_INDEX == 0) {
      __global ulong* total = totals + channel * TALLIES;
      for (int k = 0; k < TALLIES; k++) total[k] = scratch[k] + (afresh ? 0 : total[k]);
      Huge squares = {total[2] >> 32, (total[2] << 32) + total[1]};
      squares.high += squares.low < total[1];
      const real q = channel < diffusing ? speckle(pixels, total[0], squares) : 0;
      for (int k = channel; k < PATTERN; k += CHANNELS) q_table[k] = q;
    }
  }
}

#elif PHASE == DIFFUSE

// With S = sum(d^2), L = sum(d) and D = (J + L / 4)^2:  c = Q (1 + Q) D / (Q^2 D + S / 2 - L^2 / 16),
// which is the textbook's value where that has one, and is finite on black pixels too.
FUNCTION lanes coefficient(const lanes* above, const lanes* line, const lanes* below, int k, lanes q) {
  const lanes j = line[k];
  const lanes north = above[k] - j, south = below[k] - j;
  const lanes west = line[k - CHANNELS] - j, east = line[k + CHANNELS] - j;
  const lanes s = fma(east, east, fma(west, west, fma(south, south, north * north)));
  const lanes quarter = (north + south + west + east) * ALL(0.25f);
  const lanes d = (j + quarter) * (j + quarter);
  const lanes divisor = fma(q * q, d, fma(-quarter, quarter, fma(s, ALL(0.5f), ALL(0x1p-60f))));
  const lanes c = fma(q, q, q) * d * reciprocal(divisor);
  return c < ALL(1) ? c : ALL(1);
}

#if ROWS <= 8 && LANES == 1
#define UNROLL_ROWS UNROLL
#else
#define UNROLL_ROWS UNROLL_BY(4)
#endif

// Q is `factor` times the table's. Each block works out its own coefficients and those just east and south
// of it, so that none is stored.
KERNEL srad(GRID, APRONED_INPUT, PLANE(out), const __global real* restrict q_table, real factor, real rate,
            TALLY_OUTPUT) {
  BEGIN_TALLY;
  const int top = ITEM_TOP;
  FOR_EACH_BLOCK (x, top < out_height ? out_length : 0) {
    FIND_LINES(x, top, REAL_SIZE);
    lanes above[LINE], line[LINE], below[LINE], further[LINE], q[CHANNELS], here[COLS + CHANNELS];
    read_line(at, REAL_SIZE, above);
    read_line(at + pitch, REAL_SIZE, line);
    read_line(at + 2 * pitch, REAL_SIZE, below);
    UNROLL
    for (int k = 0; k < CHANNELS; k++) q[k] = LOOK_UP(q_table, 0, x, k) * factor;
    UNROLL
    for (int k = 0; k < COLS + CHANNELS; k++)
      here[k] = coefficient(above, line, below, LEFT + k, q[k % CHANNELS]);
    Moments moments;
    clear(&moments);

    UNROLL_ROWS
    for (int r = 0; r < ROWS; r++) {
      if (LANES > 1) PREFETCH(at + (r + 3) * pitch + 256);
      if (LANES == 1 && ROWS > 8) PREFETCH(at + (r + 5) * pitch + LEFT * REAL_SIZE);
      read_line(at + (r + 3) * pitch, REAL_SIZE, further);
      lanes south[COLS + CHANNELS], results[COLS];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++)
        south[k] = coefficient(line, below, further, LEFT + k, q[k % CHANNELS]);
      FOR_EACH_COLUMN (c) {
        const int k = LEFT + c;
        const lanes j = line[k];
        lanes flow = here[c] * ((above[k] - j) + (line[k - CHANNELS] - j));
        flow = fma(south[c], below[k] - j, flow);
        flow = fma(here[c + CHANNELS], line[k + CHANNELS] - j, flow);
        const lanes next = fma(ALL(rate), flow, j);
        // Rounding may take J below 0. Alpha, which does not move, may lie there.
        const lanes least = HAS_ALPHA ? (j < ALL(0) ? j : ALL(0)) : ALL(0);
        results[c] = next > least ? next : least;
      }
      if (top + r < out_height) WRITE_BLOCK(out, x, top + r, REAL_SIZE, results);
      if (IN_REGION(top + r)) count(&moments, results);
      UNROLL
      for (int k = 0; k < LINE; k++) above[k] = line[k], line[k] = below[k], below[k] = further[k];
      UNROLL
      for (int k = 0; k < COLS + CHANNELS; k++) here[k] = south[k];
    }
    tally_moments(own, &moments, x, region_left, region_right);
  }
  END_TALLY(false);
}

#else

TABLE real inverse[] = INVERSES;

// For 1/e <= x <= e, as 2 atanh((x - 1) / (x + 1)).
FUNCTION lanes logarithm(lanes x) {
  const lanes z = quotient(x - ALL(1), x + ALL(1));
  lanes sum = ALL(0);
  UNROLL
  for (int n = LOG_TERMS; n >= 0; n--) sum = fma(sum, z * z, ALL(inverse[2 * n + 1]));
  return (z + z) * sum;
}

KERNEL srad(GRID, INPUT(in), PLANE(out), const __global real* restrict tables) {
  const int top = ITEM_TOP;
  FOR_EACH_BLOCK (x, in_length) {
    for (int y = top; y < min(top + ROWS, in_height); y++) {
      lanes values[COLS];
      READ_BLOCK(in, x, y, REAL_SIZE, values);
      FOR_EACH_COLUMN (c) {
        lanes value = LOOK_UP(tables, IS_EXP, x, c) != 0 ? logarithm(values[c] * (real)0x1p-26f) : values[c];
        value *= LOOK_UP(tables, GAIN_OUT, x, c);
        value = value > LOOK_UP(tables, LOWEST, x, c) ? value : LOOK_UP(tables, LOWEST, x, c);
        values[c] = value < LOOK_UP(tables, HIGHEST, x, c) ? value : LOOK_UP(tables, HIGHEST, x, c);
      }
      WRITE_BLOCK(out, x, y, OUT_SIZE, values);
    }
  }
}

#endif
