#pragma once

#include <clfilter/user_filter.hpp>

namespace clfilter::detail {

/// A user's filter, as the end of a program.
struct UserSource {
  /// The whole program. Our own names, but for those of the contract, are changed where the filter has them
  /// too.
  std::string after(std::string_view our_text) const;

  /// A compiler's log for such a program. NVIDIA's OpenCL passes over #line, and counts the lines of the
  /// whole.
  std::string with_own_lines(std::string log, std::string_view program) const;

  UserFilter filter;
  /// Whether `real` is float. Literals such as 0.1 are then made floats, as devices without doubles take
  /// them.
  bool in_floats;
};

}  // namespace clfilter::detail
