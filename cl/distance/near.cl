// Each pixel looks along one axis, to both sides, until no site further off can be nearer. That is soon in
// most images. If `reach` steps are not enough, it leaves its whole line to far.cl.

HAS_SIZE(LineCosts, 24);

KERNEL search_nearby(Grid grid, Sides sides, LineCosts given, int axis, int reach, const __global Cost* restrict costs,
                     const __global uint* restrict names, __global Cost* restrict new_costs, __global uint* restrict new_names,
                     __global uint* unfinished) {
  const Item item = item_in(grid);
  const LineCosts line = given;
  const long stride = axis == 0 ? 1 : axis == 1 ? sides.width : (long)sides.width * sides.height;
  const int length = axis == 0 ? sides.width : axis == 1 ? sides.height : sides.depth;
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y), slice = (long)item.frame * sides.depth + item.z;
    const int place = axis == 0 ? x : axis == 1 ? y : (int)item.z, room = max(place, length - 1 - place);
    __global uint* flag = unfinished + (axis == 0 ? slice * sides.height + y : axis == 1 ? slice * sides.width + x
                                                  : ((long)item.frame * sides.height + y) * sides.width + x);
    Cost best = costs[cell];
    uint name = line.has_names != 0 ? names[cell] : 0;
    NO_UNROLL
    for (int steps = 1; steps <= room && cost_after(&line, (Cost)0, steps) <= min(best, (Cost)line.limit); steps++) {
      if (steps > reach) *flag = 1;
      if (steps > reach || (steps % 32 == 0 && read_anew(flag) != 0)) break;
      // A step beyond the line's end goes to the other side again.
      const long before = steps <= place ? -steps : steps, after = place + steps < length ? steps : -steps;
      FOR_EACH (side, 2) {
        const long other = cell + (side == 0 ? before : after) * stride;
        const Cost cost = cost_after(&line, costs[other], steps);
        if (line.has_names != 0 && cost <= best) name = cost < best ? names[other] : min(name, names[other]);
        best = min(best, cost);
      }
    }
    new_costs[cell] = best <= (Cost)line.limit ? best : UNREACHED(Cost);
    if (line.has_names != 0) new_names[cell] = best <= (Cost)line.limit ? name : ~0U;
  }
}
