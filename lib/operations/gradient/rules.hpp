// The rules by which a gradient goes back through each kind of node. A step hands one to
// GraphBuilder::set_gradient_rule() when it has added the node.
#pragma once

#include "graph/builder.hpp"
#include "primitives/fold.hpp"
#include "primitives/line_resampling.hpp"

namespace clfilter::detail {

/// `rescales` says that the weights are rescaled over the samples that are not NaN.
GradientRule rule_for_sum(const Kernel& kernel, const Border& border, SumMethod method, bool rescales);

/// For a minimum or a maximum, or without a kind for another rank. The gradient goes to the first tap that
/// holds the result. `stays_inside` says that no tap beyond the image is needed for that.
GradientRule rule_for_rank(std::optional<Fold::Kind> kind, const Footprint& footprint, const Border& border,
                           bool stays_inside = false);

/// For a node that resamples along each of these axes.
GradientRule rule_for_lines(std::vector<std::shared_ptr<const LineResampling>> lines);

/// For a node that copies the part of its input that starts at `corner`.
GradientRule rule_for_part(Anchor corner);

/// For a node that gives its first input, with the pixels of its second that have no whole window.
GradientRule rule_for_rim(const Neighbourhood& around);

/// `channels` are those of each input, and then the result's.
GradientRule rule_for_expression(const Expression& expression, const std::vector<int>& channels);

}  // namespace clfilter::detail
