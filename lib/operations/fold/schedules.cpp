// Which schedules can run a fold, and which do so by default.

#include <algorithm>
#include <bit>

#include "operations/fold/fold.hpp"

namespace clfilter::detail {
namespace {

/// Multiply-adds that a program may hold unrolled. More takes long to build, and falls out of the instruction
/// cache.
constexpr int most_unrolled = 4096;

// Walks keep a block of columns x rows in registers. Long ones share the work on a row among more rows.
constexpr Schedule walk_4x2 = Schedule::scalar(Method::walk, {4, 2}, {64, 2});
constexpr Schedule walk_4x4 = Schedule::scalar(Method::walk, {4, 4}, {64, 4});
constexpr Schedule walk_4x8 = Schedule::scalar(Method::walk, {4, 8}, {32, 4});
constexpr Schedule walk_8x8 = Schedule::scalar(Method::walk, {8, 8}, {32, 4});
constexpr Schedule walk_16x6 = Schedule::scalar(Method::walk, {16, 6}, {32, 4});
constexpr Schedule long_walk_4 = Schedule::scalar(Method::walk, {4, 64}, {128, 1});
constexpr Schedule long_walk_8 = Schedule::scalar(Method::walk, {8, 128}, {64, 1});
constexpr Schedule long_walk_16 = Schedule::scalar(Method::walk, {16, 64}, {32, 1});
// Tiles. Blocks of 12, 20 and 28 samples read local memory without bank conflicts.
constexpr Schedule unaligned_tile = Schedule::scalar(Method::tile, {1, 4}, {32, 4});
constexpr Schedule tall_tile = Schedule::scalar(Method::tile, {4, 8}, {16, 8});
constexpr Schedule wide_tile = Schedule::scalar(Method::tile, {12, 1}, {16, 16});
constexpr Schedule upright_tile = Schedule::scalar(Method::tile, {20, 2}, {4, 32});
constexpr Schedule widest_tile = Schedule::scalar(Method::tile, {28, 1}, {8, 16});
// Strips, for CPUs. A narrower one has room for a taller window.
constexpr Schedule wide_strip = Schedule::vector(Method::strip, 4, 128);
constexpr Schedule deep_strip = Schedule::vector(Method::strip, 5, 64);
constexpr Schedule narrow_strip = Schedule::vector(Method::strip, 4, 16);

/// How many weights go with the launch as an argument: all or none.
std::size_t passed_weights(const Session& session, const Fold& fold, const Schedule& schedule) {
  const bool fits = fold.weights.size() * size_of(fold.real) <= session.traits().array_argument_bytes;
  return fits && schedule.method != Method::direct ? fold.weights.size() : 0;
}

std::int64_t known_zero_taps(const Fold& fold) {
  if (!(fold.repeated || fold.has_fixed_zeros) || fold.weights.size() >= 64) return 0;
  std::int64_t bits = 0;
  for (std::size_t k = 0; k < fold.weights.size(); ++k)
    bits |= fold.weights[k] == 0 ? std::int64_t{1} << k : 0;
  return bits;
}

class FoldSources {
 public:
  FoldSources(const Session& session, const Fold& fold, const Chain& chain, bool skips_missing,
              const Plane& in, const Plane& out)
      : session_(session),
        fold_(fold),
        chain_(chain),
        sums_(skips_missing ? 2 : 1),
        window_(fold.around.window),
        in_(in),
        out_(out) {}

  std::optional<ScheduledSource> operator()(const Schedule& given) const {
    const Schedule schedule = flattened_for(given, window_, out_.shape);
    if (!schedule.suits({in_, out_}) || !chain_.suits(schedule) ||
        (sums_ > 1 && schedule.method != Method::walk))
      return {};
    if (schedule.method == Method::direct) return direct(schedule);
    if (fold_.order == Fold::Order::compensated || fold_.side() > Fold::longest_run) return {};
    // A driver that limits a work-item's loops may also leave those over its block rolled.
    if (2.0 * fold_.taps() * schedule.rows * schedule.cols > session_.traits().most_loop_rounds) return {};
    if (schedule.method == Method::walk) return walk(schedule);
    return schedule.method == Method::tile ? tile(schedule) : strip(schedule);
  }

 private:
  bool separable() const { return fold_.order == Fold::Order::separable; }
  int real_size() const { return static_cast<int>(size_of(fold_.real)); }
  Margins margins(int unit) const { return {fold_.around, in_.shape.channels, unit}; }

  ScheduledSource source_for(const Schedule& schedule, const Margins& margins, bool small,
                             std::initializer_list<const char*> files) const {
    ProgramSource source = fold_source(session_, fold_, schedule, margins, in_, out_);
    source.files.reserve(16);
    source.files.insert(source.files.end(), Chain::files.begin(), Chain::files.end());
    source.files.push_back("fold/ending.cl");
    source.files.insert(source.files.end(), files);
    source.constants.add(chain_.constants()).set("SMALL", small).set("SKIPS_MISSING", sums_ > 1);
    return {schedule, std::move(source)};
  }

  std::optional<ScheduledSource> direct(const Schedule& schedule) const {
    // It folds every row of a separable window afresh, so that two passes soon do better.
    if (separable() && fold_.around.area() > 49 && !session_.is_forced_to(Method::direct)) return {};
    return source_for(schedule, margins(1), false, {"common/compensated.cl", "fold/direct.cl"});
  }

  std::optional<ScheduledSource> walk(const Schedule& schedule) const {
    const bool unrolled = schedule.rows <= 8;
    const int registers = (unrolled ? std::min(schedule.rows, window_.height) : window_.height) *
                          schedule.cols * real_size() / 4;
    const int lines = unrolled ? schedule.rows + window_.height - 1 : 2;
    const int rows = unrolled ? schedule.rows : 2;
    const int code =
        schedule.cols * (separable() ? lines * window_.width + rows * window_.height : rows * fold_.taps());
    if (schedule.lanes > 1 || window_.depth > 1 || sums_ * registers > 160 || sums_ * code > most_unrolled ||
        window_.height > 21)
      return {};
    if (separable() && window_.width > 21) return {};
    return source_for(schedule, margins(schedule.pack(size_of(in_.shape.type))), true, {"fold/walk.cl"});
  }

  std::optional<ScheduledSource> tile(const Schedule& schedule) const {
    const int quad = schedule.pack(1);
    if (quad > 4 || (separable() && fold_.side() > 15)) return {};
    const Margins sides = margins(quad);
    const auto pitch = sides.left + schedule.group_length() + sides.right;
    const int fitting = static_cast<int>(session_.local_memory() / (pitch * real_size()));
    const int rows = static_cast<int>(schedule.group_rows());
    const int most_slab = fitting - rows + 1;
    if (most_slab < 1 || schedule.rows * schedule.cols * window_.width > most_unrolled) return {};
    const int slab = static_cast<int>(divide_up(window_.height, divide_up(window_.height, most_slab)));
    // Unrolled, the lines of a wide window or a wide block are all loaded at once, and spill.
    const bool small = slab == window_.height && window_.depth == 1 &&
                       schedule.rows * schedule.cols * fold_.taps() <= most_unrolled &&
                       (window_.height == 1 || (schedule.cols <= 4 && sides.left + sides.right <= 24));
    ScheduledSource result =
        source_for(schedule, sides, small, {"common/quads.cl", "common/tile.cl", "fold/tile.cl"});
    result.source.constants.set("SLAB", slab).set("TILE_ROWS", rows + slab - 1);
    return result;
  }

  std::optional<ScheduledSource> strip(const Schedule& schedule) const {
    const Margins sides = margins(schedule.lanes);
    const std::size_t line = schedule.group_length() + (separable() ? 0 : sides.left + sides.right);
    constexpr std::size_t most_stack = std::size_t{512} << 10;
    if (line * real_size() * (schedule.rows + window_.height - 1) * window_.depth > most_stack) return {};
    ScheduledSource result =
        source_for(schedule, sides, fold_.taps() / window_.depth <= (separable() ? 32 : 49),
                   {"common/strip_row.cl", "common/stream.cl", "fold/strip.cl"});
    result.source.constants.set("STREAM", may_stream(session_, fold_, out_.shape));
    // The totals take up to three quarters of the registers: there are 32 of 64 bytes, or 16 of 32.
    const int totals = static_cast<int>(session_.traits().vector_bytes * 3 / 8);
    result.source.constants.set("VECTORS",
                                std::bit_floor<unsigned>(std::clamp(totals / schedule.rows, 1, 4)));
    return result;
  }

  const Session& session_;
  const Fold& fold_;
  const Chain& chain_;
  int sums_;
  Window window_;
  const Plane& in_;
  const Plane& out_;
};

/// For a dense window that is too large for registers.
Schedules large_tiles(const Fold& fold, const Shape& in) {
  if ((fold.around.window.width - 1) * in.channels > 160) return {wide_tile};
  return {widest_tile, wide_tile};
}

/// Bytes cost two instructions to convert, which wide and long blocks share out.
Schedules large_gpu_bytes(const Fold& fold, const Shape& in) {
  const int side = fold.side();
  if (fold.around.window.height == 1) return {long_walk_16};
  if (fold.around.window.width == 1) return {side <= 15 ? walk_4x8 : tall_tile};
  if (side <= 3) return {in.channels == 3 && fold.order != Fold::Order::separable ? walk_16x6 : walk_8x8};
  if (side <= 7) return {long_walk_16};
  if (side <= 11 || fold.order == Fold::Order::separable) return {long_walk_8, long_walk_4};
  return large_tiles(fold, in);
}

/// For a small window of several rows and columns, on one channel.
std::optional<Schedule> large_gpu_grey(const Fold& fold, SampleType type) {
  const int side = fold.side();
  const bool is_separable = fold.order == Fold::Order::separable;
  if (side > (is_separable ? 9 : 15)) return std::nullopt;
  const bool is_float = type == SampleType::f32;
  if (fold.real != SampleType::f32 || fold.around.window.depth > 1 || (!is_float && side <= 5))
    return side <= 3 ? walk_4x2 : walk_4x4;
  if (is_float && side > 3 && side <= (is_separable ? 7 : 5)) return square_tile;
  return side <= 13 ? large_square_tile : upright_tile;
}

/// As measured on an NVIDIA H100.
Schedules large_gpu_schedules(const Fold& fold, const Shape& in) {
  if (in.type == SampleType::u8) return large_gpu_bytes(fold, in);
  const int side = fold.side();
  const bool grey = in.channels == 1;

  if (fold.around.window.height == 1)
    return {in.type == SampleType::f64 && grey ? square_tile : quad_by_quad};
  if (fold.around.window.width == 1) return {tall_tile};
  const bool is_separable = fold.order == Fold::Order::separable;
  if (const std::optional<Schedule> best = grey ? large_gpu_grey(fold, in.type) : std::nullopt)
    return {*best};
  if (!is_separable) return side <= 9 ? Schedules{walk_4x4} : large_tiles(fold, in);
  return {side <= 13 && !is_integer(in.type) ? walk_4x8 : long_walk_4};
}

/// On a small image, a walk's launch for the apron costs more than a tile's borders do.
Schedules large_gpu_schedules_by_size(const Fold& fold, const Shape& in, const Shape& out) {
  const std::size_t samples = out.row_samples() * all_rows(out);
  if (samples <= std::size_t{1} << 20 && fold.around.area() <= 25) return {unaligned_tile};
  const bool is_dense_float = fold.order != Fold::Order::separable && in.type == SampleType::f32 &&
                              in.channels == 1 && !is_line(fold.around.window) && fold.taps() <= 49;
  if (samples <= std::size_t{1} << (is_dense_float ? 22 : 20) && fold.taps() <= 81) return {square_tile};
  return large_gpu_schedules(fold, in);
}

}  // namespace

Schedules fold_schedules() {
  return {sample_by_sample,  quad_by_quad, walk_4x2,     walk_4x4,     walk_4x8,       walk_8x8,
          walk_16x6,         long_walk_4,  long_walk_8,  long_walk_16, unaligned_tile, square_tile,
          large_square_tile, tall_tile,    upright_tile, wide_tile,    widest_tile,    vector_by_vector,
          narrow_strip,      deep_strip,   wide_strip};
}

ProgramSource fold_source(const Session& session, const Fold& fold, const Schedule& schedule,
                          const Margins& margins, const Plane& in, const Plane& out) {
  Constants constants = window_constants(fold.around, margins, in, out);
  constants.set("ORDER", fold.order).set("PASSED_WEIGHTS", passed_weights(session, fold, schedule));
  const bool is_sum = fold.kind == Fold::Kind::sum;
  if (is_sum) {
    constants.set("SKIP_ZEROS", fold.has_zeros && !is_integer(in.shape.type))
        .set("ZERO_TAPS", known_zero_taps(fold));
    constants.set("AFFINE", !fold.repeated || fold.scale != 1 || fold.offset != 0);
  } else {
    constants.set("LARGEST", fold.kind == Fold::Kind::maximum);
  }
  return {"fold",
          {"common/border.cl", "common/window.cl", "fold/weights.cl",
           is_sum ? "correlate/correlate.cl" : "erode/extreme.cl", "fold/fold.cl"},
          std::move(constants)};
}

std::shared_ptr<Buffer> weights_table(Session& session, const Fold& fold) {
  const Window window = fold.around.window;
  // A separable fold and its parts have one owner.
  const TableTag tag{TableTag::weights,
                     {window.width, window.height, window.depth, std::ssize(fold.weights)}};
  return session.table(fold.tables, tag, fold.weights.size() * size_of(fold.real),
                       [&](const auto& table) { session.write(*table, fold.weights, fold.real); });
}

std::shared_ptr<Buffer> add_weights(Arguments& arguments, Session& session, const Fold& fold,
                                    const Schedule& schedule) {
  const bool are_passed = passed_weights(session, fold, schedule) > 0;
  auto buffer = are_passed || fold.weights.empty() ? nullptr : weights_table(session, fold);
  const std::array<double, 1> none{};
  arguments.buffer(buffer).reals_of("PassedWeights",
                                    are_passed ? std::span<const double>(fold.weights) : none);
  arguments.real(fold.scale).real(fold.offset);
  return buffer;
}

std::string fold_work_name(const Fold& fold, const Shape& in, SampleType out) {
  // Tuning files name sums of RGB bytes, the commonest work, without their channels.
  const std::string layout =
      layout_name(in, out, fold.kind == Fold::Kind::sum && in.type == SampleType::u8 ? 3 : 1);
  const Window window = fold.around.window;
  const char* family = fold.order == Fold::Order::separable ? "separable" : "dense";
  if (fold.kind != Fold::Kind::sum) family = "extreme";
  if (window.width == 1) family = "column";
  if (window.height == 1) family = "row";
  if (window.depth > 1) family = fold.order == Fold::Order::separable ? "separable-volume" : "dense-volume";
  for (const int side : {3, 5, 7, 11, 15, 31}) {
    if (fold.side() <= side) return cat(family, "-", side, "-", layout);
  }
  return cat(family, "-large-", layout);
}

Work fold_work(const Session& session, const Fold& fold, const Chain& chain, bool skips_missing,
               const Plane& in, const Plane& out) {
  const FoldSources sources(session, fold, chain, skips_missing, in, out);
  if (skips_missing)
    return {cat("missing-", fold_work_name(fold, in.shape, out.shape.type)), fold.real,  {},
            {fold.side() <= 5 ? walk_4x4 : long_walk_4, walk_4x4},           {walk_4x2}, sources};
  return {
      .name = fold_work_name(fold, in.shape, out.shape.type),
      .real = fold.real,
      .on_cpus = {fold.taps() > 81 ? deep_strip : wide_strip, deep_strip, narrow_strip, vector_by_vector},
      .on_large_gpus = large_gpu_schedules_by_size(fold, in.shape, out.shape),
      .anywhere = {fold.taps() <= 25 ? walk_4x2 : square_tile, square_tile, unaligned_tile, sample_by_sample},
      .source_for = sources};
}

}  // namespace clfilter::detail
