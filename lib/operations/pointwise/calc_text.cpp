#include "operations/pointwise/calc_text.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <numbers>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

struct Infix {
  std::string_view sign;
  int strength;  ///< As in C: a higher one binds first.
  Operator operation;
  bool swaps = false;
};

/// A sign stands before those that it starts with.
constexpr std::array infixes{Infix{"||", 1, Operator::either},  Infix{"&&", 2, Operator::both},
                             Infix{"==", 3, Operator::equal},   Infix{"!=", 3, Operator::unequal},
                             Infix{"<=", 4, Operator::at_most}, Infix{">=", 4, Operator::at_most, true},
                             Infix{"<", 4, Operator::less},     Infix{">", 4, Operator::less, true},
                             Infix{"+", 5, Operator::add},      Infix{"-", 5, Operator::subtract},
                             Infix{"*", 6, Operator::multiply}, Infix{"/", 6, Operator::divide},
                             Infix{"%", 6, Operator::modulo}};

struct CalcFunction {
  std::string_view name;
  std::size_t arguments;
  Operator operation;
};

constexpr std::array calc_functions{CalcFunction{"abs", 1, Operator::absolute},
                                    CalcFunction{"sqrt", 1, Operator::square_root},
                                    CalcFunction{"exp", 1, Operator::exponential},
                                    CalcFunction{"log", 1, Operator::logarithm},
                                    CalcFunction{"log10", 1, Operator::logarithm_10},
                                    CalcFunction{"pow", 2, Operator::power},
                                    CalcFunction{"sin", 1, Operator::sine},
                                    CalcFunction{"cos", 1, Operator::cosine},
                                    CalcFunction{"atan2", 2, Operator::angle},
                                    CalcFunction{"hypot", 2, Operator::hypotenuse},
                                    CalcFunction{"min", 2, Operator::least},
                                    CalcFunction{"max", 2, Operator::greatest},
                                    CalcFunction{"clamp", 3, Operator::least},
                                    CalcFunction{"floor", 1, Operator::round_down},
                                    CalcFunction{"round", 1, Operator::round_to_even},
                                    CalcFunction{"isnan", 1, Operator::is_nan}};

class CalcReader {
 public:
  CalcReader(std::string_view text, const ImageInText& image) : text_(text), rest_(text), image_(image) {}

  std::vector<Expression> all() {
    std::vector<Expression> results = list();
    if (!trim(rest_).empty()) refuse_next("an operator");
    return results;
  }

 private:
  std::vector<Expression> list() {
    std::vector<Expression> parts{conditional()};
    while (take(",")) parts.push_back(conditional());
    return parts;
  }

  Expression conditional() {
    Expression condition = joined_from(1);
    if (!take("?")) return condition;
    const Expression if_so = conditional();
    expect(":");
    return choose(condition, if_so, conditional());
  }

  /// Operands with the operators of at least this strength between them.
  Expression joined_from(int strength) {
    Expression left = operand();
    while (true) {
      rest_ = trim(rest_);
      const auto* infix =
          std::ranges::find_if(infixes, [&](const Infix& each) { return rest_.starts_with(each.sign); });
      if (infix == infixes.end() || infix->strength < strength || rest_.starts_with("**")) return left;
      take(infix->sign);
      const Expression right = joined_from(infix->strength + 1);
      left = Expression(infix->operation, infix->swaps ? std::vector{right, left} : std::vector{left, right});
    }
  }

  Expression operand() {
    // This also limits how deep the reader, and all that walks the tree, recurses.
    constexpr int most_operands = 256;
    if (++operands_ > most_operands)
      throw InvalidArgument("the expression is too long; split it into several steps");
    if (take("-")) return Expression(Operator::negate, {operand()});
    if (take("+")) return operand();
    if (take("!")) return is_equal(operand(), Expression(Operator::zero));
    if (take("(")) {
      Expression inner = conditional();
      expect(")");
      return inner;
    }
    if (take("@")) return samples_of(name("the name of a result"));
    if (rest_.find_first_of("0123456789.") == 0) return number<double>("a number");
    const std::string word = name("a number, x, an @NAME or a function");
    if (word == "x") return samples_of("");
    if (word == "pi") return std::numbers::pi;
    return word == "nan" ? not_a_number() : call_of(word);
  }

  Expression samples_of(const std::string& image) {
    if (!take("[")) return image_(image, own_channel);
    const int channel = number<std::uint16_t>("the number of a channel");
    expect("]");
    return image_(image, channel);
  }

  Expression call_of(const std::string& word) {
    const auto* function = std::ranges::find(calc_functions, word, &CalcFunction::name);
    if (function == calc_functions.end()) {
      std::vector<std::string> known{"x", "an @NAME", "pi", "nan"};
      for (const CalcFunction& each : calc_functions) known.emplace_back(each.name);
      throw InvalidArgument(cat("unknown name ", in_quotes(word), "; use ", one_of(known)));
    }
    expect("(");
    std::vector<Expression> arguments = list();
    expect(")");
    if (arguments.size() != function->arguments)
      throw InvalidArgument(cat(word, " takes ", function->arguments,
                                function->arguments == 1 ? " argument" : " arguments", ", not ",
                                arguments.size()));
    if (word == "clamp")
      arguments = {Expression(Operator::greatest, {arguments[0], arguments[1]}), arguments[2]};
    return Expression(function->operation, std::move(arguments));
  }

  template <class Number>
  Number number(const char* what) {
    rest_ = trim(rest_);
    Number value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc{}) refuse_next(what);
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

  std::string name(const char* what) {
    const auto is_in_name = [](unsigned char c) { return c == '_' || c >= 0x80 || std::isalnum(c) != 0; };
    std::string word(rest_.begin(), std::ranges::find_if_not(rest_, is_in_name));
    if (word.empty()) refuse_next(what);
    rest_.remove_prefix(word.size());
    return word;
  }

  bool take(std::string_view sign) {
    rest_ = trim(rest_);
    if (!rest_.starts_with(sign)) return false;
    rest_.remove_prefix(sign.size());
    return true;
  }

  void expect(std::string_view sign) {
    if (!take(sign)) refuse_next(in_quotes(sign));
  }

  [[noreturn]] void refuse_next(std::string_view wanted) const {
    const std::string_view next = trim(rest_);
    const char* hint = next.starts_with('^') || next.starts_with("**") ? "; a power is pow(A, B)"
                       : next.starts_with('&') || next.starts_with('|')
                           ? "; the logical operators are && and ||"
                           : "";
    throw InvalidArgument(cat(in_quotes(text_), " needs ", wanted,
                              next.empty() ? " at its end" : cat(" at ", in_quotes(next)), hint));
  }

  std::string_view text_, rest_;
  const ImageInText& image_;
  int operands_ = 0;
};

}  // namespace

std::vector<Expression> read_calc(std::string_view text, const ImageInText& image) {
  return CalcReader(text, image).all();
}

}  // namespace clfilter::detail
