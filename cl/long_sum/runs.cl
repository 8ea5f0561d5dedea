// For CPUs: running totals along a line, as many as fill the registers.

#define RUNS 12

// The test has a load of its own, which leaves the vector units free. The host has no weights of -0.
FUNCTION bool is_zero(const __global real* weight) { return *(const volatile __global integer*)weight == 0; }

// Runs come in pairs, `apart` vectors apart. What the first sees at a tap, the second has seen `lag` taps
// earlier. So the second lags by as many, and they share their loads.
typedef struct {
  int apart, lag;
} Pairs;

// `step` is LANES, or the channels.
FUNCTION Pairs pairs_for(int step) {
  const int common = min(step & -step, LANES);
  const Pairs pairs = {step / common, LANES / common};
  return pairs;
}

// Takes what the first runs see at the taps from `first` up to `end` into those that are named.
FUNCTION void take_taps(lanes* runs, const lanes* line, int step, const __global real* restrict weights,
                        long first, long end, bool into_first, bool into_second) {
  const Pairs pairs = pairs_for(step);
  NO_UNROLL
  for (long i = first; i < end; i++) {
    FOR_EACH (k, RUNS / 2) {
      const int v = k + k / pairs.apart * pairs.apart, second = v + pairs.apart;
      const lanes samples = shifted(line + v, i * step);
      if (into_first) runs[v] = fma(ALL(weights[i]), samples, runs[v]);
      if (into_second) runs[second] = fma(ALL(weights[i - pairs.lag]), samples, runs[second]);
    }
  }
}

// RUNS neighbouring vectors of a staged line, whose taps are `step` samples apart.
FUNCTION void sum_along(lanes* runs, const lanes* line, int step, const __global real* restrict weights,
                        int taps, bool skips_zeros) {
  FOR_EACH (v, RUNS) runs[v] = ALL(0);
  const int lag = pairs_for(step).lag;
  if (!skips_zeros && taps >= lag) {
    take_taps(runs, line, step, weights, 0, lag, true, false);
    take_taps(runs, line, step, weights, lag, taps, true, true);
    take_taps(runs, line, step, weights, taps, taps + lag, false, true);
    return;
  }
  NO_UNROLL
  for (int i = 0; i < taps; i++) {
    if (is_zero(weights + i)) continue;
    FOR_EACH (v, RUNS) runs[v] = fma(ALL(weights[i]), shifted(line + v, i * step), runs[v]);
  }
}
