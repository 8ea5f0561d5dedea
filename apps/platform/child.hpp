#pragma once

#include <functional>
#include <string>
#include <vector>

namespace clfilter::apps {

/// Runs this program again, and hands on each line that it prints. It is killed after `patience` seconds of
/// silence. `vendors`, unless empty, is its OCL_ICD_VENDORS. Gives "" if it ends well, and otherwise what
/// befell it. With `includes_errors`, the lines of its standard error come too.
std::string run_child(const std::vector<std::string>& arguments, const std::string& vendors, double patience,
                      const std::function<void(const std::string&)>& on_line, bool includes_errors = false);

}  // namespace clfilter::apps
