// Each result is a weighted sum of the samples that a table for each axis lists
// (primitives/gradient/gathering.hpp).

typedef struct {
  int first;                   // Where the output's plane starts.
  int plain_begin, plain_end;  // These results each take only the sample `shift` further on.
  int shift;
  int starts, sources, weights;  // Where the line's lists begin in the two tables.
} GatheredLine;

typedef struct {
  GatheredLine x, y, z;
} Gathering;
HAS_SIZE(Gathering, 84);

// The entries of one result. A plain one has a single entry that is in no table.
typedef struct {
  const __global int* sources;
  const __global real* weights;
  int count;
  int plain_source;  // Or -1.
} Entries;

FUNCTION Entries entries_of(GatheredLine line, int result, const __global int* numbers,
                            const __global real* weights) {
  Entries entries = {numbers, weights, 1, result + line.shift};
  if (result >= line.plain_begin && result < line.plain_end) return entries;
  const int row =
      line.starts + (result < line.plain_begin ? result : result - (line.plain_end - line.plain_begin));
  entries.sources += line.sources + numbers[row];
  entries.weights += line.weights + numbers[row];
  entries.count = numbers[row + 1] - numbers[row];
  entries.plain_source = -1;
  return entries;
}

FUNCTION int source_at(Entries entries, int k) {
  return entries.plain_source >= 0 ? entries.plain_source : entries.sources[k];
}
FUNCTION real weight_at(Entries entries, int k) { return entries.plain_source >= 0 ? 1 : entries.weights[k]; }

// The sums along X for ROWS rows, each of which starts at the wanted channel.
FUNCTION void gather_across(const __global uchar** rows, Entries across, real* totals) {
  FOR_EACH (r, ROWS) totals[r] = 0;
  NO_UNROLL
  for (int i = 0; i < across.count; i++) {
    const long place = (long)source_at(across, i) * CHANNELS * SIZE_OF(IN_TYPE);
    const real weight = weight_at(across, i);
    FOR_EACH (r, ROWS) totals[r] += weight * read_sample(rows[r] + place, IN_TYPE);
  }
}

// A work-item's rows go through their entries side by side, so that many loads are under way.
FUNCTION void gather_in_slice(const __global uchar* slice, long pitch, Entries across, const Entries* down,
                              real* totals) {
  int most = 0;
  FOR_EACH (r, ROWS) totals[r] = 0, most = max(most, down[r].count);
  NO_UNROLL
  for (int j = 0; j < most; j++) {
    const __global uchar* rows[ROWS];
    real of_rows[ROWS];
    FOR_EACH (r, ROWS) rows[r] = slice + (j < down[r].count ? source_at(down[r], j) : 0) * pitch;
    gather_across(rows, across, of_rows);
    FOR_EACH (r, ROWS) {
      if (j < down[r].count) totals[r] += weight_at(down[r], j) * of_rows[r];
    }
  }
}

KERNEL gather_samples(Grid grid, Input in_data, Layout in_layout, Output out_data, Layout out_layout,
                      Gathering given, const __global int* restrict numbers,
                      const __global real* restrict weights) {
  const Item item = item_in(grid);
  const Plane out = plane_of(item, out_data, out_layout, OUT_TYPE);
  if (item.top >= out.height) return;
  const Gathering lines = given;
  const long pitch = in_layout.pitch, slice_pitch = in_layout.slice_pitch;
  const __global uchar* frame = in_data + in_layout.start + item.frame * in_layout.frame_pitch;
  const Entries deep = entries_of(lines.z, lines.z.first + (int)item.z, numbers, weights);
  const int top = lines.y.first + item.top;
  const bool has_plain_rows =
      deep.plain_source >= 0 && top >= lines.y.plain_begin && top + ROWS <= lines.y.plain_end;
  FOR_EACH_BLOCK (x, item, out.length) {
    const Entries across = entries_of(lines.x, lines.x.first + (int)(x / CHANNELS), numbers, weights);
    const __global uchar* channel = frame + x % CHANNELS * SIZE_OF(IN_TYPE);
    real totals[ROWS];
    if (has_plain_rows) {
      const __global uchar* rows[ROWS];
      FOR_EACH (r, ROWS)
        rows[r] = channel + deep.plain_source * slice_pitch + (top + lines.y.shift + r) * pitch;
      gather_across(rows, across, totals);
    } else {
      Entries down[ROWS];
      FOR_EACH (r, ROWS) {
        down[r] = entries_of(lines.y, lines.y.first + min(item.top + r, out.height - 1), numbers, weights);
        totals[r] = 0;
      }
      NO_UNROLL
      for (int k = 0; k < deep.count; k++) {
        real of_slice[ROWS];
        gather_in_slice(channel + source_at(deep, k) * slice_pitch, pitch, across, down, of_slice);
        FOR_EACH (r, ROWS) totals[r] += weight_at(deep, k) * of_slice[r];
      }
    }
    FOR_EACH (r, ROWS) {
      if (item.top + r < out.height) write_sample(address(out, x, item.top + r), OUT_TYPE, totals[r]);
    }
  }
}
