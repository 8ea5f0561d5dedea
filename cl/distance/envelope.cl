// The nearest site along one line, by the lower envelope of the sites' costs (Meijster, Roerdink and
// Hesselink 2000). The host compiles this file too.
//
// A pixel's cost is its distance from the nearest site so far, as an integer: for the Euclidean metric the
// square. A site may have a name, such as its label, and of two that are equally near the lesser name wins.

// As in primitives/objects/distance.hpp.
enum { EUCLIDEAN, TAXICAB, CHESSBOARD };

typedef struct LineCosts {
  int64 weight;  // What one step along the line costs.
  int64 limit;   // A higher cost is as good as none.
  int metric, has_names;
} LineCosts;

// The cost of a pixel that no site reaches.
#define UNREACHED(Cost) ((Cost)1 << (8 * sizeof(Cost) - 1))

COST_FUNCTION Cost cost_after(const LineCosts* line, Cost cost, int steps) {
  const Cost size = (Cost)(steps < 0 ? -steps : steps), way = (Cost)line->weight * size;
  return line->metric == EUCLIDEAN ? cost + way * size
         : line->metric == TAXICAB ? cost + way
         : cost > way              ? cost
                                   : way;
}

// The first pixel at which the later of two sites is nearer, or wins a tie. It may lie outside the line.
COST_FUNCTION int64 first_won(const LineCosts* line, int length, int earlier, Cost earlier_cost, int later,
                              Cost later_cost, bool wins_ties) {
  if (line->metric == EUCLIDEAN) {
    const int64 slope = line->weight * (later - earlier);
    const int64 lead =
        (int64)later_cost - (int64)earlier_cost + slope * ((int64)later + earlier) - (wins_ties ? 1 : 0);
    return lead < 0 ? 0 : lead / (2 * slope) + 1;
  }
  int low = 0, high = length;
  while (low < high) {
    const int x = low + (high - low) / 2;
    if (cost_after(line, later_cost, x - later) < cost_after(line, earlier_cost, x - earlier))
      high = x;
    else
      low = x + 1;
  }
  return low;
}

// The cells of each list are `stride` apart. `sites` and `starts` are scratch memory: the sites of the
// envelope, and the first pixel that each is nearest to.
COST_FUNCTION void find_envelope(const LineCosts* line, int length, int64 stride, const GLOBAL Cost* costs,
                                 const GLOBAL unsigned* names, GLOBAL int* sites, GLOBAL int* starts,
                                 GLOBAL Cost* new_costs, GLOBAL unsigned* new_names) {
  int count = 0;
  for (int site = 0; site < length; site++) {
    const Cost cost = costs[site * stride];
    if (cost == UNREACHED(Cost)) continue;
    int64 start = 0;
    for (; count > 0; count--, start = 0) {
      const int last = sites[(count - 1) * stride];
      const bool wins_ties = line->has_names != 0 && names[site * stride] < names[last * stride];
      start = first_won(line, length, last, costs[last * stride], site, cost, wins_ties);
      if (start > starts[(count - 1) * stride]) break;
    }
    if (start < length) sites[count * stride] = site, starts[count * stride] = (int)start, count++;
  }
  for (int x = length - 1; x >= 0; x--) {
    const int site = count > 0 ? sites[(count - 1) * stride] : x;
    const Cost cost = count > 0 ? cost_after(line, costs[site * stride], x - site) : UNREACHED(Cost);
    const bool is_reached = cost <= (Cost)line->limit;
    new_costs[x * stride] = is_reached ? cost : UNREACHED(Cost);
    if (line->has_names != 0) new_names[x * stride] = is_reached ? names[site * stride] : ~0U;
    if (count > 0 && x == starts[(count - 1) * stride]) count--;
  }
}

// Its parts are converted exactly, because devices round a long in different ways.
FUNCTION void convert_cost(uint64 cost, lanes* converted) {
  const lanes low = fma(ALL((int)(cost >> 20 & 0xfffff)), ALL(0x1p20f), ALL((int)(cost & 0xfffff)));
  *converted = cost >> 63 != 0 ? ALL(INFINITY) : fma(ALL((int)(cost >> 40)), ALL(0x1p40f), low);
}

// The square root to the nearest float, by Tuckerman's test. square_root() alone can be one float off.
FUNCTION lanes nearest_root(lanes x) {
  const lanes root = square_root(x), above = AS_LANES(AS_INTEGERS(root) + 1),
              below = AS_LANES(AS_INTEGERS(root) - 1);
  return fma(-root, above, x) > ALL(0) ? above : fma(-root, below, x) <= ALL(0) ? below : root;
}
