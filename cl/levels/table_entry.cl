// One entry of a table of CLAHE. The host compiles this file too.

// What the limit has cut from a tile's bins is shared evenly among all of them, and what is left of it goes
// to bins at equal distances.
typedef struct Excess {
  int64 each;
  int left, distance;
} Excess;

INTEGER_FUNCTION Excess shared_out(int64 excess, int bins) {
  const int left = (int)(excess % bins);
  const Excess shares = {excess / bins, left, left == 0 ? bins : bins / left};
  return shares;
}

// `below` is the sum of the limited counts up to and with the bin. With the excess, the entry is their share
// of `top`, rounded to nearest and on a tie to even.
INTEGER_FUNCTION int table_entry(int bin, int bins, int64 below, Excess excess, int64 samples, int top) {
  const int reached = bin / excess.distance + 1;
  const int64 all = below + excess.each * (bin + 1) + (reached < excess.left ? reached : excess.left);
  // A tile without samples changes nothing.
  const int64 scaled = (samples > 0 ? all : bin + 1) * top, divisor = samples > 0 ? samples : bins;
  const int64 whole = scaled / divisor, twice_the_rest = 2 * (scaled - whole * divisor);
  return (int)whole + (twice_the_rest + whole % 2 > divisor ? 1 : 0);
}
