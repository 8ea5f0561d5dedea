// An expression with its planes. cl/pointwise/operators.cl defines the arithmetic.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

struct ExpressionJob {
  /// The frames that a pixel of an input lies in, or with inputs.size() those of the output.
  int frames_a_pixel(std::size_t image) const;

  const Expression& expression;
  SampleType real;
  std::span<const Plane> inputs;
  const Plane& out;
  /// Of each whole input, and then of the whole output. It may be empty where each sample is on its own.
  std::span<const int> channels{};
};

constexpr std::size_t most_expression_inputs = 6;

/// Whether a result needs only the samples in its own place, so that a program can take a row as a list of
/// samples. `channels` is as in ExpressionJob.
bool is_samplewise(const Expression& expression, std::span<const int> channels);

/// A samplewise expression on the result of a sum, with the second image that it reads, if it reads one.
struct Ending {
  Expression expression;
  std::optional<Plane> second{};
};

void expression_on_host(Host& host, const ExpressionJob& job);

}  // namespace clfilter::detail
