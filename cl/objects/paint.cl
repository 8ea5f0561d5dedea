// Writes the answers to the pixels.

// As in primitives/objects/question.hpp.
enum { NUMBERS, MASK, ALL_BUT_REFUSED, SAMPLES_BUT_REFUSED };

KERNEL paint_answers(Grid grid, Sides sides, Words words, const __global uint* restrict all_bits, const __global uint* restrict numbers,
                     const __global uint* restrict agreed, int painting, Input in_data, Channel given_in, Output out_data, Channel given_out) {
  const Item item = item_in(grid);
  const Channel in = given_in, out = given_out;
  FOR_EACH_PIXEL (x, y, item, sides) {
    const uint word = ((item.frame * sides.depth + item.z) * sides.height + y) * words.across + x / 32, bit = 1U << x % 32;
    const uint bits = all_bits[word];
    ulong result = 0;
    if (painting == NUMBERS) {
      if ((bits & bit) != 0) result = numbers[slot_of(words, node_at(word, starts_of(words, bits), bit))];
    } else if (((painting == MASK ? agreed[word] : agreed[word] | ~bits) & bit) != 0) {
      result = painting == SAMPLES_BUT_REFUSED ? bits_at(in_data, &in, item, x, y) : out.format.yes;
    }
    set_bits_at(out_data, &out, item, x, y, result);
  }
}
