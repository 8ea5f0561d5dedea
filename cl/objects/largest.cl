// Finds the largest object of each frame, in two rounds: first its size, and then the earliest root of that
// size. `best` has two words for each frame, and the second gets the root with its bits inverted.

KERNEL find_largest(Grid grid, Words words, const __global uint* restrict all_bits,
                    const __global uint* restrict parents, const __global uint* restrict sizes, int round,
                    __global uint* best) {
  const Item item = item_in(grid);
  FOR_EACH_BLOCK (k, item, words.count) {
    __global uint* own = best + 2 * place_of(words, (uint)k).frame;
    FOR_EACH_RUN (starts, node, (uint)k, words, all_bits[k]) {
      if (parents[slot_of(words, node)] != node) continue;
      const uint size = sizes[slot_of(words, node)];
      if (round == 0 && size > read_anew(own)) atomic_max(own, size);
      if (round == 1 && size == own[0] && ~node > read_anew(own + 1)) atomic_max(own + 1, ~node);
    }
  }
}
