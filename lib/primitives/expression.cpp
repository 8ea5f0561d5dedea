#include "primitives/expression.hpp"

#include "primitives/host_tiles.hpp"

namespace clfilter::detail {
namespace {

/// Computes the terms one after another, each for a piece of a row.
template <class Real>
class RowEvaluator {
 public:
  /// `inputs` are the job's.
  const Real* results_for(const ExpressionJob& job, std::span<const Term> terms, std::span<const View> inputs,
                          const Rect& piece) {
    const std::size_t channels = job.out.shape.channels;
    const std::size_t count = piece.width * channels;
    const std::size_t own = piece.frame % job.frames_a_pixel(inputs.size());
    const bool is_first_piece = rows_.empty();
    rows_.resize(terms.size());
    const std::size_t most = std::min(piece_pixels, job.out.shape.width) * channels;
    for (std::size_t k = 0; k < terms.size(); ++k) {
      const auto& [operation, operands, number, operand_count] = terms[k];
      Real* row = rows_[k].with_room_for(most);
      if (operation == Operator::number) {
        if (is_first_piece) std::fill_n(row, most, static_cast<Real>(number));
      } else if (operation == Operator::channel) {
        if (is_first_piece || row[0] != static_cast<Real>(own)) {
          for (std::size_t x = 0; x < most; ++x) row[x] = static_cast<Real>(own + x % channels);
        }
      } else if (operation == Operator::sample) {
        read(job, inputs[operands[0]], operands[0], operands[1], piece, row);
      } else {
        loops_.operate(static_cast<int>(operation),
                       {rows_[operands[0]].data(), rows_[operands[1]].data(), rows_[operands[2]].data()}, row,
                       count);
      }
    }
    return rows_.back().data();
  }

 private:
  void read(const ExpressionJob& job, ConstView image, std::size_t input, int channel, Rect piece,
            Real* row) {
    const std::size_t apart = job.frames_a_pixel(job.inputs.size());
    const std::size_t channels = image.shape().channels;
    const std::size_t first = channel == own_channel ? piece.frame % apart : channel;
    piece.frame = piece.frame / apart * job.frames_a_pixel(input) + first / channels;
    Real* pixels = channel == own_channel ? row : pixels_.with_room_for(piece.width * channels);
    loops_.read(image.shape().type, start_of(image, piece), pixels, piece.width * channels);
    if (channel == own_channel) return;
    const std::size_t results_each = job.out.shape.channels;
    for (std::size_t c = 0; c < results_each; ++c) {
      for (std::size_t x = 0; x < piece.width; ++x)
        row[x * results_each + c] = pixels[x * channels + first % channels];
    }
  }

  const RealLoops<Real>& loops_ = real_loops<Real>();
  std::vector<Cells<Real>> rows_;
  Cells<Real> pixels_;
};

}  // namespace

int ExpressionJob::frames_a_pixel(std::size_t image) const {
  return channels.empty() ? 1
                          : channels[image] / (image < inputs.size() ? inputs[image] : out).shape.channels;
}

bool is_samplewise(const Expression& expression, std::span<const int> channels) {
  if (channels.empty()) return true;
  const bool is_apart = frames_a_pixel({.channels = channels.back()}) > 1;
  return std::ranges::count(channels, channels.back()) == std::ssize(channels) &&
         std::ranges::none_of(expression.terms(), [&](const Term& term) {
           return term.operation == Operator::sample ? term.operands[1] != own_channel
                                                     : term.operation == Operator::channel && is_apart;
         });
}

void expression_on_host(Host& host, const ExpressionJob& job) {
  const std::vector<Term> terms = job.expression.terms();
  std::vector<View> inputs;
  std::ranges::transform(job.inputs, std::back_inserter(inputs), host_view);
  const View out = host_view(job.out);
  visit_real(job.real, [&]<class Real>(Real) {
    share_pieces<RowEvaluator<Real>>(host, out.shape(), 8.0 * static_cast<double>(terms.size()),
                                     [&](RowEvaluator<Real>& evaluator, const Rect& piece) {
                                       real_loops<Real>().write(
                                           out.shape().type, evaluator.results_for(job, terms, inputs, piece),
                                           start_of(out, piece), piece.width * out.shape().channels);
                                     });
  });
}

}  // namespace clfilter::detail
