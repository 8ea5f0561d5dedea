#include "platform/threads.hpp"

#include <clfilter/error.hpp>

#include "platform/process.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

std::size_t default_threads() {
  const std::string given = environment("CLFILTER_THREADS");
  if (given.empty()) return std::max<std::size_t>(usable_cores(), 1);
  if (const auto count = to_number<std::size_t>(trim(given)); count && *count > 0 && *count <= 4096)
    return *count;
  throw InvalidArgument(cat("CLFILTER_THREADS is a whole number from 1 to 4096, not ", in_quotes(given)));
}

}  // namespace clfilter::detail
