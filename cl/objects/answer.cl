// Gives each run the answer for its object. A number goes into `facts`, and a yes into the run's bits of
// `notes`.

FUNCTION uint roots_before(Words words, const __global uint* levels, uint word) {
  uint total = 0;
  for (uint count = words.count; count > 1; count = (count + FAN - 1) / FAN, word /= FAN) {
    total += levels[word];
    levels += count;
  }
  return total;
}

// `summary` has the levels of scan.cl for numbering, or what largest.cl has found.
KERNEL answer_question(Grid grid, Words words, Question question, const __global uint* restrict all_bits,
                       __global uint* parents, __global uint* facts, __global uint* notes,
                       const __global uint* restrict summary, __global uint* trouble) {
  const Item item = item_in(grid);
  const uint words_of_frame = words.across * words.height * words.depth;
  FOR_EACH_BLOCK (k, item, words.count) {
    const uint word = (uint)k, bits = all_bits[word], frame = word / words_of_frame;
    const uint earlier =
        question.kind == NUMBER && frame > 0 ? roots_before(words, summary, frame * words_of_frame) : 0;
    uint yes = 0;
    FOR_EACH_RUN (starts, node, word, words, bits) {
      const uint root = root_of(words, parents, node);
      if (question.kind == NUMBER) {
        facts[slot_of(words, node)] = roots_before(words, summary, root / 32) - earlier +
                                      popcount(notes[root / 32] << (31 - root % 32));
        continue;
      }
      const uint fact = facts[slot_of(words, root)];
      const bool holds = question.kind == LARGEST ? ~root == summary[2 * frame + 1]
                         : question.kind == SIZED ? fact >= question.fewest && fact <= question.most
                                                  : fact != 0;
      yes |= holds != (question.is_negated != 0) ? run_from(words, bits, starts) : 0;
    }
    if (question.kind != NUMBER) notes[word] = yes;
  }
  give_up_if_loops_were_cut(trouble);
}
