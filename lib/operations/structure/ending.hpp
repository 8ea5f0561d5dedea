// The end of every plan, from the last step's result to the output: the change of type, and missing samples.
#pragma once

#include "graph/builder.hpp"

namespace clfilter::detail {

void add_ending(GraphBuilder& builder);

/// The value that marks missing samples of the output where the caller has chosen one. Throws if the type
/// cannot hold it.
double chosen_marker(SampleType type, double value);

/// What a missing label is by default, since the input's no-data value may be a label or the background.
double marker_among_labels(SampleType type);

}  // namespace clfilter::detail
