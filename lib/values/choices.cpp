#include "values/choices.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <span>

#include "platform/text.hpp"

namespace clfilter {
namespace {

// In the order of their enums.
constexpr std::array alpha_names{"auto", "premultiply", "keep", "separate"};
constexpr std::array domain_names{"auto", "exp", "linear"};

constexpr std::array sum_method_names{"auto", "direct", "fft"};

template <class Choice>
Choice choice_named(std::string_view text, const char* what, std::span<const char* const> names) {
  const auto found = std::ranges::find(names, detail::lower_case(text));
  if (found != names.end()) return static_cast<Choice>(found - names.begin());
  throw InvalidArgument(detail::cat("unknown ", what, " ", detail::in_quotes(text), "; use ",
                                    detail::one_of({names.begin(), names.end()})));
}

}  // namespace

Alpha parse_alpha(std::string_view text) { return choice_named<Alpha>(text, "alpha mode", alpha_names); }
Domain parse_domain(std::string_view text) { return choice_named<Domain>(text, "domain", domain_names); }

SumMethod parse_sum_method(std::string_view text) {
  return choice_named<SumMethod>(text, "method", sum_method_names);
}

std::string detail::name_of(SumMethod method) {
  return sum_method_names.at(static_cast<std::size_t>(method));
}
std::string detail::name_of(Alpha alpha) { return alpha_names.at(static_cast<std::size_t>(alpha)); }
std::string detail::name_of(Domain domain) { return domain_names.at(static_cast<std::size_t>(domain)); }

}  // namespace clfilter
