#include "methods/fold/compiled_work.hpp"

#include <bit>

#include "methods/pointwise/expression.hpp"

namespace clfilter::detail {
namespace {

/// Multiply-adds that a program may hold unrolled. More takes long to build, and falls out of the instruction
/// cache.
constexpr int most_unrolled = 4096;

class FoldSources {
 public:
  FoldSources(const Target& target, const SumJob& job, FoldExtra extra)
      : target_(target),
        fold_(job.fold),
        ending_(job.ending),
        extra_(extra),
        sums_(extra == FoldExtra::skips_missing ? 2 : 1),
        window_(fold_.around.window),
        in_(job.in),
        out_(job.out) {}

  std::optional<ScheduledSource> operator()(const Schedule& given) const {
    const Schedule schedule = flattened_for(given, window_, out_.shape);
    if (!schedule.suits({in_, out_}) ||
        (ending_ != nullptr && ending_->second && !schedule.suits({*ending_->second})) ||
        (extra_ != FoldExtra::none && schedule.pattern != Pattern::walk) ||
        (extra_ == FoldExtra::premultiplies && schedule.cols % in_.shape.channels != 0))
      return {};
    if (schedule.pattern == Pattern::direct) return direct(schedule);
    if (fold_.order == Fold::Order::compensated || fold_.side() > Fold::longest_run) return {};
    // A driver that limits a work-item's loops may also leave those over its block rolled.
    if (2.0 * fold_.taps() * schedule.rows * schedule.cols > target_.traits().most_loop_rounds) return {};
    if (schedule.pattern == Pattern::walk) return walk(schedule);
    return schedule.pattern == Pattern::tile ? tile(schedule) : strip(schedule);
  }

 private:
  bool separable() const { return fold_.order == Fold::Order::separable; }
  int real_size() const { return static_cast<int>(size_of(fold_.real)); }
  Margins margins(int unit) const { return {fold_.around, in_.shape.channels, unit}; }

  ScheduledSource source_for(const Schedule& schedule, const Margins& margins, bool small,
                             std::initializer_list<const char*> files) const {
    ProgramSource source = fold_source(target_, fold_, schedule, margins, in_, out_);
    source.files.reserve(16);
    add_ending_source(source, ending_);
    source.files.push_back("fold/ending.cl");
    if (extra_ == FoldExtra::premultiplies) source.files.push_back("alpha/actions.cl");
    source.files.insert(source.files.end(), files);
    source.constants.set("SMALL", small)
        .set("SKIPS_MISSING", sums_ > 1)
        .set("PREMULTIPLIES", extra_ == FoldExtra::premultiplies);
    return {schedule, std::move(source)};
  }

  std::optional<ScheduledSource> direct(const Schedule& schedule) const {
    // It folds every row of a separable window afresh, so that two passes soon do better.
    if (separable() && fold_.around.area() > 49 && !target_.is_forced_to(Pattern::direct)) return {};
    return source_for(schedule, margins(1), false, {"common/compensated.cl", "fold/direct.cl"});
  }

  std::optional<ScheduledSource> walk(const Schedule& schedule) const {
    constexpr int most_unrolled_rows = 8;  // As in cl/fold/walk.cl.
    // A walk keeps its lines in registers, of which a work-item has at most 255, and needs some for the rest.
    constexpr int most_registers = 160, longest_side = 21;
    const bool unrolled = schedule.rows <= most_unrolled_rows;
    const int registers = (unrolled ? std::min(schedule.rows, window_.height) : window_.height) *
                          schedule.cols * real_size() / 4;
    const int lines = unrolled ? schedule.rows + window_.height - 1 : 2;
    const int rows = unrolled ? schedule.rows : 2;
    const int code =
        schedule.cols * (separable() ? lines * window_.width + rows * window_.height : rows * fold_.taps());
    if (schedule.lanes > 1 || window_.depth > 1 || sums_ * registers > most_registers ||
        sums_ * code > most_unrolled || window_.height > longest_side)
      return {};
    if (separable() && window_.width > longest_side) return {};
    return source_for(schedule, margins(schedule.pack(size_of(in_.shape.type))), true, {"fold/walk.cl"});
  }

  std::optional<ScheduledSource> tile(const Schedule& schedule) const {
    const int quad = schedule.pack(1);
    if (quad > 4 || (separable() && fold_.side() > 15)) return {};
    const Margins sides = margins(quad);
    const auto pitch = sides.left + schedule.group_length() + sides.right;
    const int fitting = static_cast<int>(target_.local_memory() / (pitch * real_size()));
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
    result.source.constants.set("STREAM", may_stream(target_, fold_, out_.shape));
    // The totals take up to three quarters of the registers: there are 32 of 64 bytes, or 16 of 32.
    const int totals = static_cast<int>(target_.traits().vector_bytes * 3 / 8);
    result.source.constants.set("VECTORS",
                                std::bit_floor<unsigned>(std::clamp(totals / schedule.rows, 1, 4)));
    return result;
  }

  const Target& target_;
  const Fold& fold_;
  const Ending* ending_;
  FoldExtra extra_;
  int sums_;
  Window window_;
  const Plane& in_;
  const Plane& out_;
};

}  // namespace

Work compiled_work(const Target& target, const SumJob& job, FoldExtra extra) {
  const Shape& in = job.in.shape;
  const bool skips_missing = extra == FoldExtra::skips_missing;
  return {cat(skips_missing                       ? "missing-"
              : extra == FoldExtra::premultiplies ? "alpha-"
                                                  : "",
              fold_work_name(job.fold, in, job.out.shape.type)),
          job.fold.real,
          default_schedules(target, skips_missing ? &Profile::skipping : &Profile::compiled,
                            facts_of(job.fold, in, job.out.shape)),
          FoldSources(target, job, extra)};
}

}  // namespace clfilter::detail
