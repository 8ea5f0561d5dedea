#include "operations/common/channels.hpp"

#include <cstring>

namespace clfilter::detail {
namespace {

void move_channels_on_reference(Session& session, View interleaved, View apart, bool takes_apart) {
  const std::size_t channels = interleaved.shape().channels;
  const std::size_t size = size_of(apart.shape().type);
  for_each_piece(interleaved.shape(), [&](const Rect& piece, double done) {
    std::byte* pixels = interleaved.crop(piece).row(0);
    for (std::size_t c = 0; c < channels; ++c) {
      std::byte* samples = apart.slice(piece.z, piece.frame * channels + c).row(piece.y) + piece.x * size;
      for (std::size_t x = 0; x < piece.width; ++x) {
        std::byte* one = samples + x * size;
        std::byte* among_others = pixels + (x * channels + c) * size;
        std::memcpy(takes_apart ? one : among_others, takes_apart ? among_others : one, size);
      }
    }
    session.advance(static_cast<double>(piece.width * channels), done);
  });
}

void move_channels(Session& session, const Plane& interleaved, const Plane& apart, bool takes_apart) {
  if (session.on_reference())
    return move_channels_on_reference(session, host_view(interleaved), host_view(apart), takes_apart);
  const Shape& shape = interleaved.shape;
  const auto source_for = [&](const Schedule& schedule) {
    const Constants constants =
        Constants().set("SAMPLE_SIZE", size_of(shape.type)).set("TAKES_APART", takes_apart);
    return ScheduledSource{schedule, {"move_channels", {"common/channels.cl"}, constants}};
  };
  const ScheduledProgram program = session.choose(
      {"", SampleType::f32, {Schedule::vector(Method::direct, 1, 8)}, {}, {sample_by_sample}, source_for});
  session.require_loop_rounds(shape.channels);
  Grid grid = Grid::over(interleaved, program.schedule, 16);
  grid.across = divide_up(shape.width, program.schedule.group_length());
  session.launch(program, grid,
                 Arguments(SampleType::f32).plane(interleaved).plane(apart).int32(shape.channels));
}

}  // namespace

Plane channels_to_frames(Session& session, const Plane& interleaved) {
  Shape shape = interleaved.shape;
  shape.frames *= std::exchange(shape.channels, 1);
  shape.alpha = false;
  Plane apart = session.allocate(shape);
  move_channels(session, interleaved, apart, true);
  return apart;
}

void frames_to_channels(Session& session, const Plane& apart, const Plane& interleaved) {
  move_channels(session, interleaved, apart, false);
}

}  // namespace clfilter::detail
