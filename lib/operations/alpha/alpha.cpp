#include "operations/alpha/alpha.hpp"

#include "operations/common/window.hpp"
#include "values/device_code.hpp"

namespace clfilter::detail {
namespace device_code {

#include "values/enter_device_code.hpp"
//
#include "alpha/actions.cl"
#include "values/leave_device_code.hpp"

}  // namespace device_code

namespace {

template <class Real>
void alpha_reference(Session& session, std::size_t frames_each, const AlphaWork& work, ConstView in,
                     ConstView second, View out) {
  const std::size_t channels = in.shape().channels;
  const auto action = static_cast<int>(work.action);
  const auto a = static_cast<Real>(work.a);
  const auto b = static_cast<Real>(work.b);
  const auto c = static_cast<Real>(work.c);
  std::vector<Real> xs(piece_pixels * channels);
  std::vector<Real> ys = xs, x_alphas = xs, y_alphas = xs;
  for_each_piece(in.shape(), [&](const Rect& piece, double done) {
    Rect in_alpha = piece;
    in_alpha.frame += frames_each - 1 - piece.frame % frames_each;
    read_row(in.crop(piece), 0, xs.data());
    read_row(in.crop(in_alpha), 0, x_alphas.data());
    read_row(second.crop(piece), 0, ys.data());
    read_row(second.crop(in_alpha), 0, y_alphas.data());
    for (std::size_t k = 0; k < piece.width * channels; ++k) {
      const std::size_t last = k - k % channels + channels - 1;
      xs[k] = k == last && piece.frame == in_alpha.frame
                  ? device_code::alpha_after(action, x_alphas[last], y_alphas[last], a, c)
                  : device_code::colour_after(action, xs[k], x_alphas[last], ys[k], y_alphas[last], a, b, c);
    }
    write_row(out.crop(piece), 0, xs.data());
    session.advance(32.0 * static_cast<double>(piece.width), done);
  });
}

}  // namespace

void run_alpha(Session& session, SampleType real, int channels, const AlphaWork& work, const Plane& in,
               const Plane& second, const Plane& out) {
  const int frames_each = channels / in.shape.channels;
  if (session.on_reference()) {
    return visit_real(real, [&]<class Real>(Real) {
      alpha_reference<Real>(session, frames_each, work, host_view(in), host_view(second), host_view(out));
    });
  }
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    Constants constants = sample_constants(in, out);
    constants.set("ACTION", work.action)
        .set("SECOND_TYPE", second.shape.type)
        .set("CHANNELS_APART", frames_each);
    return ScheduledSource{schedule, {"alpha", {"alpha/actions.cl", "alpha/alpha.cl"}, constants}};
  };
  const ScheduledProgram program =
      session.choose({"", real, {vector_by_vector}, {}, {sample_by_sample}, source_for});
  Grid grid = Grid::over(out, program.schedule, 16);
  grid.across = divide_up(out.shape.width, program.schedule.group_length());
  session.launch(program, grid,
                 Arguments(real).plane(in).plane(second).plane(out).real(work.a).real(work.b).real(work.c));
}

}  // namespace clfilter::detail
