#include "operations/correlate/alpha.hpp"

#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

template <class Real>
void alpha_reference(Session& session, const AlphaWork& work, Real faintest, ConstView in, View out) {
  const int channels = in.shape().channels;
  std::vector<Real> from(piece_pixels * channels);
  std::vector<Real> to(from.size());
  for_each_piece(in.shape(), [&](const Rect& piece, double done) {
    read_row(in.crop(piece), 0, from.data());
    if (work.action == AlphaWork::Action::copy_alpha) read_row(out.crop(piece), 0, to.data());
    for (std::size_t first = 0, last = channels - 1; first < piece.width * channels;
         first += channels, last += channels) {
      to[last] = from[last];
      const Real share = quotient(from[last], static_cast<Real>(work.unit));
      for (std::size_t k = first; k < last; ++k) {
        if (work.action == AlphaWork::Action::premultiply) to[k] = from[k] * share;
        if (work.action != AlphaWork::Action::unpremultiply) continue;
        to[k] = from[last] > faintest ? quotient(from[k], share) + static_cast<Real>(work.offset) : 0;
      }
    }
    write_row(out.crop(piece), 0, to.data());
    session.advance(32.0 * static_cast<double>(piece.width), done);
  });
}

}  // namespace

void run_alpha(Session& session, const AlphaWork& work, const Plane& in, const Plane& out) {
  const double faintest = is_integer(out.shape.type) ? 0.5 : 0x1p-100;
  if (session.on_reference()) {
    return visit_real(work.real, [&]<class Real>(Real) {
      alpha_reference<Real>(session, work, faintest, host_view(in), host_view(out));
    });
  }
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    Constants constants;
    constants.set("ACTION", work.action).set("CHANNELS", in.shape.channels);
    constants.set("IN_TYPE", in.shape.type).set("OUT_TYPE", out.shape.type);
    return ScheduledSource{schedule, {"alpha", {"correlate/alpha.cl"}, constants}};
  };
  const ScheduledProgram program =
      session.choose({"", work.real, {vector_by_vector}, {}, {sample_by_sample}, source_for});
  Grid grid = Grid::over(out, program.schedule, 16);
  grid.across = divide_up(out.shape.width, program.schedule.group_length());
  session.launch(program, grid,
                 Arguments(work.real).plane(in).plane(out).real(work.unit).real(faintest).real(work.offset));
}

}  // namespace clfilter::detail
