// Plain sums, whose totals may be integers.
//
// TOTAL_TYPE  REAL_TYPE, or U32 or I32 for whole numbers whose sum a float would round. A float then carries
//             the total's bits.

#define AS_WRAPPING PASTE(as_, WIDE(uint))

#if IS_CARRIED(TOTAL_TYPE)
FUNCTION lanes total_of(lanes value) { return AS_LANES(CONVERT(int, value)); }
FUNCTION lanes add_totals(lanes a, lanes b) { return AS_LANES(AS_WRAPPING(a) + AS_WRAPPING(b)); }
FUNCTION lanes value_of_total(lanes total) {
  return TOTAL_TYPE == U32 ? CONVERT(real, AS_WRAPPING(total)) : CONVERT(real, AS_INTS(total));
}
#else
FUNCTION lanes total_of(lanes value) { return value; }
FUNCTION lanes add_totals(lanes a, lanes b) { return a + b; }
FUNCTION lanes value_of_total(lanes total) { return total; }
#endif
