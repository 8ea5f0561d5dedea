#include "pipeline/runner.hpp"

namespace clfilter::detail {
namespace {

/// Does as many of the move's rounds from `round` on as one call can, and says how many.
int advance(const Runner& runner, const Move& move, std::int64_t round, Plane& current,
            const Runner::Target& target) {
  Session& session = runner.session;
  Pass& pass = *runner.plan.stages[move.stage].pass;
  const std::int64_t left = move.first + move.rounds - round;
  auto rounds =
      static_cast<int>(left > 1 ? std::min<std::int64_t>(left, pass.rounds_at_once(session, current)) : 1);

  std::optional<Plane> out;
  if (rounds == left && &move == &runner.segment.moves.back()) out = target();
  if (rounds == left && rounds > 1 && (move.out != current.shape.type || (out && !out->aligned()))) {
    --rounds;
    out.reset();
  }
  if (!out)
    out = session.allocate(
        with_type(pass.shape_after(current.shape, rounds), rounds == left ? move.out : runner.plan.real));

  Placement placement = runner.placement;
  placement.round = round;
  placement.rounds = rounds;
  // A caller's plane need not say that it has alpha.
  out->shape.alpha = current.shape.alpha;
  session.checkpoint = [&monitor = runner.monitor, each = rounds * runner.share](double done) {
    monitor.poll(done * each);
  };
  pass.run(session, current, *out, placement);
  current = std::move(*out);
  runner.monitor.complete(rounds * runner.share);
  return rounds;
}

}  // namespace

Plane Runner::run(Plane in, const Target& target) const {
  for (const Move& move : segment.moves) {
    monitor.time_stage(session, move.stage, [&] {
      Pass& pass = *plan.stages[move.stage].pass;
      if (inspects && pass.needs.inspects) pass.inspect(session, in);
      for (std::int64_t round = move.first; round < move.first + move.rounds;)
        round += advance(*this, move, round, in, target);
    });
  }
  return in;
}

}  // namespace clfilter::detail
