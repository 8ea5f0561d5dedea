// The operations. clfilter/pipeline.hpp says what each does.
#pragma once

#include "operations/pass.hpp"

namespace clfilter::detail {

using SharedStep = std::shared_ptr<const Step>;

SharedStep make_correlate(const Kernel& kernel, const CorrelateOptions& options);
SharedStep make_stencil(const Kernel& kernel, const StencilOptions& options);
SharedStep make_srad(std::int64_t iterations, const SradOptions& options);
SharedStep make_median(Window window, const RankOptions& options);
SharedStep make_erode(Window window, const RankOptions& options);
SharedStep make_dilate(Window window, const RankOptions& options);
SharedStep make_add(Operand second, const AddOptions& options);
SharedStep make_matmul(Operand right);

}  // namespace clfilter::detail
