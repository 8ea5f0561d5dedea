// Packs a channel into words, and makes each run a tree of its own. A work-item has a word.

FUNCTION uint packed(const __global uchar* at, const Channel* channel, uint pixels, bool takes_zeros) {
  uint bits = 0;
  FOR_EACH (k, 32) {
    const ulong sample = read_bits(at + min((uint)k, pixels - 1) * channel->step, channel->format.size);
    bits |= (is_set(sample, &channel->format) != takes_zeros ? 1U : 0U) << k;
  }
  return bits & (0xffffffffU >> (32 - pixels));
}

// `plants` is 0 for an image that only marks objects, and so needs no trees.
KERNEL pack_bits(Grid grid, Words words, Input in_data, Channel given, int takes_zeros,
                 __global uint* restrict all_bits, int plants, __global uint* restrict parents,
                 __global uint* restrict facts) {
  const Item item = item_in(grid);
  const Channel in = channel_at(0, given);
  FOR_EACH_BLOCK (k, item, words.count) {
    const uint word = (uint)k;
    const Place place = place_of(words, word);
    const __global uchar* at = in_data + offset_in(&in, 32 * place.x, place.y, place.z, place.frame);
    const uint pixels = min(words.width - 32 * place.x, 32U);
    const uint bits = packed(at, &in, pixels, takes_zeros != 0);
    all_bits[word] = bits;
    FOR_EACH_RUN (starts, node, word, words, plants != 0 ? bits : 0) {
      parents[slot_of(words, node)] = node;
      facts[slot_of(words, node)] = 0;
    }
  }
}
