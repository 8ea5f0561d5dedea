// Long sums that lose no accuracy.

// The most taps that one running total takes.
#define PANEL 128

// Adds `part` to `total`, and keeps in `lost` what rounding took away (Kahan).
FUNCTION void add_compensated(lanes* total, lanes* lost, lanes part) {
  part -= *lost;
  const lanes sum = *total + part;
  const lanes error = (sum - *total) - part;
#if LANES == 1
  *lost = fabs(error) < INFINITY ? error : 0;
#else
  *lost = (error < ALL(INFINITY)) & (error > ALL(-INFINITY)) ? error : ALL(0);
#endif
  *total = sum;
}
