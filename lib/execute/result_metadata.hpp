// The metadata of a result. It follows from the input's and from the plan, whose steps have each declared
// their Effect. This is the one place that decides it.
#pragma once

#include "graph/descriptor.hpp"

namespace clfilter::detail {

/// All but how missing samples are marked. The two shapes have the types that the ends of the plan stand for.
Metadata metadata_of_result(const Metadata& first, const Steps& steps, const Graph& plan,
                            const Shape& first_shape, const Shape& out);

/// What is known of a result's missing samples when their mark is chosen.
struct MissingInResult {
  std::optional<double> chosen;  ///< By the caller.
  std::optional<double> usual;   ///< The inputs' own no-data value, if they have one.
  bool are_whole_pixels;         ///< No channel is missing by itself.
  bool is_recorded;              ///< The output can say which value it has taken.
};

/// The output's no-data value, or nothing where a mask is to mark its missing samples.
std::optional<double> nodata_of_result(const MissingInResult& missing, const Graph& plan, const Shape& out);

/// Throws if a step lays two maps over one another that do not lie in the same place.
void require_one_grid(const Metadata& first, const Steps& steps, const Graph& plan);

}  // namespace clfilter::detail
