#include "operations/apron.hpp"

#include <clfilter/error.hpp>

namespace clfilter::detail {
namespace {

Index up_to(Index n, Index unit) { return static_cast<Index>(round_up(n, unit)); }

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

Choice choose_filler(Session& session, SampleType real, const Shape& shape) {
  const auto variant = [&](const Schedule& schedule) {
    Constants constants;
    constants.set("CHANNELS", shape.channels).set("IN_SIZE", size_of(shape.type));
    return Variant{schedule, {"fill_apron", {"border.cl", "apron.cl"}, constants}};
  };
  return session.choose({"", real, {"direct-vx1-64"}, {}, {"walk-4x1-128x1"}, variant});
}

}  // namespace

Apron::Apron(Session& session, SampleType real, const Footprint& footprint, const Schedule& schedule,
             const Plane& in, const Shape& out)
    : input_(real) {
  const auto size = static_cast<Index>(size_of(in.shape.type));
  // Chosen even where there is nothing to fill, so that another size of image builds nothing.
  const Choice filler = choose_filler(session, real, in.shape);
  const auto block = static_cast<Index>(filler.schedule.block());
  // All are powers of two, so that rows of whole units suit both programs and are aligned.
  const Index unit = std::max({block, static_cast<Index>(schedule.block()), 16 / size});
  const Margins margins(footprint, in.shape.channels, schedule.pack(size));
  const int above = footprint.anchor.y;
  const int below = footprint.window.height - 1 - above;
  const Cut sides(static_cast<Index>(in.shape.row_samples()), static_cast<Index>(out.row_samples()),
                  margins.left, margins.right, unit, unit);
  const Cut caps(static_cast<Index>(in.shape.height), static_cast<Index>(out.height), above, below,
                 schedule.rows, 1);
  const Index sides_samples =
      sides.size * (up_to(static_cast<Index>(out.height), schedule.rows) + above + below);
  const Index caps_length =
      sides.inner_end > sides.inner_begin ? up_to(sides.inner_end + margins.left + margins.right, unit) : 0;
  const Index samples = sides_samples + caps_length * caps.size;

  if (samples > 0) {
    if (samples / block > INT32_MAX) throw OutOfMemory("the image's edges are too long for one launch");
    buffer_ = session.allocate(samples * size);
    Arguments arguments =
        bordered_input(real, in, footprint.border).buffer(buffer_).int32(margins.left).int32(above);
    arguments.int32(sides.size / block).int32(sides_samples / block).int64(sides.at).int64(sides.skip);
    arguments.int32(caps_length / block).int32(samples / block).int32(caps.at).int32(caps.skip);
    session.launch(
        filler, {divide_up(samples / block, filler.schedule.group()), 1, 32.0 * static_cast<double>(samples)},
        arguments);
  }
  input_.plane(in).buffer(buffer_).int64(sides.inner_begin).int64(sides.inner_end);
  input_.int32(caps.inner_begin).int32(caps.inner_end).int64(sides.size * size).int64(sides.skip);
  input_.int64(sides_samples * size).int64(caps_length * size).int32(caps.skip);
}

}  // namespace clfilter::detail
