// For CPUs: the stages of a transform (transform.cl), in an order that suits the caches. A work-item is
// alone, and has no batch beside its lanes.

// The stages that stay within 2^NEAR_BITS cells are done a piece at a time, while that is in the first cache.
#define NEAR_BITS 8

// The butterflies whose four points are `span` apart.
FUNCTION void stage_of_four(Cells cells, long count, long span, const __global Twiddle* restrict twiddles,
                            bool is_inverse) {
  NO_UNROLL
  for (Cells block = cells; block < cells + count; block += 4 * span) {
    const __global Twiddle* factors = twiddles + 3 * span;
    NO_UNROLL
    for (Cells first = block; first < block + span; first++, factors += 3) {
      Complex z[4];
      FOR_EACH (m, 4) z[m] = first[m * span];
      turn(z, factors, is_inverse);
      FOR_EACH (m, 4) first[m * span] = z[m];
    }
  }
}

// The butterflies of neighbouring points, whose twiddle factors are 1: of two if `bits` is odd, and else of
// four.
FUNCTION void nearest_stage(Cells cells, long count, int bits, bool is_inverse) {
  NO_UNROLL
  for (Cells first = cells; first < cells + count; first += 4) {
    Complex z[4];
    FOR_EACH (m, 4) z[m] = first[m];
    if (bits % 2 == 0) {
      butterfly(z, is_inverse);
      FOR_EACH (m, 4) first[m] = z[m];
    } else {
      FOR_EACH (m, 4) first[m] = m % 2 == 0 ? plus(z[m], z[m | 1]) : minus(z[m & 2], z[m]);
    }
  }
}

FUNCTION long piece_of(int bits) { return 1L << min(bits, NEAR_BITS - bits % 2); }

FUNCTION void forward(Cells cells, int bits, int batch_bits, const __global Twiddle* restrict twiddles,
                      int item) {
  const long count = 1L << bits, piece = piece_of(bits);
  for (long span = count / 4; span >= piece; span /= 4) stage_of_four(cells, count, span, twiddles, false);
  for (Cells part = cells; part < cells + count; part += piece) {
    for (long span = piece / 4; span > 1; span /= 4) stage_of_four(part, piece, span, twiddles, false);
    nearest_stage(part, piece, bits, false);
  }
}

FUNCTION void inverse(Cells cells, int bits, int batch_bits, const __global Twiddle* restrict twiddles,
                      int item) {
  const long count = 1L << bits, piece = piece_of(bits);
  for (Cells part = cells; part < cells + count; part += piece) {
    nearest_stage(part, piece, bits, true);
    for (long span = bits % 2 == 0 ? 4 : 2; span < piece; span *= 4)
      stage_of_four(part, piece, span, twiddles, true);
  }
  for (long span = piece; span < count; span *= 4) stage_of_four(cells, count, span, twiddles, true);
}
