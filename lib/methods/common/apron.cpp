#include "methods/common/apron.hpp"

#include <clfilter/error.hpp>

#include "methods/profile.hpp"

namespace clfilter::detail {
namespace {

Index up_to(Index n, Index unit) { return static_cast<Index>(round_up(n, unit)); }

/// As in cl/common/window.cl.
struct ApronLayout {
  Index inner_left, inner_right, sides_pitch, sides_skip, caps_start, caps_pitch, slice_pitch;
  std::int32_t inner_top, inner_bottom, caps_skip, slices;
};
static_assert(sizeof(ApronLayout) == 72);

/// One axis of the bordered image with its middle cut out.
struct Cut {
  /// Blocks come in `unit`s, and need `before` and `after` more. Each part of the apron is a multiple of
  /// `align`.
  Cut(Index in, Index out, Index before, Index after, Index unit, Index align)
      : inner_begin(up_to(before, unit)),
        inner_end(std::max(inner_begin, std::max<Index>(in - after, 0) / unit * unit)),
        at(inner_begin > 0 ? up_to(inner_begin + before + after, align) : 0),
        skip(inner_end - at),
        size(at + (out > inner_end ? up_to(up_to(out, unit) - inner_end + before + after, align) : 0)) {}

  Index inner_begin;  ///< The blocks from here up to `inner_end` need no apron.
  Index inner_end;
  Index at;  ///< Where in the apron the far edge begins.
  Index skip;
  Index size;
};

ScheduledProgram choose_filler(const Target& target, SampleType real, const Shape& shape) {
  const auto source_for = [&](const Schedule& schedule) {
    Constants constants;
    constants.set("CHANNELS", shape.channels).set("IN_TYPE", shape.type);
    return ScheduledSource{schedule, {"fill_apron", {"common/border.cl", "common/apron.cl"}, constants}};
  };
  return target.program_for({"", real, default_schedules(target, &Profile::aprons), source_for});
}

}  // namespace

Apron::Apron(Lowering& lowering, SampleType real, const Neighbourhood& around, const Schedule& schedule,
             const Plane& in, const Shape& out)
    : input_(real) {
  const auto size = static_cast<Index>(size_of(in.shape.type));
  const ScheduledProgram filler = choose_filler(lowering, real, in.shape);
  const auto block = static_cast<Index>(filler.schedule.block());
  // All are powers of two, so that rows of whole units suit both programs and are aligned.
  const Index unit = std::max({block, static_cast<Index>(schedule.block()), 16 / size});
  const Margins margins(around, in.shape.channels, schedule.pack(size));
  const int above = around.anchor.y;
  const int below = around.window.height - 1 - above;
  const Cut sides(static_cast<Index>(in.shape.row_samples()), static_cast<Index>(out.row_samples()),
                  margins.left, margins.right, unit, unit);
  const Cut caps(static_cast<Index>(in.shape.height), static_cast<Index>(out.height), above, below,
                 schedule.rows, 1);
  const Index sides_samples =
      sides.size * (up_to(static_cast<Index>(out.height), schedule.rows) + above + below);
  const Index caps_length =
      sides.inner_end > sides.inner_begin ? up_to(sides.inner_end + margins.left + margins.right, unit) : 0;
  const Index samples = sides_samples + caps_length * caps.size;

  const std::size_t slices = in.shape.depth + (around.window.depth > 1 ? 1 : 0);
  if (samples > 0) {
    if (samples / block > INT32_MAX) throw OutOfMemory("the image's edges are too long for one launch");
    buffer_ = lowering.allocate(samples * size * slices * in.shape.frames);
    Arguments arguments = bordered_input(real, in, around.border).buffer(buffer_);
    arguments.int32(margins.left).int32(margins.right).int32(above);
    arguments.int32(sides.size / block).int32(sides_samples / block).int64(sides.at).int64(sides.skip);
    arguments.int32(caps_length / block).int32(samples / block).int32(caps.at).int32(caps.skip);
    lowering.launch(filler,
                    {divide_up(samples / block, filler.schedule.group() * filler.schedule.sweep), 1,
                     32.0 * static_cast<double>(samples), SIZE_MAX, slices, in.shape.frames},
                    arguments);
  }
  const auto narrow = [](Index rows) { return static_cast<std::int32_t>(rows); };
  const ApronLayout layout{sides.inner_begin,
                           sides.inner_end,
                           sides.size * size,
                           sides.skip,
                           sides_samples * size,
                           caps_length * size,
                           samples * size,
                           narrow(caps.inner_begin),
                           narrow(caps.inner_end),
                           narrow(caps.skip),
                           static_cast<std::int32_t>(slices)};
  input_.plane(in).buffer(buffer_).value_of("ApronLayout", layout);
}

}  // namespace clfilter::detail
