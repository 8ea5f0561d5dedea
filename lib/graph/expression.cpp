#include "graph/expression.hpp"

#include <algorithm>
#include <map>
#include <optional>

namespace clfilter::detail {

struct Expression::Node {
  Term term;  ///< Without the places of its operands.
  std::vector<Expression> operands{};
};

Expression::Expression(double number) : node_(std::make_shared<Node>(Node{{Operator::number, {}, number}})) {}

Expression::Expression(Operator operation, std::vector<Expression> operands)
    : node_(std::make_shared<Node>(Node{{operation}, std::move(operands)})) {}

Expression Expression::sample(int input, int channel) {
  return Expression(std::make_shared<const Node>(Node{{Operator::sample, {input, channel}}}));
}

template <class Result, class Make>
Result Expression::fold(Make&& make) const {
  std::map<const Node*, Result> made;
  const auto visit = [&](const auto& self, const Expression& part) -> Result {
    if (const auto known = made.find(part.node_.get()); known != made.end()) return known->second;
    std::vector<Result> operands;
    operands.reserve(part.node_->operands.size());
    for (const Expression& operand : part.node_->operands) operands.push_back(self(self, operand));
    return made.emplace(part.node_.get(), make(part, std::move(operands))).first->second;
  };
  return visit(visit, *this);
}

std::vector<Term> Expression::terms() const {
  std::vector<Term> list;
  fold<int>([&](const Expression& part, const std::vector<int>& places) {
    std::ranges::copy(places, list.emplace_back(part.node_->term).operands.begin());
    list.back().operand_count = places.size();
    return static_cast<int>(list.size()) - 1;
  });
  return list;
}

Expression Expression::after(const Expression& first) const {
  return fold<Expression>([&](const Expression& part, std::vector<Expression> operands) {
    if (part.is_identity()) return first;
    return operands.empty() ? part : Expression(part.root(), std::move(operands));
  });
}

Expression Expression::with_inputs(const std::vector<int>& numbers) const {
  return fold<Expression>([&](const Expression& part, std::vector<Expression> operands) {
    const Term& term = part.node_->term;
    if (term.operation == Operator::sample) return sample(numbers.at(term.operands[0]), term.operands[1]);
    return operands.empty() ? part : Expression(part.root(), std::move(operands));
  });
}

Expression Expression::spreading_nan() const {
  // The condition under which a part rests on a NaN. There is none for a part that never does.
  using Gap = std::optional<Expression>;
  const Expression never(Operator::zero);
  const auto chosen = [&](const Expression& condition, const Gap& if_so, const Gap& otherwise) -> Gap {
    if (!if_so && !otherwise) return {};
    return choose(condition, if_so.value_or(never), otherwise.value_or(never));
  };
  const Gap whole = fold<Gap>([&](const Expression& part, std::vector<Gap> gaps) -> Gap {
    const Operator operation = part.root();
    if (operation == Operator::sample) return is_nan(part);
    if (operation == Operator::is_nan) return {};
    const std::vector<Expression>& operands = part.node_->operands;
    if (operation == Operator::choose) gaps = {gaps[0], chosen(operands[0], gaps[1], gaps[2])};
    if (operation == Operator::both) gaps[1] = chosen(operands[0], gaps[1], {});
    if (operation == Operator::either) gaps[1] = chosen(operands[0], {}, gaps[1]);
    Gap any;
    for (const Gap& gap : gaps) {
      if (gap) any = any ? either(*any, *gap) : *gap;
    }
    return any;
  });
  return whole ? choose(*whole, not_a_number(), *this) : *this;
}

Expression by_channel(const std::vector<Expression>& values) {
  const Expression channel(Operator::channel);
  Expression chosen = values.back();
  for (std::size_t c = values.size() - 1; c-- > 0;)
    chosen = choose(is_equal(channel, static_cast<double>(c)), values[c], chosen);
  return chosen;
}

Operator Expression::root() const { return node_->term.operation; }

bool Expression::is_identity() const {
  return root() == Operator::sample && node_->term.operands == std::array{0, own_channel, 0};
}

bool Expression::reads(int input) const {
  return std::ranges::any_of(terms(), [&](const Term& term) {
    return term.operation == Operator::sample && term.operands[0] == input;
  });
}

bool Expression::is_short() const {
  // Beside the weights, the arguments of a launch have room for few numbers.
  constexpr std::size_t most_terms = 96;
  constexpr std::ptrdiff_t most_numbers = 16;
  const std::vector<Term> list = terms();
  return list.size() <= most_terms &&
         std::ranges::count(list, Operator::number, &Term::operation) <= most_numbers;
}

}  // namespace clfilter::detail
