// Small footprints go through a selection network: a fixed series of minima and maxima that gives one rank
// for each output of a block. Neighbouring outputs share most of them (lib/methods/rank/network.hpp).
//
// NETWORK lists its steps as four numbers: the kind, the value that the step gives, and two operands. The
// steps expand inside select_rank() of walk.cl or strip.cl. There they write its `results`, and read through
// its KEY_AT(line, place), which counts from where the block's first window starts.

#define STEP(kind, value, a, b) STEP_OF_KIND_##kind(value_##value, a, b);
#define STEP_OF_KIND_0(value, line, place) const keys value = KEY_AT(line, place)
#define STEP_OF_KIND_1(value, a, b) const keys value = first_of(value_##a, value_##b)
#define STEP_OF_KIND_2(value, a, b) const keys value = last_of(value_##a, value_##b)
#define STEP_OF_KIND_3(value, row, column) results[row][column] = value
#define STEP_OF_KIND_4(value, a, unused) \
  const keys value = value_##a != (keys)(LAST_KEY) ? (keys)(1) : (keys)(0)
#define STEP_OF_KIND_5(value, a, b) const keys value = value_##a + value_##b
#define STEP_OF_KIND_6(value, count, fewest) \
  const keys value = value_##count >= (keys)(fewest) ? (keys)(LAST_KEY) : (keys)(~LAST_KEY)
