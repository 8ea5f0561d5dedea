// What the programs that are built on cl/fold/fold.cl have in common.
#pragma once

#include "methods/common/window.hpp"
#include "methods/jobs.hpp"
#include "methods/profile.hpp"

namespace clfilter::detail {

/// The constants and files of a fold's arithmetic, to which a schedule adds its own.
ProgramSource fold_source(const Target& target, const Fold& fold, const Schedule& schedule,
                          const Margins& margins, const Plane& in, const Plane& out);
/// STREAM of cl/common/stream.cl.
inline bool may_stream(const Target& target, const Fold& fold, const Shape& out) {
  return target.traits().streams && out.type == fold.real;
}
/// The fold's weights on the device.
std::shared_ptr<Buffer> weights_table(Lowering& lowering, const Fold& fold);
/// Adds the arguments that follow the output in such a program: the weights, the scale and the offset.
/// What it gives must be kept until the launch.
std::shared_ptr<Buffer> add_weights(Arguments& arguments, Lowering& lowering, const Fold& fold,
                                    const Schedule& schedule);
/// The class of work, as in "separable-7-u8".
std::string fold_work_name(const Fold& fold, const Shape& in, SampleType out);
JobFacts facts_of(const Fold& fold, const Shape& in, const Shape& out);

}  // namespace clfilter::detail
