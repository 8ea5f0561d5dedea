#pragma once

#include "operations/objects/planning.hpp"
#include "primitives/objects/question.hpp"

namespace clfilter::detail {

/// Finds the objects of the result so far, and writes the answers to a question as `type`. `marks` is for
/// Question::Kind::marked, and only its bits in `mark_bits` count.
void add_question(GraphBuilder& builder, const char* name, const Question& question, SampleType type,
                  std::optional<ImageNumber> marks = {}, std::uint64_t mark_bits = UINT64_MAX);

/// Numbers the objects of the result so far.
void add_labelling(GraphBuilder& builder, Adjacency neighbours);

}  // namespace clfilter::detail
