#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

/// Adds SRAD's nodes: into the domain, the iterations, and back.
void plan_diffusion(GraphBuilder& builder, std::int64_t iterations, const SradOptions& options);

}  // namespace clfilter::detail
