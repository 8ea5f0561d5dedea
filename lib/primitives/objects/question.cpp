#include "primitives/objects/question.hpp"

namespace clfilter::detail {

std::vector<std::uint32_t> answers_to(const Question& question, std::span<const ObjectFacts> objects) {
  using enum Question::Kind;
  if (question.kind == number && objects.size() > question.highest_label)
    refuse_label(objects.size(), question.highest_label);
  const auto greatest = std::ranges::max_element(objects, {}, &ObjectFacts::amount) - objects.begin();
  std::vector<std::uint32_t> answers(objects.size());
  for (std::size_t k = 0; k < objects.size(); ++k) {
    const std::uint64_t amount = objects[k].amount;
    const bool holds = question.kind == largest ? std::cmp_equal(k, greatest)
                       : question.kind == sized ? amount >= question.fewest && amount <= question.most
                                                : amount > 0;
    answers[k] = question.kind == number        ? static_cast<std::uint32_t>(k + 1)
                 : holds != question.is_negated ? 1
                                                : 0;
  }
  return answers;
}

}  // namespace clfilter::detail
