// Turns the groups' sums of J and J^2 into Q, without a trip to the host.

typedef struct {
  ulong high, low;
} Huge;

FUNCTION Huge product(ulong a, ulong b) {
  const Huge result = {mul_hi(a, b), a * b};
  return result;
}

// The leading 24 bits of a number above 0, and through `length` how many bits it has.
FUNCTION real leading_bits(Huge n, int* length) {
  *length = n.high != 0 ? 128 - (int)clz(n.high) : 64 - (int)clz(n.low);
  const int shift = *length - 24;
  if (shift <= 0) return (int)(n.low << -shift);
  return (int)(shift >= 64 ? n.high >> (shift - 64) : n.high << (64 - shift) | n.low >> shift);
}

// Q = variance / mean^2 = (pixels * squares - sum^2) / sum^2
FUNCTION real speckle(ulong pixels, ulong sum, Huge squares) {
  const Huge square_of_sum = product(sum, sum);
  Huge spread = product(pixels, squares.low);
  spread.high += pixels * squares.high - square_of_sum.high - (spread.low < square_of_sum.low);
  spread.low -= square_of_sum.low;
  if (sum == 0 || (spread.high | spread.low) == 0) return 0;
  int above, below;
  const real ratio = leading_bits(spread, &above) * reciprocal(leading_bits(square_of_sum, &below));
  return ldexp(ratio, max(-60, min(30, above - below)));
}

// One group for each frame, which has `groups` tallies. The first `diffusing` channels get their Q, and alpha
// gets 0.
KERNEL total(Grid grid, const __global ulong* restrict tallies, int groups, long pixels, int diffusing,
             __global real* restrict q_table) {
  const Item item = item_in(grid);
  SHARED ulong scratch[GROUP * TALLIES];
  NO_UNROLL
  for (int channel = 0; channel < CHANNELS; channel++) {
    ulong values[TALLIES] = {0, 0, 0};
    UNROLL_BY(4)
    for (int group = item.index; group < groups; group += GROUP) {
      const __global ulong* tally =
          tallies + (((ulong)item.frame * groups + group) * CHANNELS + channel) * TALLIES;
      values[0] += tally[0];
      values[1] += tally[1] & 0xffffffff;
      values[2] += tally[2] + (tally[1] >> 32);
    }
    join_group(scratch, values, false, item.index);
    if (item.index == 0) {
      Huge squares = {scratch[2] >> 32, (scratch[2] << 32) + scratch[1]};
      squares.high += squares.low < scratch[1];
      const real q = channel < diffusing ? speckle(pixels, scratch[0], squares) : 0;
      for (int k = channel; k < PATTERN; k += CHANNELS) q_table[(long)item.frame * PATTERN + k] = q;
    }
  }
}
