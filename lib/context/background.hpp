// The one thread on which all contexts build programs that nobody waits for yet.
#pragma once

#include <functional>

namespace clfilter::detail {

/// Tasks run one after another. What they throw is dropped, and so are those that have not begun at exit.
void run_in_background(std::function<void()> task);
bool is_busy_in_background();

}  // namespace clfilter::detail
