// Brings to the root of each object what a question asks about it. For numbering, it finds each word's roots
// and counts them.

// The bits of a word's pixels that have a neighbour beyond the image.
FUNCTION uint border_of(Words words, uint word) {
  const Place place = place_of(words, word);
  const bool crosses_x = (words.neighbours & 0x1249249) != 0, crosses_y = (words.neighbours & 0x1c0e07) != 0,
             crosses_z = (words.neighbours & 0x1ff) != 0;
  if (crosses_y && (place.y == 0 || place.y + 1 == words.height)) return 0xffffffffU;
  if (crosses_z && (place.z == 0 || place.z + 1 == words.depth)) return 0xffffffffU;
  return !crosses_x
             ? 0
             : (place.x == 0 ? 1U : 0) | (place.x + 1 == words.across ? 1U << (words.width - 1) % 32 : 0);
}

// `notes` has a word for each: its marks, or for numbering it gets a bit for each run that is a root.
KERNEL gather_facts(Grid grid, Words words, Question question, const __global uint* restrict all_bits,
                    __global uint* parents, __global uint* facts, __global uint* restrict notes,
                    __global uint* restrict counts, __global uint* trouble) {
  const Item item = item_in(grid);
  FOR_EACH_BLOCK (k, item, words.count) {
    const uint word = (uint)k, bits = all_bits[word];
    const uint marks = question.kind == MARKED      ? notes[word]
                       : question.kind == AT_BORDER ? border_of(words, word)
                                                    : 0;
    // Counting ends where more cannot change the answer, so that a huge object is not slow.
    const uint enough = question.kind == LARGEST       ? 0xffffffffU
                        : question.most == 0xffffffffU ? question.fewest
                                                       : question.most + 1;
    uint roots = 0;
    FOR_EACH_RUN (starts, node, word, words, bits) {
      const uint root = root_of(words, parents, node), run = run_from(words, bits, starts);
      __global uint* fact = facts + slot_of(words, root);
      roots |= (root == node ? 1U : 0) << node % 32;
      if ((run & marks) != 0 && read_anew(fact) == 0) *fact = 1;
      if (question.kind >= SIZED && read_anew(fact) < enough) atomic_add(fact, (uint)popcount(run));
    }
    if (question.kind == NUMBER) notes[word] = roots, counts[word] = popcount(roots);
  }
  give_up_if_loops_were_cut(trouble);
}
