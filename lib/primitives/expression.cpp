#include "primitives/expression.hpp"

#include "values/device_code.hpp"

namespace clfilter::detail {
namespace device_code {

#include "values/enter_device_code.hpp"
//
#include "pointwise/functions.cl"

template <class lanes, class Compute>
CLFILTER_INLINE_FMA void for_each_operand(std::array<const lanes*, 3> rows, std::span<lanes> results,
                                          Compute compute) {
  for (std::size_t k = 0; k < results.size(); ++k) results[k] = compute(rows[0][k], rows[1][k], rows[2][k]);
}

/// Applies an operator to rows of operands.
template <class lanes>
void operate(Operator operation, std::array<const lanes*, 3> rows, std::span<lanes> results) {
#define OPERATE(name, value)                                                       \
  case Operator::name:                                                             \
    return for_each_operand(rows, results,                                         \
                            []([[maybe_unused]] lanes a, [[maybe_unused]] lanes b, \
                               [[maybe_unused]] lanes c) -> lanes { return value; });
  switch (operation) {
    EACH_OPERATOR(OPERATE)
    default:
      throw std::logic_error("a leaf is no operator");
  }
#undef OPERATE
}

#include "values/leave_device_code.hpp"

}  // namespace device_code

namespace {

/// Computes the terms one after another, each for a piece of a row.
template <class Real>
class RowEvaluator {
 public:
  explicit RowEvaluator(const ExpressionJob& job)
      : job_(job), terms_(job.expression.terms()), channels_(job.out.shape.channels), rows_(terms_.size()) {}

  const Real* results_for(const Rect& piece) {
    for (std::size_t k = 0; k < terms_.size(); ++k) {
      const auto& [operation, operands, number] = terms_[k];
      std::vector<Real>& row = rows_[k];
      row.resize(piece.width * channels_);
      if (operation == Operator::number) {
        std::ranges::fill(row, static_cast<Real>(number));
      } else if (operation == Operator::channel) {
        for (std::size_t x = 0; x < row.size(); ++x) row[x] = static_cast<Real>(own_channel_at(piece, x));
      } else if (operation == Operator::sample) {
        read(operands[0], operands[1], piece, row);
      } else {
        device_code::operate<Real>(
            operation, {rows_[operands[0]].data(), rows_[operands[1]].data(), rows_[operands[2]].data()},
            row);
      }
    }
    return rows_.back().data();
  }

 private:
  std::size_t own_channel_at(const Rect& piece, std::size_t sample) const {
    return piece.frame % job_.frames_a_pixel(job_.inputs.size()) + sample % channels_;
  }

  void read(std::size_t input, int channel, const Rect& piece, std::vector<Real>& row) {
    const Plane& plane = job_.inputs[input];
    const std::size_t channels = plane.shape.channels;
    const std::size_t first = channel == own_channel ? own_channel_at(piece, 0) : channel;
    Rect area = piece;
    area.frame =
        piece.frame / job_.frames_a_pixel(job_.inputs.size()) * job_.frames_a_pixel(input) + first / channels;
    if (channel == own_channel) return read_row(host_view(plane).crop(area), 0, row.data());
    pixels_.resize(piece.width * channels);
    read_row(host_view(plane).crop(area), 0, pixels_.data());
    for (std::size_t x = 0; x < row.size(); ++x)
      row[x] = pixels_[x / channels_ * channels + first % channels];
  }

  const ExpressionJob& job_;
  std::vector<Term> terms_;
  std::size_t channels_;
  std::vector<std::vector<Real>> rows_;
  std::vector<Real> pixels_;
};

}  // namespace

int ExpressionJob::frames_a_pixel(std::size_t image) const {
  return channels.empty() ? 1
                          : channels[image] / (image < inputs.size() ? inputs[image] : out).shape.channels;
}

bool is_samplewise(const Expression& expression, std::span<const int> channels) {
  if (channels.empty()) return true;
  const bool is_apart = frames_a_pixel({.channels = channels.back()}) > 1;
  return channels.size() <= 3 && std::ranges::count(channels, channels.back()) == std::ssize(channels) &&
         std::ranges::none_of(expression.terms(), [&](const Term& term) {
           return term.operation == Operator::sample ? term.operands[1] != own_channel
                                                     : term.operation == Operator::channel && is_apart;
         });
}

void expression_on_host(Progress& progress, const ExpressionJob& job) {
  visit_real(job.real, [&]<class Real>(Real) {
    RowEvaluator<Real> evaluator(job);
    for_each_piece(job.out.shape, [&](const Rect& piece, double done) {
      write_row(host_view(job.out).crop(piece), 0, evaluator.results_for(piece));
      progress.advance(32.0 * static_cast<double>(piece.width * job.out.shape.channels), done);
    });
  });
}

}  // namespace clfilter::detail
