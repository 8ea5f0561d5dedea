#include "operations/fft/sparse_sums.hpp"

#include "graph/region.hpp"
#include "values/arithmetic.hpp"

namespace clfilter::detail {
namespace {

/// The noise is about 1e-7 of the largest sum. From this share of the weight on, it stays well within the
/// 1e-5 that is promised.
constexpr double least_share_for_fft = 1.0 / 16;

/// As in the program. The rest of the planes holds no sums.
struct SparseWindow {
  std::array<std::int64_t, 3> first, end;
  std::array<std::int32_t, 3> size, anchor, centre;
  std::int32_t unused = 0;
};

SparseWindow window_of(const FilterCall& call, const SparseSums& job) {
  const Neighbourhood& around = job.fold.around;
  SparseWindow window{{},
                      {},
                      {around.window.width, around.window.height, around.window.depth},
                      {around.anchor.x, around.anchor.y, around.anchor_z()},
                      {job.centre.x, job.centre.y, job.centre.z.value_or(0)}};
  for (std::size_t axis = 0; axis < filtered_axes; ++axis) {
    const Region::Interval& wanted = call.placement.wanted.axes[axis];
    window.first[axis] = wanted.begin - call.placement.held.axes[axis].begin;
    window.end[axis] = window.first[axis] + static_cast<std::int64_t>(wanted.size);
  }
  return window;
}

/// The reference. `corner` is that of the pixel's window.
template <class Real>
Real sum_directly(const SparseSums& job, ConstView in, const Spot& corner, std::size_t channel) {
  const Window size = job.fold.around.window;
  const std::size_t channels = in.shape().channels;
  std::vector<Real> line(size.width * channels);
  Real sum = 0;
  Real present = 0;
  for (Index row = 0; row < Index{size.height} * size.depth; ++row) {
    read_bordered(in, job.fold.around.border,
                  {corner.x, corner.y + row % size.height, corner.z + row / size.height, corner.frame},
                  size.width, line.data());
    Real row_sum = 0;
    Real row_present = 0;
    for (int i = 0; i < size.width; ++i) {
      const auto weight = static_cast<Real>(std::abs(job.fold.weights[row * size.width + i]));
      const Real value = line[i * channels + channel];
      if (weight == 0 || std::isnan(value) || value == static_cast<Real>(job.marker)) continue;
      row_sum = std::fma(weight, value, row_sum);
      row_present += weight;
    }
    sum += row_sum;
    present += row_present;
  }
  return present > 0 ? sum * quotient(static_cast<Real>(job.whole), present) : NAN;
}

template <class Real>
void redo_on_reference(Session& session, const SparseSums& job, const SparseWindow& window, ConstView in,
                       ConstView present, View sums) {
  const std::size_t channels = in.shape().channels;
  std::vector<Real> centres(piece_pixels * channels);
  for_each_piece(sums.shape(), [&](const Rect& piece, double done) {
    const auto is_wanted = [&](std::size_t axis, std::size_t at) {
      return std::cmp_greater_equal(at, window.first[axis]) && std::cmp_less(at, window.end[axis]);
    };
    if (!is_wanted(1, piece.y) || !is_wanted(2, piece.z)) return;
    const Spot corner = Spot::in_window(piece, job.fold.around);
    read_bordered(
        in, job.fold.around.border,
        {corner.x + window.centre[0], corner.y + window.centre[1], corner.z + window.centre[2], corner.frame},
        piece.width, centres.data());
    const Real* weights = present.crop(piece).row<Real>(0);
    Real* results = sums.crop(piece).row<Real>(0);
    for (std::size_t k = 0; k < piece.width * channels; ++k) {
      if (!is_wanted(0, piece.x + k / channels) ||
          weights[k] >= static_cast<Real>(job.whole * least_share_for_fft))
        continue;
      const bool has_centre = !std::isnan(centres[k]) && centres[k] != static_cast<Real>(job.marker);
      if (!has_centre && !(weights[k] > static_cast<Real>(job.faintest))) continue;
      results[k] = sum_directly<Real>(
          job, in, {corner.x + static_cast<Index>(k / channels), corner.y, corner.z, corner.frame},
          k % channels);
      session.advance(8.0 * job.fold.taps(), done);
    }
  });
}

}  // namespace

void redo_sparse_sums(const FilterCall& call, const SparseSums& job, const Plane& present,
                      const Plane& sums) {
  Session& session = call.session;
  const Fold& fold = job.fold;
  const SparseWindow window = window_of(call, job);
  if (session.on_reference()) {
    return visit_real(fold.real, [&]<class Real>(Real) {
      redo_on_reference<Real>(session, job, window, host_view(call.in()), host_view(present),
                              host_view(sums));
    });
  }
  const auto source_for = [&](Schedule schedule) {
    schedule.lanes = 1;
    return ScheduledSource{
        schedule,
        {"redo_sparse_sums", {"common/border.cl", "fft/sparse_sums.cl"}, sample_constants(call.in(), sums)}};
  };
  const ScheduledProgram program =
      session.choose({"", fold.real, {vector_by_vector}, {}, {sample_by_sample}, source_for});
  session.require_loop_rounds(fold.taps());
  const std::shared_ptr<Buffer> weights = session.upload(fold.weights, fold.real);
  Arguments arguments = bordered_input(fold.real, call.in(), fold.around.border);
  arguments.plane(present).plane(sums).buffer(weights).value_of("SparseWindow", window);
  arguments.real(job.marker).real(job.whole).real(job.faintest).real(job.whole * least_share_for_fft);
  // Few samples are summed as a rule, but a launch must stay short even if all are.
  session.launch(program, Grid::over(sums, program.schedule, 4.0 * fold.taps()), std::move(arguments));
}

}  // namespace clfilter::detail
