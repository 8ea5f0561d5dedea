#include "methods/common/channels.hpp"

#include "methods/profile.hpp"
#include "primitives/channels.hpp"

namespace clfilter::detail {
namespace {

void move_channels(Lowering& lowering, const Plane& interleaved, const Plane& apart, bool takes_apart) {
  if (lowering.is_host())
    return lowering.on_host("channels", [&](Host& host) {
      move_channels_on_host(host, host_view(interleaved), host_view(apart), takes_apart);
    });
  const Shape& shape = interleaved.shape;
  const auto source_for = [&](const Schedule& schedule) {
    const Constants constants =
        Constants().set("SAMPLE_SIZE", size_of(shape.type)).set("TAKES_APART", takes_apart);
    return ScheduledSource{schedule, {"move_channels", {"common/channels.cl"}, constants}};
  };
  const ScheduledProgram program = lowering.program_for(
      {"", SampleType::f32, default_schedules(lowering, &Profile::channel_moves), source_for});
  lowering.require_loop_rounds(shape.channels);
  lowering.launch(program, Grid::over_pixels(interleaved, program.schedule, 16),
                  Arguments(SampleType::f32).plane(interleaved).plane(apart).int32(shape.channels));
}

}  // namespace

Plane channels_to_frames(Lowering& lowering, const Plane& interleaved) {
  Shape shape = interleaved.shape;
  shape.frames *= std::exchange(shape.channels, 1);
  shape.alpha = false;
  Plane apart = lowering.allocate(shape);
  move_channels(lowering, interleaved, apart, true);
  return apart;
}

void frames_to_channels(Lowering& lowering, const Plane& apart, const Plane& interleaved) {
  move_channels(lowering, interleaved, apart, false);
}

}  // namespace clfilter::detail
