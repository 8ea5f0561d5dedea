// Fourier transforms of a power of two, in place, by butterflies of four. Several transforms lie side by
// side: point k of transform b is cell (k << batch_bits) + b. On a CPU each lane of a cell belongs to a
// transform of its own.
//
// forward() leaves the frequencies in a scrambled order, and inverse() takes them in that order. A product of
// two spectra does not mind. Both are in group_stages.cl for GPUs, and in cached_stages.cl for CPUs.
// lib/primitives/fft/on_host.cpp has the same arithmetic.
//
// CAPACITY  the cells that a group keeps in local memory, or on its stack. With 0 they are in a buffer.

typedef struct __attribute__((aligned(LARGER(2, LANES) * REAL_SIZE))) {
  lanes re, im;
} Complex;

// exp(-2 pi i m j / (4 q)) is at 3 * (q + j) + m - 1, for m from 1 to 3, each power of two q, and j below it.
typedef struct __attribute__((aligned(2 * REAL_SIZE))) {
  real re, im;
} Twiddle;

#if CAPACITY == 0
typedef __global Complex* Cells;
#elif LANES > 1
typedef Complex* Cells;
#else
typedef __local Complex* Cells;
#endif

// Where cell k is kept. On a GPU this spreads the cells of each stage over the banks of local memory. For
// numbers without a common bit, the place of their sum is the exclusive or of their places.
FUNCTION int place_of(int k) { return LANES > 1 ? k : k ^ (k >> 4 & 3) * 5; }

FUNCTION Complex complex_of(lanes re, lanes im) {
  const Complex z = {re, im};
  return z;
}
FUNCTION Complex plus(Complex a, Complex b) { return complex_of(a.re + b.re, a.im + b.im); }
FUNCTION Complex minus(Complex a, Complex b) { return complex_of(a.re - b.re, a.im - b.im); }
FUNCTION Complex times(Complex a, lanes re, lanes im) {
  return complex_of(fma(a.re, re, -(a.im * im)), fma(a.re, im, a.im * re));
}

FUNCTION void butterfly(Complex* z, bool is_inverse) {
  const Complex even_sum = plus(z[0], z[2]), even_difference = minus(z[0], z[2]);
  const Complex odd_sum = plus(z[1], z[3]), odd_difference = minus(z[1], z[3]);
  const Complex turned = complex_of(odd_difference.im, -odd_difference.re);
  z[0] = plus(even_sum, odd_sum);
  z[2] = minus(even_sum, odd_sum);
  z[is_inverse ? 3 : 1] = plus(even_difference, turned);
  z[is_inverse ? 1 : 3] = minus(even_difference, turned);
}

// A butterfly with its twiddle factors.
FUNCTION void turn(Complex* z, const __global Twiddle* restrict factors, bool is_inverse) {
  if (!is_inverse) butterfly(z, false);
  UNROLL
  for (int m = 1; m < 4; m++) {
    const Twiddle factor = factors[m - 1];
    z[m] = times(z[m], ALL(factor.re), ALL(is_inverse ? -factor.im : factor.im));
  }
  if (is_inverse) butterfly(z, true);
}
