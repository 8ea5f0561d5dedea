// Chooses the level of vectors.

#include <clfilter/error.hpp>

#include "platform/process.hpp"
#include "platform/text.hpp"
#include "values/loops/loops.hpp"

namespace clfilter::detail {

extern const HostLoops baseline_loops, avx2_loops, avx512_loops;

namespace {

const HostLoops& chosen_loops() {
  std::vector<const HostLoops*> levels{&baseline_loops};
#ifdef CLFILTER_HAS_X86_LOOPS
  __builtin_cpu_init();  // A static's constructor may get here before the runtime has done it.
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) levels.push_back(&avx2_loops);
  if (__builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
      __builtin_cpu_supports("avx512vl"))
    levels.push_back(&avx512_loops);
#endif
  const std::string wanted = lower_case(trim(environment("CLFILTER_VECTORS")));
  if (wanted.empty()) return *levels.back();
  std::vector<std::string> names;
  for (const HostLoops* level : levels) {
    if (names.emplace_back(level->name) == wanted) return *level;
  }
  throw InvalidArgument(
      cat("CLFILTER_VECTORS is ", in_quotes(wanted), ", but this processor takes ", one_of(names)));
}

}  // namespace

const HostLoops& host_loops() {
  static const HostLoops& chosen = chosen_loops();
  return chosen;
}

}  // namespace clfilter::detail
