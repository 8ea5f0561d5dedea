// A work-item finds the envelope of one line, if near.cl has left that unfinished, or has not run.

KERNEL search_lines(Grid grid, LineCosts given, long lines, int length, long stride,
                    const __global uint* restrict unfinished, const __global Cost* restrict costs,
                    const __global uint* restrict names, __global int* restrict sites,
                    __global int* restrict starts, __global Cost* restrict new_costs,
                    __global uint* restrict new_names, __global uint* trouble) {
  const Item item = item_in(grid);
  const LineCosts line = given;
  FOR_EACH_BLOCK (k, item, lines) {
    if (unfinished[k] == 0) continue;
    const long first = k / stride * stride * length + k % stride, named = line.has_names != 0 ? first : 0;
    find_envelope(&line, length, stride, costs + first, names + named, sites + first, starts + first,
                  new_costs + first, new_names + named);
  }
  give_up_if_loops_were_cut(trouble);
}
