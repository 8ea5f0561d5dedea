#include "primitives/alpha.hpp"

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
void apply_alpha_work(Progress& progress, std::size_t frames_each, const AlphaWork& work, ConstView in,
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
    progress.advance(32.0 * static_cast<double>(piece.width), done);
  });
}

}  // namespace

void alpha_on_host(Progress& progress, SampleType real, std::size_t frames_each, const AlphaWork& work,
                   ConstView in, ConstView second, View out) {
  visit_real(real,
             [&]<class Real>(Real) { apply_alpha_work<Real>(progress, frames_each, work, in, second, out); });
}

}  // namespace clfilter::detail
