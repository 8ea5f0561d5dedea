// How the groups of a survey share an image. A group has one channel of a cell: a rectangle in one slice of
// one tile.

// Along one axis. Beyond the image's far end, tiles see it mirrored.
typedef struct {
  long begin, end;            // Of the positions that are looked at, in the whole image.
  long held_begin, held_end;  // Only those count whose samples the plane holds.
  long whole;
  long tile, first_tile, tiles;  // The size of a tile, and those that are looked at.
  long cell, cells_in_tile, first_cell;
} SurveyAxis;

typedef struct {
  SurveyAxis axes[3];
} Survey;
HAS_SIZE(Survey, 264);

typedef struct {
  long begin, end;
  long tile;  // Counting from the first that is looked at.
} Stretch;

FUNCTION Stretch stretch_of(SurveyAxis axis, uint group) {
  const uint cell = (uint)axis.first_cell + group, tile = cell / (uint)axis.cells_in_tile;
  const long begin = tile * axis.tile + cell % (uint)axis.cells_in_tile * axis.cell;
  const Stretch stretch = {max(begin, axis.begin),
                           min(min(begin + axis.cell, (tile + 1) * axis.tile), axis.end),
                           tile - axis.first_tile};
  return stretch;
}

// In the plane, or -1 if it does not hold the sample.
FUNCTION long place_in_plane(SurveyAxis axis, long position) {
  if (position >= axis.whole) position = remap(position, axis.whole, REFLECT101);
  return position >= axis.held_begin && position < axis.held_end ? position - axis.held_begin : -1;
}

typedef struct {
  Stretch across, down, deep;
  int channel;
  const __global uchar* slice;  // Its first sample of that channel.
} Cell;

FUNCTION Cell cell_of(Item item, Survey survey, const __global uchar* data, Layout layout) {
  Cell cell = {stretch_of(survey.axes[0], item.group_x / CHANNELS), stretch_of(survey.axes[1], item.group_y),
               stretch_of(survey.axes[2], item.z), (int)(item.group_x % CHANNELS), data};
  const long z = place_in_plane(survey.axes[2], cell.deep.begin);
  cell.slice += layout.start + item.frame * layout.frame_pitch + max(z, 0L) * layout.slice_pitch +
                cell.channel * SIZE_OF(IN_TYPE);
  if (z < 0) cell.down.end = cell.down.begin;
  return cell;
}

#define FOR_EACH_ROW_OF_CELL(y, cell, item) \
  NO_UNROLL                                 \
  for (long y = (cell).down.begin + (item).index / GROUP_X; y < (cell).down.end; y += GROUP_Y)
#define FOR_EACH_PIXEL_OF_ROW(x, cell, item) \
  UNROLL_BY(4)                               \
  for (long x = (cell).across.begin + (item).index % GROUP_X; x < (cell).across.end; x += GROUP_X)

FUNCTION real sample_in_row(const __global uchar* row, long place) {
  return read_sample(row + place * (CHANNELS * SIZE_OF(IN_TYPE)), IN_TYPE);
}
