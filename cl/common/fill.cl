// Gives all words of a list one value.

KERNEL fill_words(Grid grid, __global uint* restrict words, long count, uint value) {
  const Item item = item_in(grid);
  FOR_EACH_BLOCK (k, item, count) words[k] = value;
}
