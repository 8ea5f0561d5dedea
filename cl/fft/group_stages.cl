// For GPUs: a group shares out each stage of a transform (transform.cl).

// The butterflies whose four points are 2^quarter_bits apart.
FUNCTION void stage_of_four(Cells cells, int count, int batch_bits, int quarter_bits,
                            const __global Twiddle* restrict twiddles, bool is_inverse, int item) {
  const int span = 1 << (quarter_bits + batch_bits);
  for (int k = item; k < count / 4; k += GROUP) {
    const int within = k & (span - 1);
    const int first = place_of(4 * (k - within) + within);
    const __global Twiddle* factors = twiddles + 3 * ((span + within) >> batch_bits);
    Complex z[4];
    UNROLL
    for (int m = 0; m < 4; m++) z[m] = cells[first ^ place_of(m * span)];
    turn(z, factors, is_inverse);
    UNROLL
    for (int m = 0; m < 4; m++) cells[first ^ place_of(m * span)] = z[m];
  }
}

// The butterflies of neighbouring points, which an odd power of two needs. They are their own inverse.
FUNCTION void stage_of_two(Cells cells, int count, int batch_bits, int item) {
  const int span = 1 << batch_bits;
  for (int k = item; k < count / 2; k += GROUP) {
    const int first = 2 * k - (k & (span - 1));
    const Complex a = cells[place_of(first)], b = cells[place_of(first + span)];
    cells[place_of(first)] = plus(a, b);
    cells[place_of(first + span)] = minus(a, b);
  }
}

// Both wait for the group before they start and after they end.

FUNCTION void forward(Cells cells, int bits, int batch_bits, const __global Twiddle* restrict twiddles,
                      int item) {
  wait_for_group();
  for (int quarter_bits = bits - 2; quarter_bits >= 0; quarter_bits -= 2) {
    stage_of_four(cells, 1 << (bits + batch_bits), batch_bits, quarter_bits, twiddles, false, item);
    wait_for_group();
  }
  stage_of_two(cells, bits % 2 << (bits + batch_bits), batch_bits, item);
  wait_for_group();
}

FUNCTION void inverse(Cells cells, int bits, int batch_bits, const __global Twiddle* restrict twiddles,
                      int item) {
  wait_for_group();
  stage_of_two(cells, bits % 2 << (bits + batch_bits), batch_bits, item);
  wait_for_group();
  for (int quarter_bits = bits % 2; quarter_bits < bits; quarter_bits += 2) {
    stage_of_four(cells, 1 << (bits + batch_bits), batch_bits, quarter_bits, twiddles, true, item);
    wait_for_group();
  }
}
