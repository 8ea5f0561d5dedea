// Which part of the image a work-item has.
//
// A row is a flat list of samples, so that x counts samples and a pixel's neighbours are CHANNELS away.
// A work-item's block is COLS x LANES samples wide (one of the two is 1) and ROWS high. A group has
// GROUP_X x GROUP_Y work-items, and each does SWEEP blocks, side by side.

#define GROUP (GROUP_X * GROUP_Y)
#define BLOCK (COLS * LANES)

// The first argument of every program. A launch's axes are the groups of a slice, the slices and the frames.
// The host may split a long launch along any of them. IS_FLAT says that there is one slice.
typedef struct {
  uint first_group, first_slice, first_frame;
  uint groups_across;
  uint groups;  // Of a slice.
  uint slices;
} Grid;
HAS_SIZE(Grid, 24);

typedef struct {
  uint z, frame;
  uint group;  // The group's number in its slice, and its place among the groups.
  uint group_x, group_y;
  long group_left;  // The group's first sample and row.
  int group_top;
  int index;  // The work-item's number in its group.
  int row;    // Its place among all the work-items of a column.
  long left;  // Its first sample and row.
  int top;
} Item;

FUNCTION Item item_in(Grid grid) {
  Item item;
  item.z = IS_FLAT ? 0 : grid.first_slice + (uint)get_group_id(1);
  item.frame = IS_FLAT ? 0 : grid.first_frame + (uint)get_group_id(2);
  item.group = grid.first_group + (uint)get_group_id(0);
  item.group_x = item.group % grid.groups_across;
  item.group_y = item.group / grid.groups_across;
  item.group_left = (long)item.group_x * (GROUP_X * SWEEP * BLOCK);
  item.group_top = (int)item.group_y * (GROUP_Y * ROWS);
  item.index = (int)get_local_id(0);
  item.row = (int)item.group_y * GROUP_Y + item.index / GROUP_X;
  item.left = item.group_left + item.index % GROUP_X * (SWEEP * BLOCK);
  item.top = item.row * ROWS;
  return item;
}

// PoCL compiles a program again at its first launch. So that this can happen in the background, a program
// does nothing under a Grid without groups. Each one begins with item_in().
#if defined(POCL_DEVICE_ADDRESS_BITS) && GROUP == 1
#define item_in(grid)               \
  ({                                \
    if ((grid).groups == 0) return; \
    item_in(grid);                  \
  })
#endif

// Which of a launch's slots of scratch memory is this group's.
FUNCTION uint slot_of_group(void) {
  return (get_group_id(2) * get_num_groups(1) + get_group_id(1)) * get_num_groups(0) + get_group_id(0);
}

// Waits for the group's work-items, and for what they have written.
FUNCTION void wait_for_group(void) {
#if GROUP > 1
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#endif
}

// Loops over the first samples of a work-item's blocks, in a row of `length` samples. With a SWEEP of 1 the
// compiler must see that it is no loop, or it spends registers on one.
#define FOR_EACH_BLOCK(x, item, length)                                       \
  NO_UNROLL                                                                   \
  for (long x = (item).left; x - (item).left < SWEEP * BLOCK && x < (length); \
       x = SWEEP == 1 ? (length) : x + BLOCK)

// Loops that are unrolled: so many times, and over the columns of a block.
#define FOR_EACH(k, count) \
  UNROLL                   \
  for (int k = 0; k < (count); k++)
#define FOR_EACH_COLUMN(c) FOR_EACH (c, COLS)
