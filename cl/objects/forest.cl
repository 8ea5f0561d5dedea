// Connected components as a forest, after Hennequin and Lacassagne (2018), and Jaiganesh and Burtscher
// (2018).
//
// A row is packed into words, with a bit for each of 32 pixels. A run of set bits within a word is a node.
// Its number is 32 times its word's, plus the count of earlier runs there, so that nodes are in the order of
// their pixels. A node's parent is never later than itself, and so the root of an object is its first run,
// in whichever order the runs were joined.

typedef struct {
  uint across, count;  // The words of a row, and of all frames.
  uint width, height, depth;
  uint neighbours;  // As in primitives/objects/adjacency.hpp.
} Words;
HAS_SIZE(Words, 24);

typedef struct {
  uint x, y, z, frame;
} Place;

FUNCTION Place place_of(Words words, uint word) {
  const uint row = word / words.across, slice = row / words.height;
  const Place place = {word % words.across, row % words.height, slice % words.depth, slice / words.depth};
  return place;
}

FUNCTION bool is_neighbour(Words words, int dx, int dy, int dz) {
  return (words.neighbours >> (13 + dx + 3 * dy + 9 * dz) & 1) != 0;
}

// The first bit of each run. Where a pixel's neighbours in its row do not count, it is a run of its own.
FUNCTION uint starts_of(Words words, uint bits) {
  return is_neighbour(words, 1, 0, 0) ? bits & ~(bits << 1) : bits;
}

FUNCTION uint lowest_bit(uint bits) { return bits & (0 - bits); }

// The bits of the run that begins with the lowest of `starts`.
FUNCTION uint run_from(Words words, uint bits, uint starts) {
  return is_neighbour(words, 1, 0, 0) ? bits & ~(bits + lowest_bit(starts)) & (0 - lowest_bit(starts))
                                      : lowest_bit(starts);
}

// `bit` has only the pixel's set.
FUNCTION uint node_at(uint word, uint starts, uint bit) {
  return 32 * word + popcount(starts & (bit + (bit - 1))) - 1;
}

// The first runs of all words stand together in a list, then the second runs, and so on. Most words have few.
FUNCTION uint slot_of(Words words, uint node) { return node % 32 * words.count + node / 32; }

// It halves the path on its way. Others may do so too, since any ancestor will do for a parent. A cache may
// show a root that has got a parent since, which unite() then finds out.
FUNCTION uint root_of(Words words, __global uint* parents, uint node) {
  uint parent = parents[slot_of(words, node)];
  while (parent != node) {
    const uint next = parents[slot_of(words, parent)];
    if (next != parent) parents[slot_of(words, node)] = next;
    node = parent, parent = next;
  }
  return node;
}

// As in primitives/objects/question.hpp.
enum { NUMBER, AT_BORDER, MARKED, SIZED, LARGEST };

typedef struct {
  uint kind, is_negated, fewest, most;
} Question;
HAS_SIZE(Question, 16);

// Counts are summed in levels of so many.
#define FAN 32

#define FOR_EACH_RUN(starts, node, word, words, bits) \
  NO_UNROLL                                           \
  for (uint starts = starts_of(words, bits), node = 32 * (word); starts != 0; starts &= starts - 1, node++)
