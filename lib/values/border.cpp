#include <clfilter/border.hpp>
#include <clfilter/error.hpp>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter {

Border Border::parse(std::string_view text) {
  const std::string name = detail::lower_case(detail::trim(text));
  if (name == "clamp" || name == "replicate" || name == "nearest") return clamp;
  if (name == "symmetric") return symmetric;
  if (name == "reflect101") return reflect101;
  if (name == "wrap") return wrap;
  if (name == "zero") return zero;
  if (name == "valid") return valid;
  if (name == "keep") return keep;
  if (name == "ignore") return ignore;
  if (name == "reflect" || name == "mirror") {
    throw InvalidArgument(detail::cat("the border '", name,
                                      "' means opposite things in different libraries; ",
                                      "use symmetric (ba|abcd|dc) or reflect101 (cb|abcd|cb)"));
  }
  constexpr std::string_view prefix = "constant:";
  if (name.starts_with(prefix)) {
    if (const auto value = detail::to_number<double>(name.substr(prefix.size()))) return constant(*value);
  }
  throw InvalidArgument(
      detail::cat("unknown border ", detail::in_quotes(text),
                  "; use clamp, symmetric, reflect101, wrap, zero, constant:V, valid, keep or ignore"));
}

detail::Index detail::remap(Index i, Index n, Border::Mode mode) {
  if (i >= 0 && i < n) return i;
  const auto modulo = [i](Index period) { return (i % period + period) % period; };
  switch (mode) {
    case Border::zero:
      return -1;
    case Border::wrap:
      return modulo(n);
    case Border::symmetric:
      return std::min(modulo(2 * n), 2 * n - 1 - modulo(2 * n));
    case Border::reflect101:
      return n == 1 ? 0 : std::min(modulo(2 * n - 2), 2 * n - 2 - modulo(2 * n - 2));
    default:
      return i < 0 ? 0 : n - 1;
  }
}

}  // namespace clfilter
