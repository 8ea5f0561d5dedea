// Arithmetic on the samples of one pixel, as a tree. It is data, so that it can join the launch before it.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "pointwise/operators.cl"

namespace clfilter::detail {

/// cl/pointwise/operators.cl says what each computes. A truth is 1 or 0.
enum class Operator {
#define NAME_OF(name, value) name,
  EACH_OPERATOR(NAME_OF)
#undef NAME_OF
  // The leaves that have data.
  sample,
  number,   ///< It is an argument of the launch, so that another builds no program.
  channel,  ///< That of the result, from 0.
};

/// As in Expression::sample(): the same channel as the result's.
constexpr int own_channel = -1;

/// A node of an expression that has been laid out as a list.
struct Term {
  Operator operation;
  /// The places of earlier terms. For a sample: its input and its channel.
  std::array<int, 3> operands{};
  double number = 0;
  std::size_t operand_count = 0;  ///< 0 for a sample.
};

/// It never changes, and copies share their nodes. One that is used twice is computed once.
class Expression {
 public:
  Expression(double number);
  explicit Expression(Operator operation, std::vector<Expression> operands = {});
  static Expression sample(int input, int channel = own_channel);

  /// Each term comes after its operands, and the last is the result.
  std::vector<Term> terms() const;
  /// With the result of `first` in place of its own samples of input 0.
  Expression after(const Expression& first) const;
  /// With the input `numbers[k]` in place of each input k.
  Expression with_inputs(const std::vector<int>& numbers) const;
  /// NaN wherever its value rests on a sample that is NaN, even through a comparison. It does not rest on
  /// what `is_nan` asks about, nor on the side that C's ?:, && and || would leave out.
  Expression spreading_nan() const;

  Operator root() const;
  /// Whether it only gives the samples of input 0.
  bool is_identity() const;
  bool reads(int input) const;
  /// Whether it is small enough to end another program.
  bool is_short() const;

 private:
  struct Node;
  explicit Expression(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  /// Gives `make(node, what it gave for the operands)` for the root, and calls it once for each node.
  template <class Result, class Make>
  Result fold(Make&& make) const;

  std::shared_ptr<const Node> node_;
};

/// The samples of the result so far, and those of a second image.
inline Expression first_sample() { return Expression::sample(0); }
inline Expression second_sample() { return Expression::sample(1); }
inline Expression not_a_number() { return Expression(Operator::not_a_number); }

inline Expression operator+(const Expression& a, const Expression& b) {
  return Expression(Operator::add, {a, b});
}
inline Expression operator-(const Expression& a, const Expression& b) {
  return Expression(Operator::subtract, {a, b});
}
inline Expression operator*(const Expression& a, const Expression& b) {
  return Expression(Operator::multiply, {a, b});
}
inline Expression operator/(const Expression& a, const Expression& b) {
  return Expression(Operator::divide, {a, b});
}
/// a * b + c, rounded once.
inline Expression multiply_add(const Expression& a, const Expression& b, const Expression& c) {
  return Expression(Operator::multiply_add, {a, b, c});
}

inline Expression is_less(const Expression& a, const Expression& b) {
  return Expression(Operator::less, {a, b});
}
inline Expression is_at_most(const Expression& a, const Expression& b) {
  return Expression(Operator::at_most, {a, b});
}
inline Expression is_equal(const Expression& a, const Expression& b) {
  return Expression(Operator::equal, {a, b});
}
inline Expression is_nan(const Expression& a) { return Expression(Operator::is_nan, {a}); }
/// 0, or NaN for what is not finite.
inline Expression zero_if_finite(const Expression& a) { return Expression(Operator::subtract, {a, a}); }
inline Expression is_finite(const Expression& a) {
  return is_equal(zero_if_finite(a), Expression(Operator::zero));
}
inline Expression both(const Expression& a, const Expression& b) {
  return Expression(Operator::both, {a, b});
}
inline Expression either(const Expression& a, const Expression& b) {
  return Expression(Operator::either, {a, b});
}
inline Expression choose(const Expression& condition, const Expression& if_so, const Expression& otherwise) {
  return Expression(Operator::choose, {condition, if_so, otherwise});
}

inline Expression least(const Expression& a, const Expression& b) {
  return Expression(Operator::least, {a, b});
}
inline Expression greatest(const Expression& a, const Expression& b) {
  return Expression(Operator::greatest, {a, b});
}
inline Expression absolute(const Expression& a) { return Expression(Operator::absolute, {a}); }
inline Expression root_of(const Expression& a) { return Expression(Operator::square_root, {a}); }
inline Expression exponential_of(const Expression& a) { return Expression(Operator::exponential, {a}); }
inline Expression logarithm_of(const Expression& a) { return Expression(Operator::logarithm, {a}); }

/// The one of several values that belongs to the result's channel.
Expression by_channel(const std::vector<Expression>& values);

/// The value, or NaN where it equals the marker of missing samples.
inline Expression nan_where_equal(const Expression& value, double marker) {
  return choose(is_equal(value, marker), not_a_number(), value);
}

}  // namespace clfilter::detail
