// Copies units of memory between two arrangements with any strides.
//
// UNIT_BYTES  1, 2, 4 or 8.
// AXES        The last runs fastest.
// EACH        Units for each work-item.

#if UNIT_BYTES == 8
typedef ulong Unit;
#elif UNIT_BYTES == 4
typedef uint Unit;
#elif UNIT_BYTES == 2
typedef ushort Unit;
#else
typedef uchar Unit;
#endif

// Starts and strides are in bytes.
typedef struct {
  long units, from_start, to_start;
  struct {
    long size, from, to;
  } axes[AXES];
} Copy;
HAS_SIZE(Copy, 24 + 24 * AXES);

KERNEL copy_strided(Grid grid, Input source, Output target, Copy copy) {
  const Item item = item_in(grid);
  for (int turn = 0; turn < EACH; turn++) {
    long rest = ((long)item.group * EACH + turn) * GROUP + item.index;
    if (rest < copy.units) {
      long from = copy.from_start, to = copy.to_start;
      FOR_EACH (k, AXES) {
        const int axis = AXES - 1 - k;
        const long outer = axis > 0 ? rest / copy.axes[axis].size : 0;
        const long index = rest - outer * copy.axes[axis].size;
        from += index * copy.axes[axis].from;
        to += index * copy.axes[axis].to;
        rest = outer;
      }
      *(__global Unit*)(target + to) = *(const __global Unit*)(source + from);
    }
  }
}
