// Launches cl/fft/correlate.cl.

#include <bit>

#include "methods/common/window.hpp"
#include "methods/fft/fft.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

// As in cl/fft/correlate.cl.
enum class FftPhase { columns, rows_and_back, results, rows_only, rows_back };
struct FftBlocks {
  std::int64_t left, top, end_x, end_y;
  std::int32_t window_left, window_top, width_bits, height_bits, samples, rows, blocks_across, first_block;
  std::int32_t front = 0, blocks_held = 1, slices_held = 1, unused = 0;
  std::int32_t column_batch_bits = 0, row_batch_bits = 0;
};
static_assert(sizeof(FftBlocks) == 88);

/// Blocks that go through the phases together, with their spectra in one buffer.
struct FftBatch {
  FftBlocks blocks;
  std::size_t count;  ///< In each slice.
  Plane in;           ///< The batch's frames.
  Plane out;          ///< Its frames and slices.
  std::shared_ptr<Buffer> spectra;
  std::shared_ptr<Buffer> weights;
  double gain;
};

/// The program for one pair of planes, and the buffers that all its launches share.
class FftLauncher {
 public:
  FftLauncher(Lowering& lowering, const FftJob& job, const Plane& in, const Border& border, Plane out)
      : lowering_(lowering), job_(job), in_(in), border_(border), out_(std::move(out)), program_(program()) {
    const int longest = std::max(job.tiling.side(0), job.tiling.side(1));
    const SampleType real = job.fold.real;
    twiddles_ =
        lowering.table(job.fold.tables, {TableTag::twiddles}, 3 * size_of(real) * longest,
                       [&](const auto& buffer) { lowering.write(*buffer, twiddles_up_to(longest), real); });
    if (capacity(program_.schedule) == 0) {
      const std::size_t slot_bytes = 2 * size_of(real) * lanes() * longest;
      slots_ = std::clamp<std::size_t>(job.tiling.spectrum_bytes(real) / 2 / slot_bytes, 1,
                                       8 * lowering.compute_units());
      scratch_ = lowering.allocate(slots_ * slot_bytes);
    }
    spoilt_ = lowering.allocate(sizeof(std::int32_t));
    if (!is_integer(in.shape.type)) lowering.write(*spoilt_, std::array<std::byte, sizeof(std::int32_t)>{});
  }

  int lanes() const { return program_.schedule.lanes; }

  /// As many transforms along an axis as a group has room for, and as there are along the other.
  int batch_bits(std::size_t axis) const {
    const int room =
        program_.schedule.uses_vectors ? 0 : capacity(program_.schedule) >> job_.tiling.bits[axis];
    return std::min<int>(std::bit_width(static_cast<unsigned>(std::max(room, 1))) - 1,
                         job_.tiling.bits[1 - axis]);
  }

  void launch(FftPhase phase, const FftBatch& batch, std::size_t slices) {
    FftBlocks blocks = batch.blocks;
    blocks.row_batch_bits = batch_bits(0);
    blocks.column_batch_bits = batch_bits(1);
    const std::size_t axis = phase == FftPhase::columns || phase == FftPhase::results ? 1 : 0;
    const int transforms =
        phase == FftPhase::results ? blocks.samples : job_.tiling.side(1 - axis) * in_.shape.channels;
    const double cells_each =
        (job_.tiling.side(axis) << batch_bits(axis)) / static_cast<double>(program_.schedule.group());
    lowering_.require_loop_rounds(8 * cells_each + 256);
    const Grid grid{divide_up(transforms, lanes() << batch_bits(axis)),
                    batch.count,
                    150.0 * transforms * job_.tiling.side(axis) * static_cast<double>(batch.count),
                    slots_,
                    slices,
                    batch.in.shape.frames};
    Arguments arguments = bordered_input(job_.fold.real, batch.in, border_)
                              .plane(batch.out)
                              .value_of("FftBlocks", blocks)
                              .int32(phase);
    arguments.buffer(batch.spectra).buffer(batch.weights).buffer(twiddles_).buffer(scratch_).buffer(spoilt_);
    lowering_.launch(program_, grid, arguments.real(batch.gain).real(job_.scale).real(job_.fold.offset));
  }

  /// Waits for the launches so far, unless the samples are integers.
  bool were_all_finite() const {
    std::int32_t spoilt = 0;
    if (!is_integer(in_.shape.type)) lowering_.read(*spoilt_, std::as_writable_bytes(std::span(&spoilt, 1)));
    return spoilt == 0;
  }

 private:
  /// The cells that a group keeps close, or 0 if a transform is too long for that.
  int capacity(const Schedule& schedule) const {
    const std::size_t local_cells =
        std::min<std::size_t>(lowering_.local_memory(), 32 << 10) / (2 * size_of(job_.fold.real));
    const int cells = schedule.uses_vectors ? 2048 : static_cast<int>(std::bit_floor(local_cells));
    return cells >= std::max(job_.tiling.side(0), job_.tiling.side(1)) ? cells : 0;
  }

  ScheduledProgram program() const {
    const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
      const Constants constants = sample_constants(in_, out_).set("CAPACITY", capacity(schedule));
      return ScheduledSource{
          schedule,
          {"fft_correlate",
           {"common/border.cl", "common/transpose.cl", "fft/transform.cl",
            schedule.uses_vectors ? "fft/cached_stages.cl" : "fft/group_stages.cl", "fft/correlate.cl"},
           constants}};
    };
    return lowering_.program_for({.name = cat("fft-", layout_name(in_.shape, out_.shape.type)),
                                  .real = job_.fold.real,
                                  .schedules = default_schedules(lowering_, &Profile::tiles),
                                  .source_for = source_for,
                                  .is_tunable = false});
  }

  Lowering& lowering_;
  const FftJob& job_;
  Plane in_;
  Border border_;
  Plane out_;
  ScheduledProgram program_;
  std::size_t slots_ = SIZE_MAX;
  std::shared_ptr<Buffer> twiddles_, scratch_, spoilt_;
};

/// The weights are an image of one channel, whose slices are each a block with nothing in its second tile.
void transform_weights(Lowering& lowering, const FftJob& job, const std::shared_ptr<Buffer>& spectra) {
  const Window window = job.fold.around.window;
  const auto size = [](int side) { return static_cast<std::size_t>(side); };
  const Shape shape{.width = size(window.width),
                    .height = size(window.height),
                    .type = job.fold.real,
                    .depth = size(window.depth)};
  const Plane weights = Plane::in(lowering.upload(job.fold.weights, shape.type), shape,
                                  even_strides(shape, static_cast<Index>(shape.row_bytes())));
  const FftTiling& tiling = job.tiling;
  const FftBlocks block{
      0, 0, window.width, window.height, 0, 0, tiling.bits[0], tiling.bits[1], tiling.side(0), tiling.side(1),
      1, 0};
  // No phase here writes an output, so the spectra stand in for one.
  const FftBatch batch{block, 1, weights, {spectra, shape}, spectra, nullptr, job.weight_gain};
  FftLauncher launcher(lowering, job, weights, Border::clamp, batch.out);
  launcher.launch(FftPhase::columns, batch, shape.depth);
  launcher.launch(FftPhase::rows_only, batch, shape.depth);
}

/// Launches cl/fft/along_z.cl.
void sum_along_z(Lowering& lowering, const FftJob& job, const FftBatch& batch) {
  const auto source_for = [](const Schedule& schedule) {
    return ScheduledSource{
        schedule, {"sum_along_z", {"fft/transform.cl", "fft/along_z.cl"}, Constants().set("CAPACITY", 0)}};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", job.fold.real, default_schedules(lowering, &Profile::spectra_along_z), source_for});
  const int depth = job.tiling.depth;
  const std::size_t slices = batch.out.shape.depth;
  const std::size_t weight_cells =
      (std::size_t{1} << (job.tiling.bits[0] + job.tiling.bits[1])) / program.schedule.lanes;
  const std::size_t cells = weight_cells * batch.in.shape.channels * batch.blocks.blocks_held;
  const std::size_t used = weight_cells * batch.in.shape.channels * batch.count;
  lowering.require_loop_rounds(static_cast<double>(divide_up(slices, 8) * (divide_up(depth, 8) + 1)));
  Arguments arguments = Arguments(job.fold.real)
                            .buffer(batch.spectra)
                            .buffer(batch.weights)
                            .int64(cells)
                            .int64(used)
                            .int32(weight_cells);
  lowering.launch(program,
                  {divide_up(used, program.schedule.group()), 1,
                   8.0 * depth * static_cast<double>(used * slices), SIZE_MAX, 1, batch.in.shape.frames},
                  arguments.int32(batch.blocks.slices_held).int32(slices).int32(depth));
}

void run_batch(Lowering& lowering, FftLauncher& launcher, const FftJob& job, const FftBatch& batch) {
  const std::size_t slices = batch.out.shape.depth;
  const std::size_t seen = slices + job.tiling.depth - 1;
  launcher.launch(FftPhase::columns, batch, seen);
  if (job.tiling.depth == 1) {
    launcher.launch(FftPhase::rows_and_back, batch, slices);
  } else {
    launcher.launch(FftPhase::rows_only, batch, seen);
    sum_along_z(lowering, job, batch);
    launcher.launch(FftPhase::rows_back, batch, slices);
  }
  launcher.launch(FftPhase::results, batch, slices);
}

/// The most that a batch has. A CPU does best while the spectra stay in its cache, and a GPU with few, large
/// launches.
struct BatchSize {
  BatchSize(const Target& target, const FftJob& job, const Shape& in) {
    const std::size_t each = in.channels * job.tiling.spectrum_bytes(job.fold.real);
    const std::size_t halo = job.tiling.depth - 1;
    const std::size_t all_blocks = job.count[0] * job.count[1];
    const std::size_t wanted = std::max(profile_of(target).fft_batch_bytes / each, 8 * halo + 1);
    const std::size_t needed = (job.slices.size + halo) * all_blocks * in.frames;
    const std::size_t room = std::max(target.how_many_to_spare(std::min(wanted, needed), each), halo + 1);
    slices = std::min(job.slices.size, room - halo);
    blocks = std::min(all_blocks, room / (slices + halo));
    frames = std::min(in.frames, room / (slices + halo) / blocks);
    bytes = (slices + halo) * blocks * frames * each;
  }

  std::size_t slices, blocks, frames, bytes;
};

}  // namespace

bool launch_transforms(Lowering& lowering, const FftJob& job, const Plane& in, const Plane& out) {
  const FftTiling& tiling = job.tiling;
  const auto& [window, anchor, border] = job.fold.around;
  const int channels = in.shape.channels;

  const std::int64_t layout = lowering.uses_vectors() ? 1 : 0;
  const auto weights = lowering.table(job.fold.tables, {TableTag::spectrum, {layout}},
                                      tiling.spectrum_bytes(job.fold.real) * tiling.depth,
                                      [&](const auto& buffer) { transform_weights(lowering, job, buffer); });

  FftLauncher launcher(lowering, job, in, border, out);
  FftBlocks blocks{job.first[0] * channels,
                   job.first[1],
                   job.end[0] * channels,
                   job.end[1],
                   -anchor.x * channels,
                   -anchor.y,
                   tiling.bits[0],
                   tiling.bits[1],
                   tiling.kept[0] * channels,
                   tiling.kept[1],
                   static_cast<std::int32_t>(job.count[0]),
                   0};
  const std::size_t all = job.count[0] * job.count[1];
  const BatchSize most(lowering, job, in.shape);
  blocks.blocks_held = static_cast<std::int32_t>(most.blocks);
  blocks.slices_held = static_cast<std::int32_t>(most.slices) + tiling.depth - 1;
  const auto spectra = lowering.allocate(most.bytes);
  for (std::size_t frame = 0; frame < in.shape.frames; frame += most.frames) {
    const std::size_t frames = std::min(most.frames, in.shape.frames - frame);
    const Plane from = in.crop({0, 0, in.shape.width, in.shape.height, 0, 0, frame, frames});
    for (std::size_t z = job.slices.begin, end = job.slices.end(); z < end; z += most.slices) {
      const Plane to = out.crop(
          {0, 0, out.shape.width, out.shape.height, z, std::min(most.slices, end - z), frame, frames});
      blocks.front = static_cast<std::int32_t>(z) - job.fold.around.anchor_z();
      for (std::size_t first = 0; first < all; first += most.blocks) {
        blocks.first_block = static_cast<std::int32_t>(first);
        run_batch(lowering, launcher, job,
                  {blocks, std::min(most.blocks, all - first), from, to, spectra, weights, job.sample_gain});
      }
    }
  }
  return launcher.were_all_finite();
}

}  // namespace clfilter::detail
