// The gradient of an expression, by the chain rule.

#include <clfilter/error.hpp>

#include <numbers>

#include "operations/gradient/rules.hpp"
#include "operations/pointwise/adding.hpp"
#include "primitives/expression.hpp"

namespace clfilter::detail {
namespace {

/// Nothing stands for 0.
using Slope = std::optional<Expression>;

/// What the gradient `g` of an operator's `value` adds to that of its operand `k`. Where the derivative is
/// infinite because the value is 0, as for a root, it is taken to be 0.
Slope slope_of_operand(Operator operation, std::size_t k, std::span<const Expression> operands,
                       const Expression& value, const Expression& g) {
  const Expression nothing(Operator::zero);
  const Expression& a = operands[0];
  const Expression& b = operands[std::min<std::size_t>(1, operands.size() - 1)];
  const Expression& other = k == 0 ? b : a;
  const auto negative = [](const Expression& x) { return Expression(Operator::negate, {x}); };
  const auto unless_zero = [&](const Expression& x, const Expression& slope) {
    return choose(x, slope, nothing);
  };
  const auto to_one_side = [&](const Expression& is_first) {
    return k == 0 ? choose(is_first, g, nothing) : choose(is_first, nothing, g);
  };
  switch (operation) {
    case Operator::negate:
      return negative(g);
    case Operator::add:
      return g;
    case Operator::subtract:
      return k == 0 ? g : negative(g);
    case Operator::multiply:
      return g * other;
    case Operator::multiply_add:
      return k == 2 ? g : g * other;
    case Operator::divide:
    case Operator::divide_by_positive:
      return unless_zero(g, k == 0 ? g / b : negative(g * value / b));
    case Operator::modulo:
      return k == 0 ? g : g * Expression(Operator::round_to_even, {(value - a) / b});
    case Operator::choose:
      if (k == 0) return std::nullopt;
      return k == 1 ? choose(a, g, nothing) : choose(a, nothing, g);
    case Operator::least:
    case Operator::greatest:
      return to_one_side(is_equal(value, a));
    case Operator::absolute:
      return unless_zero(a, choose(is_less(a, nothing), negative(g), g));
    case Operator::square_root:
      return unless_zero(g, unless_zero(value, g / (value + value)));
    case Operator::exponential:
      return unless_zero(g, g * value);
    case Operator::logarithm:
      return unless_zero(g, g / a);
    case Operator::logarithm_10:
      return unless_zero(g, g * std::numbers::log10e / a);
    case Operator::power: {
      if (k == 1) return unless_zero(g, unless_zero(value, g * value * logarithm_of(a)));
      const Expression one(Operator::one);
      const Expression slope = unless_zero(b, g * b * Expression(Operator::power, {a, b - one}));
      return unless_zero(g, choose(is_less(b, one), unless_zero(a, slope), slope));  // As for a square root.
    }
    case Operator::sine:
      return g * Expression(Operator::cosine, {a});
    case Operator::cosine:
      return negative(g * Expression(Operator::sine, {a}));
    case Operator::angle:
      return unless_zero(other, (k == 0 ? g : negative(g)) * other / (a * a + b * b));
    case Operator::hypotenuse:
      return unless_zero(value, g * operands[k] / value);
    default:
      return std::nullopt;  // Truths and whole numbers do not change with a small change of their operands.
  }
}

void add_to(Slope& total, const Slope& more) {
  if (more) total = total ? *total + *more : *more;
}

/// Goes back through an expression. In what it makes, input 0 is the gradient, and the old inputs follow.
class ChainRule {
 public:
  /// For one channel of the result, or with `own_channel` for each on its own.
  ChainRule(const std::vector<Term>& terms, int channel)
      : terms_(terms), channel_(channel), slopes_(terms.size()) {
    for (const Term& term : terms) values_.push_back(value_of(term));
    slopes_.back() = Expression::sample(0, channel);
    for (std::size_t place = terms.size(); place-- > 0;) {
      const Term& term = terms[place];
      for (std::size_t k = 0; slopes_[place] && k < term.operand_count; ++k)
        add_to(slopes_[term.operands[k]],
               slope_of_operand(term.operation, k, operands_of(term), values_[place], *slopes_[place]));
    }
  }

  Slope slope_of_sample(std::size_t input, int channel) const {
    Slope total;
    for (std::size_t place = 0; place < terms_.size(); ++place) {
      const Term& term = terms_[place];
      if (term.operation == Operator::sample && std::cmp_equal(term.operands[0], input) &&
          channel_of(term) == channel)
        add_to(total, slopes_[place]);
    }
    return total;
  }

 private:
  int channel_of(const Term& sample) const {
    return sample.operands[1] == own_channel ? channel_ : sample.operands[1];
  }

  std::vector<Expression> operands_of(const Term& term) const {
    std::vector<Expression> operands;
    for (const int place : std::span(term.operands).first(term.operand_count))
      operands.push_back(values_[place]);
    return operands;
  }

  Expression value_of(const Term& term) const {
    if (term.operation == Operator::sample) return Expression::sample(term.operands[0] + 1, channel_of(term));
    if (term.operation == Operator::number) return term.number;
    if (term.operation == Operator::channel && channel_ != own_channel) return channel_;
    return Expression(term.operation, operands_of(term));
  }

  const std::vector<Term>& terms_;
  int channel_;
  std::vector<Expression> values_;
  std::vector<Slope> slopes_;
};

Expression gradient_of_input(const Expression& expression, std::span<const int> channels, std::size_t input) {
  const std::vector<Term> terms = expression.terms();
  const Expression nothing(Operator::zero);
  if (is_samplewise(expression, channels))
    return ChainRule(terms, own_channel).slope_of_sample(input, own_channel).value_or(nothing);
  std::vector<Slope> slopes(channels[input]);
  for (int of_result = 0; of_result < channels.back(); ++of_result) {
    const ChainRule rule(terms, of_result);
    for (int channel = 0; channel < channels[input]; ++channel)
      add_to(slopes[channel], rule.slope_of_sample(input, channel));
  }
  std::vector<Expression> each;
  std::ranges::transform(slopes, std::back_inserter(each),
                         [&](const Slope& slope) { return slope.value_or(nothing); });
  return by_channel(each);
}

}  // namespace

GradientRule rule_for_expression(const Expression& expression, const std::vector<int>& channels) {
  return [=](GraphBuilder& builder, const BackwardCall& call) {
    const Expression gradient = gradient_of_input(expression, channels, call.which);
    // An input that it does not read is left out, so that nothing has to compute it again.
    std::vector<ImageNumber> inputs{builder.current()};
    std::vector<int> numbers{0};
    for (const ImageNumber input : call.inputs) {
      const bool is_read = gradient.reads(static_cast<int>(numbers.size()));
      numbers.push_back(static_cast<int>(inputs.size()));
      if (is_read) inputs.push_back(input);
    }
    if (inputs.size() > most_expression_inputs)
      throw InvalidArgument("an expression of so many images has no gradient; split it into several steps");
    add_pointwise(builder, "gradient of an expression", gradient.with_inputs(numbers), inputs,
                  channels[call.which], false, call.type);
  };
}

}  // namespace clfilter::detail
