#include "methods/fft/sparse_sums.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/common/window.hpp"

namespace clfilter::detail {

void emit_sparse_sums(Lowering& lowering, const SparseSums& job, const Placement& placement, const Plane& in,
                      const Plane& present, const Plane& sums) {
  const Fold& fold = job.fold;
  const SparseWindow window = sparse_window(job, placement);
  if (lowering.is_host())
    return lowering.on_host("sparse sums", [&](Host& host) {
      sparse_sums_on_host(host, job, window, host_view(in), host_view(present), host_view(sums));
    });
  const ScheduledProgram program = scalar_program(
      lowering, fold.real,
      {"redo_sparse_sums", {"common/border.cl", "fft/sparse_sums.cl"}, sample_constants(in, sums)});
  lowering.require_loop_rounds(fold.taps());
  const std::shared_ptr<Buffer> weights = lowering.upload(fold.weights, fold.real);
  Arguments arguments = bordered_input(fold.real, in, fold.around.border);
  arguments.plane(present).plane(sums).buffer(weights).value_of("SparseWindow", window);
  arguments.real(job.marker).real(job.whole).real(job.faintest).real(job.whole * least_share_for_fft);
  // Few samples are summed as a rule, but a launch must stay short even if all are.
  lowering.launch(program, Grid::over(sums, program.schedule, 4.0 * fold.taps()), std::move(arguments));
}

}  // namespace clfilter::detail
