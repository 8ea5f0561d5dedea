#include "execute/device_run.hpp"

#include "execute/evaluate.hpp"
#include "execute/overrides.hpp"
#include "operations/common/pointwise.hpp"

namespace clfilter::detail {

DeviceRun::DeviceRun(const Context& context, Steps steps, DeviceImage in, DeviceImage out)
    : context_(context),
      engine_(Access::engine(context)),
      steps_(std::move(steps)),
      in_(std::move(in)),
      out_(std::move(out)) {}

DeviceRun::~DeviceRun() {
  session_.reset();
  engine_.in_flight.remove(*this);
  end.reset();
}

Session& DeviceRun::begin(const RunOptions& options, bool caller_waits) {
  Session& session = session_.emplace(engine_, overrides_for(engine_, options));
  session.runs_ahead = !caller_waits && session.traits().has_one_stream;
  earlier_ = engine_.in_flight.before(use);
  for (const auto& run : earlier_) {
    if (run->end) session.queue().follow(*run->end);
  }
  return session;
}

void DeviceRun::submit(const std::shared_ptr<const Graph>& plan, Monitor& monitor, const RunOptions& options,
                       bool caller_waits) {
  const Plane& source = Access::plane(engine_, in_);
  const Plane& target = Access::plane(engine_, out_);
  std::vector<InputImage> inputs = second_images(engine_, steps_);
  inputs.emplace(inputs.begin(), source);
  use.written = target.buffer->identity();
  bool apart = true;
  for (const InputImage& input : inputs) {
    if (!input.plane()) continue;
    use.read.push_back(input.plane()->buffer->identity());
    apart = apart && !input.plane()->buffer->may_overlap(*target.buffer);
  }

  const RunEnds ends{plan, source, target};
  const bool may_repeat =
      apart && inputs.size() == 1 && options.schedule.empty() && options.report == nullptr;
  if (std::optional<Launch> known = may_repeat ? engine_.launches.find(ends) : std::nullopt) {
    monitor.poll();
    return begin(options, caller_waits).launch(known->program, known->grid, std::move(known->arguments));
  }

  // All allocations are made by the time that this returns, so the reservation can end then.
  const Region whole = Region::whole(plan->output());
  const MemoryPool::Reservation share(engine_.memory, plan->device_bytes(whole), [&] { monitor.poll(); });
  monitor.poll();
  Session& session = begin(options, caller_waits);
  if (steps_.empty() && apart && source.is_like(target)) {
    return monitor.time_node(session, plan->nodes[0], [&] {
      session.queue().copy(*source.buffer, *target.buffer, source.pitch * all_rows(source.shape));
    });
  }
  const auto into_target = [&](const Region&) { return apart ? std::optional(target) : std::nullopt; };
  const auto evaluate = [&] {
    const ImagePart result = Evaluation{session, *plan, inputs, monitor, nullptr}.run(whole, into_target);
    if (!apart) copy_plane(session, result.plane, target);
  };
  if (!may_repeat) return evaluate();
  if (std::optional<Launch> only = session.only_launch_of(evaluate))
    engine_.launches.keep(ends, std::move(*only));
}

void DeviceRun::leave_pending(const std::shared_ptr<DeviceRun>& run) {
  run->end = run->session_->queue().mark();
  if (!run->session_->traits().has_one_stream) run->engine_.in_flight.add(run);
}

void DeviceRun::finish(bool has_sound_inputs) {
  const auto release = [this](void*) {
    session_.reset();
    engine_.in_flight.remove(*this);
  };
  const std::unique_ptr<void, decltype(release)> in_any_case(this, release);
  if (session_ && has_sound_inputs) session_->finish();
}

}  // namespace clfilter::detail
