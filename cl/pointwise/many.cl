// An expression on the samples in one place of three to six images. TYPE_K is the type of input K.

typedef struct {
  real at[LARGER(NUMBER_COUNT, 1)];
} Numbers;

KERNEL combine_many(Grid grid, Output out_data, Layout out_layout, Numbers numbers, Input data_0,
                    Layout layout_0, Input data_1, Layout layout_1, Input data_2, Layout layout_2,
                    Input data_3, Layout layout_3, Input data_4, Layout layout_4, Input data_5,
                    Layout layout_5) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
#define READ(k) read_block(plane_of(item, data_##k, layout_##k, TYPE_##k), x, item.top, blocks[k])
#define SAMPLE(k, channel) blocks[k][c]
#define CHANNEL() channels_from(x + c, CHANNELS_OUT)
#define NUMBER(index) ALL(numbers.at[index])
  FOR_EACH_BLOCK (x, item, out.length) {
    lanes blocks[6][COLS], results[COLS];
    READ(0), READ(1), READ(2);
#ifdef TYPE_3
    READ(3);
#endif
#ifdef TYPE_4
    READ(4);
#endif
#ifdef TYPE_5
    READ(5);
#endif
    FOR_EACH_COLUMN (c) {
      TERMS;
      results[c] = RESULT;
    }
    write_block(out, x, item.top, results);
  }
}
