// Launches cl/fft/correlate.cl.

#include <bit>

#include "operations/fft/blocks.hpp"

namespace clfilter::detail {
namespace {

// As in cl/fft/correlate.cl.
enum class FftPhase { columns, rows_and_back, results, rows_only };
struct FftBlocks {
  std::int64_t left, top, end_x, end_y;
  std::int32_t window_left, window_top, width_bits, height_bits, samples, rows, blocks_across, first_block;
  std::int32_t column_batch_bits = 0, row_batch_bits = 0;
};
static_assert(sizeof(FftBlocks) == 72);

/// The program for one pair of planes, and the buffers that all its launches share.
class FftLauncher {
 public:
  FftLauncher(Session& session, const FftJob& job, const Plane& in, const Border& border, const Plane& out)
      : session_(session), job_(job), in_(in), border_(border), out_(out), program_(choose()) {
    const int longest = std::max(job.tiling.side(0), job.tiling.side(1));
    const SampleType real = job.fold.real;
    twiddles_ = session.table(job.fold.tables, {-2}, 3 * size_of(real) * longest, [&](const auto& buffer) {
      session.write(*buffer, twiddles_up_to(longest), real);
    });
    if (capacity(program_.schedule) == 0) {
      const std::size_t slot_bytes = 2 * size_of(real) * lanes() * longest;
      slots_ = std::clamp<std::size_t>(job.tiling.spectrum_bytes(real) / 2 / slot_bytes, 1,
                                       8 * session.compute_units());
      scratch_ = session.allocate(slots_ * slot_bytes);
    }
    spoilt_ = session.allocate(sizeof(std::int32_t));
    if (!is_integer(in.shape.type))
      session.queue().write(*spoilt_, 0, std::array<std::byte, sizeof(std::int32_t)>{});
  }

  int lanes() const { return program_.schedule.lanes; }

  /// As many transforms along an axis as a group has room for, and as there are along the other.
  int batch_bits(std::size_t axis) const {
    const int room =
        program_.schedule.uses_vectors ? 0 : capacity(program_.schedule) >> job_.tiling.bits[axis];
    return std::min<int>(std::bit_width(static_cast<unsigned>(std::max(room, 1))) - 1,
                         job_.tiling.bits[1 - axis]);
  }

  /// `count` blocks, whose spectra are in `spectra`.
  void launch(FftPhase phase, FftBlocks blocks, std::size_t count, const std::shared_ptr<Buffer>& spectra,
              const std::shared_ptr<Buffer>& weights, double gain) {
    blocks.row_batch_bits = batch_bits(0);
    blocks.column_batch_bits = batch_bits(1);
    const std::size_t axis = phase == FftPhase::columns || phase == FftPhase::results ? 1 : 0;
    const int transforms =
        phase == FftPhase::results ? blocks.samples : job_.tiling.side(1 - axis) * in_.shape.channels;
    const double cells_each =
        (job_.tiling.side(axis) << batch_bits(axis)) / static_cast<double>(program_.schedule.group());
    session_.require_loop_rounds(8 * cells_each + 256);
    const Grid grid{divide_up(transforms, lanes() << batch_bits(axis)), count,
                    150.0 * transforms * job_.tiling.side(axis) * static_cast<double>(count), slots_};
    Arguments arguments =
        bordered_input(job_.fold.real, in_, border_).plane(out_).value_of("FftBlocks", blocks).int32(phase);
    arguments.buffer(spectra).buffer(weights).buffer(twiddles_).buffer(scratch_).buffer(spoilt_);
    session_.launch(program_, grid, arguments.real(gain).real(job_.scale).real(job_.fold.offset));
  }

  /// Waits for the launches so far, unless the samples are integers.
  bool were_all_finite() const {
    std::int32_t spoilt = 0;
    if (!is_integer(in_.shape.type))
      session_.queue().read(*spoilt_, 0, std::as_writable_bytes(std::span(&spoilt, 1)));
    return spoilt == 0;
  }

 private:
  /// The cells that a group keeps close, or 0 if a transform is too long for that.
  int capacity(const Schedule& schedule) const {
    const std::size_t local_cells =
        std::min<std::size_t>(session_.local_memory(), 32 << 10) / (2 * size_of(job_.fold.real));
    const int cells = schedule.uses_vectors ? 2048 : static_cast<int>(std::bit_floor(local_cells));
    return cells >= std::max(job_.tiling.side(0), job_.tiling.side(1)) ? cells : 0;
  }

  ScheduledProgram choose() const {
    const auto source_for = [&](const Schedule& schedule) -> std::optional<ScheduledSource> {
      const Constants constants = sample_constants(in_, out_).set("CAPACITY", capacity(schedule));
      return ScheduledSource{
          schedule,
          {"fft_correlate", {"common/border.cl", "fft/transform.cl", "fft/correlate.cl"}, constants}};
    };
    return session_.choose({.name = cat("fft-", layout_name(in_.shape, out_.shape.type)),
                            .real = job_.fold.real,
                            .on_cpus = {one_per_tile},
                            .on_large_gpus = {},
                            .anywhere = {group_per_tile},
                            .source_for = source_for,
                            .is_tunable = false});
  }

  Session& session_;
  const FftJob& job_;
  Plane in_;
  Border border_;
  Plane out_;
  ScheduledProgram program_;
  std::size_t slots_ = SIZE_MAX;
  std::shared_ptr<Buffer> twiddles_, scratch_, spoilt_;
};

/// The weights are an image of one channel, which is a block with nothing in its second tile.
void transform_weights(Session& session, const FftJob& job, const std::shared_ptr<Buffer>& spectrum) {
  const Window window = job.fold.around.window;
  const Shape shape{static_cast<std::size_t>(window.width), static_cast<std::size_t>(window.height), 1,
                    job.fold.real};
  const Plane weights{session.upload(job.fold.weights, shape.type), shape, shape.row_bytes()};
  // No phase here writes an output, so the spectrum stands in for one.
  FftLauncher launcher(session, job, weights, Border::clamp, {spectrum, shape});
  const FftBlocks block{0,
                        0,
                        window.width,
                        window.height,
                        0,
                        0,
                        job.tiling.bits[0],
                        job.tiling.bits[1],
                        job.tiling.side(0),
                        job.tiling.side(1),
                        1,
                        0};
  launcher.launch(FftPhase::columns, block, 1, spectrum, nullptr, job.weight_gain);
  launcher.launch(FftPhase::rows_only, block, 1, spectrum, nullptr, job.weight_gain);
}

/// A CPU does best while the spectra stay in its cache, and a GPU with few, large launches.
std::size_t blocks_at_once(const Session& session, std::size_t blocks, std::size_t block_bytes) {
  const std::size_t wanted = std::size_t{session.device().kind == DeviceKind::cpu ? 4U : 256U} << 20;
  return session.how_many_to_spare(std::clamp<std::size_t>(wanted / block_bytes, 1, blocks), block_bytes);
}

}  // namespace

bool fft_on_device(Session& session, const FftJob& job, const Plane& in, const Plane& out) {
  const FftTiling& tiling = job.tiling;
  const auto& [window, anchor, border] = job.fold.around;
  const int channels = in.shape.channels;
  const std::size_t spectrum_bytes = tiling.spectrum_bytes(job.fold.real);
  const std::int64_t layout = session.uses_vectors() ? 1 : 0;
  const auto weights = session.table(job.fold.tables, {-3, layout}, spectrum_bytes,
                                     [&](const auto& buffer) { transform_weights(session, job, buffer); });

  FftLauncher launcher(session, job, in, border, out);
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
  const std::size_t at_once = blocks_at_once(session, all, channels * spectrum_bytes);
  const auto spectra = session.allocate(at_once * channels * spectrum_bytes);
  for (std::size_t first = 0; first < all; first += at_once) {
    blocks.first_block = static_cast<std::int32_t>(first);
    for (const FftPhase phase : {FftPhase::columns, FftPhase::rows_and_back, FftPhase::results})
      launcher.launch(phase, blocks, std::min(at_once, all - first), spectra, weights, job.sample_gain);
  }
  return launcher.were_all_finite();
}

}  // namespace clfilter::detail
