// Weights with a depth: each spectrum becomes the sum of those from its own slice on, each times the spectrum
// of a slice of the weights. A work-item takes one cell through all slices, and so can work in place.

// The slices that a work-item sums at a time, and the weights that it takes at a time.
#define RUN 8

// total + a * conjugate(weight)
FUNCTION Complex with_product(Complex total, Complex a, Complex weight) {
  return complex_of(fma(a.im, weight.im, fma(a.re, weight.re, total.re)),
                    fma(-a.re, weight.im, fma(a.im, weight.re, total.im)));
}

// A slice has room for `cells` and holds `used`, and a slice of the weights has `weight_cells`, which is a
// power of two. Of a frame's `slices_held`, the first `slices` get results.
KERNEL sum_along_z(Grid grid, __global Complex* spectra, const __global Complex* restrict weights, long cells,
                   long used, int weight_cells, int slices_held, int slices, int depth) {
  const Item item = item_in(grid);
  const long cell = (long)item.group * GROUP + item.index;
  if (cell >= used) return;
  __global Complex* own = spectra + (long)item.frame * slices_held * cells + cell;
  const __global Complex* factors = weights + (cell & (weight_cells - 1));
  const int last = slices + depth - 2;
  NO_UNROLL
  for (int z = 0; z < slices; z += RUN) {
    Complex totals[RUN], seen[2 * RUN - 1];
    UNROLL
    for (int k = 0; k < RUN; k++) totals[k] = complex_of(ALL(0), ALL(0));
    UNROLL
    for (int k = 0; k < RUN - 1; k++) seen[RUN + k] = own[min(z + k, last) * cells];
    NO_UNROLL
    for (int first = 0; first < depth; first += RUN) {
      UNROLL
      for (int k = 0; k < 2 * RUN - 1; k++)
        seen[k] = k < RUN - 1 ? seen[SMALLER(RUN + k, 2 * RUN - 2)] : own[min(z + first + k, last) * cells];
      UNROLL
      for (int tap = 0; tap < RUN; tap++) {
        const Complex factor = factors[(long)min(first + tap, depth - 1) * weight_cells];
        if (first + tap >= depth) continue;
        UNROLL
        for (int k = 0; k < RUN; k++) totals[k] = with_product(totals[k], seen[tap + k], factor);
      }
    }
    UNROLL
    for (int k = 0; k < RUN; k++) {
      if (z + k < slices) own[(z + k) * cells] = totals[k];
    }
  }
}
