// Joins the runs of each word to those that they touch in earlier words.

FUNCTION void unite(Words words, __global uint* parents, uint first, uint second) {
  while (true) {
    first = root_of(words, parents, first), second = root_of(words, parents, second);
    if (first == second) return;
    const uint later = max(first, second), earlier = min(first, second);
    const uint found = atomic_cmpxchg(parents + slot_of(words, later), later, earlier);
    if (found == later) return;
    // Another work-item has given it a parent meanwhile.
    first = found, second = earlier;
  }
}

// `other` is the word at the same place in an earlier row.
FUNCTION void join_rows(Words words, const __global uint* all_bits, __global uint* parents, uint word, uint x,
                        uint other, int dy, int dz) {
  const uint bits = all_bits[word], starts = starts_of(words, bits);
  const uint beside = all_bits[other], starts_beside = starts_of(words, beside);
  NO_UNROLL
  for (int dx = -1; dx <= 1; dx++) {
    if (!is_neighbour(words, dx, dy, dz)) continue;
    const uint moved = dx < 0 ? beside << 1 : beside >> dx,
               starts_moved = dx < 0 ? starts_beside << 1 : starts_beside >> dx;
    const uint touching = bits & moved;
    // Two runs are joined where they first touch.
    uint firsts = touching & (~(touching << 1) | starts | starts_moved);
    // Runs that lie straight across from one another need no slanting join as well.
    if (dx != 0 && is_neighbour(words, 0, dy, dz) && is_neighbour(words, 1, 0, 0))
      firsts &= ~beside & ~(dx < 0 ? bits << 1 : bits >> 1);
    NO_UNROLL
    for (; firsts != 0; firsts &= firsts - 1) {
      const uint bit = lowest_bit(firsts);
      unite(words, parents, node_at(word, starts, bit),
            node_at(other, starts_beside, dx < 0 ? bit >> 1 : bit << dx));
    }
    // A slanting neighbour of the pixel at either end lies in another word.
    const uint own_end = dx < 0 ? 1U : 1U << 31, other_end = dx < 0 ? 1U << 31 : 1U;
    if (dx == 0 || (bits & own_end) == 0 || x + dx >= words.across) continue;
    const uint next = all_bits[other + dx];
    if ((next & other_end) != 0)
      unite(words, parents, node_at(word, starts, own_end),
            node_at(other + dx, starts_of(words, next), other_end));
  }
}

KERNEL join_runs(Grid grid, Words words, const __global uint* restrict all_bits, __global uint* parents,
                 __global uint* trouble) {
  const Item item = item_in(grid);
  FOR_EACH_BLOCK (k, item, words.count) {
    const uint word = (uint)k;
    if (all_bits[word] == 0) continue;
    const Place place = place_of(words, word);
    if (is_neighbour(words, 1, 0, 0) && place.x > 0 && (all_bits[word] & all_bits[word - 1] >> 31) != 0)
      unite(words, parents, 32 * word, node_at(word - 1, starts_of(words, all_bits[word - 1]), 1U << 31));
    // The row above, and three of the slice before.
    NO_UNROLL
    for (int row = 0; row < 4; row++) {
      const int dz = row < 3 ? -1 : 0, dy = row < 3 ? row - 1 : -1;
      const bool has_neighbours = (words.neighbours >> 3 * row & 7) != 0;
      if (has_neighbours && place.z + dz < words.depth && place.y + dy < words.height)
        join_rows(words, all_bits, parents, word, place.x, word + (dy + dz * words.height) * words.across, dy,
                  dz);
    }
  }
  give_up_if_loops_were_cut(trouble);
}
