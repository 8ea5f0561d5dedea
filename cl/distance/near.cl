// Each pixel looks along one axis, to both sides, until no site further off can be nearer. That is soon in
// most images. If `reach` steps are not enough, it leaves its whole line to far.cl.
//
// METRIC, HAS_NAMES  as in the LineCosts.

#define STEPS_AT_ONCE 4

HAS_SIZE(LineCosts, 24);

KERNEL search_nearby(Grid grid, Sides sides, LineCosts given, int axis, int reach,
                     const __global Cost* restrict costs, const __global uint* restrict names,
                     __global Cost* restrict new_costs, __global uint* restrict new_names,
                     __global uint* unfinished) {
  const Item item = item_in(grid);
  const LineCosts line = {given.weight, given.limit, METRIC, HAS_NAMES};
  const Cost limit = (Cost)line.limit;
  const long stride = axis == 0 ? 1 : axis == 1 ? sides.width : (long)sides.width * sides.height;
  const int last = (axis == 0 ? sides.width : axis == 1 ? sides.height : sides.depth) - 1;
  FOR_EACH_PIXEL (x, y, item, sides) {
    const long cell = cell_of(sides, item, x, y), slice = (long)item.frame * sides.depth + item.z;
    const int place = axis == 0 ? x : axis == 1 ? y : (int)item.z, room = max(place, last - place);
    __global uint* flag =
        unfinished + (axis == 0   ? slice * sides.height + y
                      : axis == 1 ? slice * sides.width + x
                                  : ((long)item.frame * sides.height + y) * sides.width + x);
    Cost best = costs[cell];
    uint name = HAS_NAMES ? names[cell] : 0;
    NO_UNROLL
    for (int first = 1; first <= room && cost_after(&line, (Cost)0, first) <= min(best, limit);
         first += STEPS_AT_ONCE) {
      if (first > reach) *flag = 1;
      if (first > reach || (first % 32 == 1 && first > 1 && read_anew(flag) != 0)) break;
      FOR_EACH (k, 2 * STEPS_AT_ONCE) {
        // A step beyond the line's end stays at the end.
        const int steps = min(first + k / 2, k % 2 == 0 ? place : last - place);
        const long other = cell + (k % 2 == 0 ? -steps : steps) * stride;
        const Cost cost = cost_after(&line, costs[other], steps);
        if (HAS_NAMES) name = cost < best ? names[other] : cost == best ? min(name, names[other]) : name;
        best = min(best, cost);
      }
    }
    new_costs[cell] = best <= limit ? best : UNREACHED(Cost);
    if (HAS_NAMES) new_names[cell] = best <= limit ? name : ~0U;
  }
}
