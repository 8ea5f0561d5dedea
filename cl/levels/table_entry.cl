// One entry of a table of CLAHE. The host compiles this file too.

// `below` is the sum of the limited counts up to and with the bin, and `excess` is what the limit has cut
// from all bins. The entry is their share of `top`, rounded to nearest and on a tie to even.
INTEGER_FUNCTION int table_entry(int64 bin, int64 bins, int64 below, int64 excess, int64 samples, int64 top) {
  // The excess is shared evenly among all bins, and what is left of it goes to bins at equal distances.
  const int64 left = excess % bins, reached = left == 0 ? 0 : bin / (bins / left) + 1;
  const int64 all = below + excess / bins * (bin + 1) + (reached < left ? reached : left);
  // A tile without samples changes nothing.
  const int64 scaled = (samples > 0 ? all : bin + 1) * top, divisor = samples > 0 ? samples : bins;
  const int64 whole = scaled / divisor, twice_the_rest = 2 * (scaled - whole * divisor);
  return (int)whole + (twice_the_rest + whole % 2 > divisor ? 1 : 0);
}
