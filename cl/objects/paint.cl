// Writes the answers to the pixels.

// For PAINTING, as in primitives/objects/question.hpp.
enum { NUMBERS, MASK, ALL_BUT_REFUSED, SAMPLES_BUT_REFUSED };

KERNEL paint_answers(Grid grid, Sides sides, Words words, const __global uint* restrict all_bits,
                     const __global uint* restrict numbers, const __global uint* restrict agreed,
                     Input in_data, Channel given_in, Output out_data, Channel given_out) {
  const Item item = item_in(grid);
  const Channel in = channel_at(0, given_in), out = channel_at(1, given_out);
  FOR_EACH_PIXEL (x, y, item, sides) {
    const uint word = ((item.frame * sides.depth + item.z) * sides.height + y) * words.across + x / 32,
               bit = 1U << x % 32;
    const uint bits = all_bits[word];
    ulong result = 0;
    if (PAINTING == NUMBERS) {
      // The background reads its word's first slot, so that there is no branch.
      const uint number =
          numbers[(bits & bit) != 0 ? slot_of(words, node_at(word, starts_of(words, bits), bit)) : word];
      result = (bits & bit) != 0 ? number : 0;
    } else {
      const ulong yes = PAINTING == SAMPLES_BUT_REFUSED ? bits_at(in_data, &in, item, x, y) : out.format.yes;
      result = ((PAINTING == MASK ? agreed[word] : agreed[word] | ~bits) & bit) != 0 ? yes : 0;
    }
    set_bits_at(out_data, &out, item, x, y, result);
  }
}
