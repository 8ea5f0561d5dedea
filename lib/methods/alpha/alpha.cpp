#include "methods/alpha/alpha.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"

namespace clfilter::detail {

void emit_alpha(Lowering& lowering, SampleType real, int channels, const AlphaWork& work, const Plane& in,
                const Plane& second, const Plane& out) {
  const int frames_each = channels / in.shape.channels;
  if (lowering.is_host())
    return lowering.on_host("alpha", [&](Host& host) {
      alpha_on_host(host, real, frames_each, work, host_view(in), host_view(second), host_view(out));
    });
  Constants constants = sample_constants(in, out);
  constants.set("ACTION", work.action)
      .set("SECOND_TYPE", second.shape.type)
      .set("CHANNELS_APART", frames_each);
  const ScheduledProgram program =
      scalar_program(lowering, real, {"alpha", {"alpha/actions.cl", "alpha/alpha.cl"}, constants});
  const Grid grid = Grid::over_pixels(out, program.schedule, 16);
  lowering.launch(program, grid,
                  Arguments(real).plane(in).plane(second).plane(out).real(work.a).real(work.b).real(work.c));
}

}  // namespace clfilter::detail
