// One generation of Conway's Game of Life. A cell is alive if it is above half of `alive`.
//
//     clfilter start.png later.png --program life.cl --steps 100 --border wrap
#pragma clfilter window 3
#pragma clfilter parameter alive 255

bool is_alive(const Window* w, int dx, int dy) { return at(w, dx, dy) > 0.5 * w->alive; }

real filter(const Window* w) {
  int cells = 0;
  for (int dy = -1; dy <= 1; dy++) {
    for (int dx = -1; dx <= 1; dx++) cells += is_alive(w, dx, dy);
  }
  return cells == 3 || (cells == 4 && is_alive(w, 0, 0)) ? w->alive : 0;
}
