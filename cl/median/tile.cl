// The tile of one channel that a group sorts for sliding.cl.
//
// IN_LOCAL   whether it is in local memory, for up to CAPACITY samples, or in a slot of global memory.
// HAS_DEPTH  whether the window has one.

#if IN_LOCAL
#define SPACE __local
typedef ushort place;
#else
#define SPACE __global
typedef uint place;
#endif

// So many positions may be read before the first and after the last.
#define SLACK 32

typedef struct {
  int width, height;  // The tile's outputs. On a GPU, the width is a power of two that divides GROUP.
  int rows_each;      // The rows that a work-item slides down.
  int window_width, window_height, window_depth;
  int anchor_x, anchor_y, anchor_z;
  int transposed;
  int rank;     // Of the result among the window's samples, from 0.
  int count;    // The window's samples.
  int columns;  // Unbroken columns of the footprint. The list has the offsets of each one's first and end.
  int column_bits;  // A position is its row, shifted up by so many, and its column.
} RankTile;
HAS_SIZE(RankTile, 56);

FUNCTION int depth_of(RankTile tile) { return HAS_DEPTH ? tile.window_depth : 1; }

// The tile's place in the image.
typedef struct {
  Patch patch;
  long left, top;     // The first output's sample and row.
  int width, height;  // The outputs that the image has.
  int pitch, count;   // The sorted samples.
} Site;

FUNCTION Site site_of(Item item, RankTile tile, const Source* in, Plane out) {
  const long across = (long)(item.group_x / CHANNELS) * tile.width, down = (long)item.group_y * tile.height;
  const long pixels = out.length / CHANNELS;
  Site site;
  site.left = (tile.transposed ? down : across) * CHANNELS + item.group_x % CHANNELS;
  site.top = tile.transposed ? across : down;
  site.width = (int)min((long)tile.width, (tile.transposed ? out.height : pixels) - across);
  site.height = (int)min((long)tile.height, (tile.transposed ? pixels : out.height) - down);
  site.pitch = tile.width + tile.window_width - 1;
  const int rows = site.height + tile.window_height - 1;
  site.count = site.pitch * rows * depth_of(tile);
  site.patch = patch_at(in, site.left - tile.anchor_x * CHANNELS, site.top - tile.anchor_y,
                        tile.transposed ? rows : site.pitch, tile.transposed ? site.pitch : rows, CHANNELS);
  return site;
}

FUNCTION real sample_of(const Source* in, Site site, RankTile tile, int column, int tile_row) {
  const int row = tile_row / depth_of(tile);
  const int x = tile.transposed ? row : column, y = tile.transposed ? column : row;
  if (HAS_DEPTH) {
    const Source slice = slice_beside(in, tile_row % tile.window_depth - tile.anchor_z);
    return any_sample(&slice, site.patch, x, y);
  }
  return site.patch.inside ? inner_sample(in, site.patch, x, y) : any_sample(in, site.patch, x, y);
}

// A sorted tile: each sample's rank in it, and each rank's position.
typedef struct {
  SPACE place* ranks;
  SPACE uint* positions;
} Sorted;

// A work-item's way through the tile, GROUP samples at a step.
typedef struct {
  int column, row;
} Cursor;

FUNCTION Cursor first_sample(Site site, int item) {
  const Cursor cursor = {item % site.pitch, item / site.pitch};
  return cursor;
}

FUNCTION void next_sample(Cursor* cursor, Site site) {
  cursor->row += GROUP / site.pitch;
  cursor->column += GROUP % site.pitch;
  if (cursor->column >= site.pitch) cursor->column -= site.pitch, cursor->row++;
}
