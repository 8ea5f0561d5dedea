// For CPUs: running totals along a line, as many as fill the registers.

#define RUNS 12

// The test has a load of its own, which leaves the vector units free. The host has no weights of -0.
FUNCTION bool is_zero(const __global real* weight) { return *(const volatile __global integer*)weight == 0; }

// RUNS neighbouring vectors of a staged line, whose taps are `step` samples apart.
FUNCTION void sum_along(lanes* runs, const lanes* line, int step, const __global real* restrict weights,
                        int taps) {
  FOR_EACH (v, RUNS) runs[v] = ALL(0);
  NO_UNROLL
  for (int i = 0; i < taps; i++) {
    if (is_zero(weights + i)) continue;
    FOR_EACH (v, RUNS) runs[v] = fma(ALL(weights[i]), shifted(line + v, i * step), runs[v]);
  }
}
