// Copies one channel, and on the way may look at its samples as labels.

// As in primitives/objects/copying.hpp.
enum { AS_THEY_ARE, CHECKING_LABELS, KEEPING_LISTED };

// The list is in order.
FUNCTION bool is_listed(ulong label, const __global uint* listed, uint count) {
  uint low = 0, high = count;
  while (low < high) {
    const uint middle = low + (high - low) / 2;
    if (listed[middle] < label)
      low = middle + 1;
    else
      high = middle;
  }
  return low < count && listed[low] == label;
}

KERNEL copy_channel(Grid grid, Sides sides, Input in_data, Channel given_in, Output out_data,
                    Channel given_out, int way, int changes_type, long highest, const __global uint* listed,
                    uint count, __global uint* trouble) {
  const Item item = item_in(grid);
  const Channel in = channel_at(0, given_in), out = channel_at(1, given_out);
  FOR_EACH_PIXEL (x, y, item, sides) {
    ulong bits = bits_at(in_data, &in, item, x, y);
    const ulong label = way == AS_THEY_ARE ? 0 : label_of(bits, &in.format);
    if (way == CHECKING_LABELS && label > (ulong)highest) give_up(trouble);
    if (way == KEEPING_LISTED && label != 0 && !is_listed(label, listed, count)) bits = 0;
    set_bits_at(out_data, &out, item, x, y, changes_type != 0 ? bits_of_label(label, &out.format) : bits);
  }
}
