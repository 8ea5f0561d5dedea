// Ranks under a footprint of any size and shape. A tile is sorted once, and windows slide over its ranks
// (cl/median/sliding.cl).

#include <bit>

#include "methods/common/window.hpp"
#include "methods/profile.hpp"
#include "methods/tables.hpp"

namespace clfilter::detail {
namespace {

using Chord = Footprint::Chord;

/// Room for the positions that cl/median/sliding.cl reads beyond both ends.
constexpr std::size_t slack = 64;

/// A CPU's tile: larger ones sort less halo, and search longer for each result.
Window cpu_tile(Window window) {
  const int width = window.width < 4 ? window.width : static_cast<int>(round_up(2 * window.width, 8));
  return {std::min(width, 256), std::clamp(2 * window.height, 32, 512)};
}

/// As in cl/median/tile.cl.
struct RankTile {
  int pitch() const { return width + window_width - 1; }
  std::size_t capacity() const {
    return round_up(static_cast<std::size_t>(pitch()) * (height + window_height - 1) * window_depth + slack,
                    16);
  }

  /// At most, for a work-item on a GPU: it sorts by up to 8 digits, counts a window, and may search the whole
  /// tile for each result.
  double loop_rounds(std::size_t group) const {
    const auto samples = static_cast<double>(capacity());
    return 8 * (12 * samples / static_cast<double>(group) + 512) + 32 + count + 2.0 * columns +
           rows_each * (samples / 8 + columns + 16);
  }

  std::int32_t width, height, rows_each, window_width, window_height, window_depth, anchor_x, anchor_y,
      anchor_z, transposed, rank, count, columns, column_bits;
};

static_assert(sizeof(RankTile) == 56);

class SlidingRank {
 public:
  explicit SlidingRank(const RankJob& job)
      : job_(job),
        footprint_(job.rank.footprint),
        around_(job.rank.around),
        transposed_(around_.window.width > around_.window.height),
        window_(transposed_ ? Window(around_.window.height, around_.window.width, around_.window.depth)
                            : around_.window) {}

  std::optional<ScheduledSource> source_for(const Target& target, const Schedule& schedule) const;
  void launch(Lowering& lowering, const ScheduledProgram& program) const;

 private:
  /// Where a tile is sorted: in local memory, there chunk by chunk, or in a CPU's cache.
  struct Sorting {
    int digit_bits;
    bool in_local, in_chunks;
    std::size_t capacity;  ///< Of local memory, in samples. It is 0 if that is too small for chunks.
  };

  /// The footprint's unbroken columns, as the program sees them. Each goes down from its x and y.
  const std::vector<Chord>& columns() const;
  Sorting sorting_for(const Target& target, const Schedule& schedule) const;
  RankTile tile_for(const Schedule& schedule, const Shape& out) const;
  std::vector<std::int32_t> list_for(const RankTile& tile) const;

  const RankJob& job_;
  const Footprint& footprint_;
  const Neighbourhood& around_;
  bool transposed_;
  Window window_;  ///< As the program sees it: no wider than high.
};

const std::vector<Chord>& SlidingRank::columns() const {
  return job_.rank.tables->get({TableTag::columns}, [&] {
    if (!transposed_) return columns_of(footprint_);
    std::vector<Chord> turned = footprint_.chords();
    for (Chord& chord : turned) std::swap(chord.x, chord.y);
    return turned;
  });
}

RankTile SlidingRank::tile_for(const Schedule& schedule, const Shape& out) const {
  const auto across = static_cast<int>(std::min<std::size_t>(transposed_ ? out.height : out.width, 1 << 20));
  const auto down = static_cast<int>(std::min<std::size_t>(transposed_ ? out.width : out.height, 1 << 20));
  RankTile tile{0,
                0,
                0,
                window_.width,
                window_.height,
                window_.depth,
                around_.anchor.x,
                around_.anchor.y,
                around_.anchor_z(),
                transposed_ ? 1 : 0,
                static_cast<int>(job_.rank.rank),
                static_cast<int>(footprint_.count()),
                static_cast<int>(columns().size()),
                0};
  if (schedule.uses_vectors) {
    tile.width = std::min(cpu_tile(window_).width, across);
    tile.height = tile.rows_each = std::min(cpu_tile(window_).height, down);
  } else {
    // About as large as the window, and at least four rows for each work-item.
    const auto group = static_cast<int>(schedule.group());
    const int widest = std::min(static_cast<int>(std::bit_ceil<unsigned>(window_.width)), group);
    const int segments = group / widest;
    // A small image only ever makes the tile smaller, so that it still fits where a large image's does.
    tile.width = std::min(widest, static_cast<int>(std::bit_ceil<unsigned>(across)));
    tile.height = std::min(
        segments * std::clamp(window_.height * (window_.height > 32 ? 4 : 3) / 2 / segments, 4, 256), down);
    tile.rows_each = static_cast<int>(divide_up(tile.height, group / tile.width));
  }
  tile.column_bits = static_cast<int>(std::bit_width<unsigned>(tile.pitch() - 1));
  return tile;
}

/// The offsets of each column's first and end, any ranks by count, and then the footprint's bits.
std::vector<std::int32_t> SlidingRank::list_for(const RankTile& tile) const {
  std::vector<std::int32_t> list;
  const auto row_of = [&](const Chord& column, int y) { return y * window_.depth + column.z; };
  for (const Chord& column : columns()) {
    for (const int y : {column.y, column.y + column.length})
      list.push_back(row_of(column, y) * tile.pitch() + column.x);
  }
  std::ranges::copy(job_.rank.ranks_by_count(), std::back_inserter(list));
  if (footprint_.is_rectangle()) return list;
  const std::size_t bits_at = list.size();
  list.resize(bits_at +
              divide_up(static_cast<std::size_t>(window_.height) * window_.depth << tile.column_bits, 32));
  for (const Chord& column : columns()) {
    for (int y = column.y; y < column.y + column.length; ++y) {
      const int position = (row_of(column, y) << tile.column_bits) + column.x;
      list[bits_at + position / 32] |= static_cast<std::int32_t>(1U << position % 32);
    }
  }
  return list;
}

SlidingRank::Sorting SlidingRank::sorting_for(const Target& target, const Schedule& schedule) const {
  const std::size_t key_size = size_of(target.carrier_of(job_.in.shape.type));
  const int digit_bits = schedule.uses_vectors ? 8 : 4;
  const std::size_t group = schedule.group();
  const std::size_t counters = (std::size_t{2} << digit_bits) * group + 4 * group + 256;
  const std::size_t room = target.local_memory() - std::min(counters, target.local_memory());
  const std::size_t whole = room / (key_size + 4) / 16 * 16;
  if (schedule.uses_vectors) return {digit_bits, false, false, whole};
  // By the window alone, so that images of any size use the same program.
  if (tile_for(schedule, {SIZE_MAX, SIZE_MAX}).capacity() <= whole) return {digit_bits, true, false, whole};
  if (room < (4U << digit_bits) * group) return {digit_bits, false, true, 0};
  // A chunk has an odd number of samples for each work-item.
  const std::size_t each = std::min<std::size_t>(room / (key_size + 6) / group, 13);
  return {digit_bits, false, true, ((each - 1) | 1) * group};
}

std::optional<ScheduledSource> SlidingRank::source_for(const Target& target, const Schedule& schedule) const {
  if (schedule.pattern != Pattern::tile || schedule.rows != 1 || schedule.cols != 1) return {};
  const auto [digit_bits, in_local, in_chunks, capacity] = sorting_for(target, schedule);
  if (in_chunks && capacity == 0) return {};
  Constants constants = sample_constants(job_.in, job_.out);
  constants.set("IS_RECTANGLE", footprint_.is_rectangle())
      .set("HAS_DEPTH", window_.depth > 1)
      .set("SKIPS_NAN", job_.rank.percent_of_present.has_value())
      .set("DIGIT_BITS", digit_bits);
  constants.set("IN_LOCAL", in_local).set("CAPACITY", capacity);
  const char* sort = in_chunks ? "median/sort_chunks.cl" : "median/sort_whole.cl";
  return ScheduledSource{schedule,
                         {"rank_filter",
                          {"common/border.cl", "common/patch.cl", "median/tile.cl", "median/digits.cl", sort,
                           "median/sliding.cl"},
                          constants}};
}

void SlidingRank::launch(Lowering& lowering, const ScheduledProgram& program) const {
  const Plane& in = job_.in;
  const Plane& out = job_.out;
  const SampleType real = lowering.carrier_of(in.shape.type);
  const Sorting sorting = sorting_for(lowering, program.schedule);
  RankTile tile = tile_for(program.schedule, out.shape);
  const std::size_t group = program.schedule.group();
  while (tile.rows_each > 1 && tile.loop_rounds(group) > lowering.traits().most_loop_rounds) {
    tile.rows_each /= 2;
    tile.height = std::min(tile.height, tile.rows_each * static_cast<int>(group) / tile.width);
  }
  lowering.require_loop_rounds(tile.loop_rounds(group));
  const auto list = lowering.table(job_.rank.tables, {TableTag::sliding_steps, {tile.pitch()}},
                                   [&] { return list_for(tile); });
  Grid grid{divide_up(transposed_ ? out.shape.height : out.shape.width, tile.width) * out.shape.channels,
            divide_up(transposed_ ? out.shape.width : out.shape.height, tile.height), 0};
  const std::size_t tiles = grid.across * grid.down;
  const double searched = static_cast<double>(tile.capacity()) / std::sqrt(static_cast<double>(tile.count));
  const double each_output = 2.0 * tile.columns + static_cast<double>(tile.count) / tile.rows_each + searched;
  grid.work = 8.0 * static_cast<double>(tiles) *
              (32.0 * static_cast<double>(tile.capacity()) + each_output * tile.width * tile.height);

  std::shared_ptr<Buffer> scratch;
  if (!sorting.in_local) {
    const std::size_t slot = tile.capacity() * ((sorting.in_chunks ? 2 : 1) * size_of(real) + 8);
    grid.slots =
        lowering.how_many_to_spare(std::min(tiles * out.shape.slices(), 16 * lowering.compute_units()), slot);
    scratch = lowering.allocate(grid.slots * slot);
  }
  Arguments arguments =
      bordered_input(real, in, around_.border).plane(out).value_of("RankTile", tile).buffer(list);
  lowering.launch(program, grid.through(out.shape), arguments.buffer(scratch).int32(tile.capacity()));
}

Work sliding_work(const Target& target, const RankJob& job) {
  return {cat("median-large-", layout_name(job.in.shape, job.out.shape.type)),
          target.carrier_of(job.in.shape.type), default_schedules(target, &Profile::sliding),
          [&](const Schedule& schedule) { return SlidingRank(job).source_for(target, schedule); }};
}

}  // namespace

std::size_t least_scratch_bytes(const Rank& rank) {
  const Window window = rank.around.window;
  const std::int64_t most_columns = rank.footprint.is_rectangle()
                                        ? std::int64_t{std::min(window.width, window.height)} * window.depth
                                        : rank.footprint.count();
  // A band's tile is no larger than the band, whose own share is in the filter's scratch planes.
  return (static_cast<std::size_t>(rank.around.area()) + slack) * (2 * sizeof(double) + 12) +
         8 * most_columns;
}

Method<RankJob> sliding_method() {
  return {.name = "sliding",
          .devices = Devices::with_programs,
          .work = sliding_work,
          .emit = [](Lowering& lowering, const RankJob& job, const ScheduledProgram& program) {
            SlidingRank(job).launch(lowering, program);
          }};
}

}  // namespace clfilter::detail
