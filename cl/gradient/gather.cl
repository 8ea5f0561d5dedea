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

// In bytes, along a row.
FUNCTION long place_of(Entries entries, int k) {
  return (long)source_at(entries, k) * CHANNELS * SIZE_OF(IN_TYPE);
}

// For any entries. `channel` is the frame's first sample of the wanted channel.
FUNCTION real gather_one(const __global uchar* channel, long pitch, long slice_pitch, Entries across,
                         Entries down, Entries deep) {
  real total = 0;
  NO_UNROLL
  for (int k = 0; k < deep.count; k++) {
    real of_slice = 0;
    UNROLL_BY(2)
    for (int j = 0; j < down.count; j++) {
      const __global uchar* row = channel + source_at(deep, k) * slice_pitch + source_at(down, j) * pitch;
      real of_row = 0;
      NO_UNROLL
      for (int i = 0; i < across.count; i++)
        of_row =
            added_in_order(of_row, weight_at(across, i) * read_sample(row + place_of(across, i), IN_TYPE));
      of_slice = added_in_order(of_slice, weight_at(down, j) * of_row);
    }
    total = added_in_order(total, weight_at(deep, k) * of_slice);
  }
  return total;
}

// For ROWS neighbouring rows, which share their entries along X and take nothing from other rows.
FUNCTION void gather_across(const __global uchar* first_row, long pitch, Entries across, real* totals) {
  FOR_EACH (r, ROWS) totals[r] = 0;
  NO_UNROLL
  for (int i = 0; i < across.count; i++) {
    const __global uchar* at = first_row + place_of(across, i);
    const real weight = weight_at(across, i);
    FOR_EACH (r, ROWS) totals[r] = added_in_order(totals[r], weight * read_sample(at + r * pitch, IN_TYPE));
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
  const bool has_plain_rows = deep.plain_source >= 0 && top >= lines.y.plain_begin &&
                              top + ROWS <= lines.y.plain_end && item.top + ROWS <= out.height;
  FOR_EACH_BLOCK (x, item, out.length) {
    const Entries across = entries_of(lines.x, lines.x.first + (int)(x / CHANNELS), numbers, weights);
    const __global uchar* channel = frame + x % CHANNELS * SIZE_OF(IN_TYPE);
    if (has_plain_rows) {
      real totals[ROWS];
      gather_across(channel + deep.plain_source * slice_pitch + (top + lines.y.shift) * pitch, pitch, across,
                    totals);
      FOR_EACH (r, ROWS) write_sample(address(out, x, item.top + r), OUT_TYPE, totals[r]);
      continue;
    }
    NO_UNROLL
    for (int y = item.top; y < min(item.top + ROWS, out.height); y++) {
      const Entries down = entries_of(lines.y, lines.y.first + y, numbers, weights);
      write_sample(address(out, x, y), OUT_TYPE, gather_one(channel, pitch, slice_pitch, across, down, deep));
    }
  }
}
