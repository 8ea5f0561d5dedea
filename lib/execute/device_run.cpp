#include "execute/device_run.hpp"

#include "execute/evaluate.hpp"
#include "execute/overrides.hpp"
#include "methods/common/pointwise.hpp"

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

Session& DeviceRun::begin(bool caller_waits) {
  Session& session = session_.emplace(engine_);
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
  RunEnds ends{plan, {}};
  for (const InputImage& input : inputs) {
    if (!input.plane()) continue;
    const Plane& plane = *input.plane();
    use.read.push_back(plane.buffer->identity());
    apart = apart && !plane.buffer->may_overlap(*target.buffer);
    if (std::ranges::count(ends.planes, plane.buffer, &Plane::buffer) == 0) ends.planes.push_back(plane);
  }
  const bool each_input_has_own_buffer = ends.planes.size() == inputs.size();
  ends.planes.push_back(target);

  const bool may_repeat = apart && each_input_has_own_buffer && options.schedule.empty() &&
                          options.method.empty() && options.report == nullptr;
  // All allocations are made by the time that this returns, so a reservation can end then.
  std::optional<MemoryPool::Reservation> share;
  const auto reserve = [&](std::size_t bytes) {
    if (bytes > 0) share.emplace(engine_.memory, bytes, [&] { monitor.poll(); });
    monitor.poll();
  };
  // A kept run may have taken a method that needs memory to spare, so it may use only a small part of what is
  // free.
  const auto has_room_for = [&](const LoweredRun& run) {
    return run.scratch_bytes <= engine_.memory.available() / 8;
  };
  if (std::optional<LoweredRun> known = may_repeat ? engine_.launches.find(ends) : std::nullopt;
      known && has_room_for(*known)) {
    reserve(known->scratch_bytes);
    return replay(begin(caller_waits), monitor, std::move(known->list));
  }

  const Overrides overrides = overrides_for(engine_, options);
  const Region whole = Region::whole(plan->output());
  reserve(plan->device_bytes(whole));
  Session& session = begin(caller_waits);
  if (steps_.empty() && apart && source.is_like(target)) {
    return monitor.time_node(session, plan->nodes[0], [&] {
      session.queue().copy(*source.buffer, 0, *target.buffer, 0, source.pitch * all_rows(source.shape));
      return Lowering::Summary{};
    });
  }
  RunSurroundings surroundings(session, monitor, inputs, [&](Lowering& lowering, const Region&) {
    return apart ? std::optional(lowering.adopt(target)) : std::nullopt;
  });
  std::optional<LoweredRun> lowered;
  lower_and_replay(session, monitor, overrides, [&](Lowering& lowering) {
    const ImagePart result = Evaluation{lowering, *plan, surroundings, monitor, nullptr}.lower(whole);
    if (!apart) copy_plane(lowering, result.plane, lowering.adopt(target));
    lowered.reset();
    if (may_repeat && lowering.whole_list() != nullptr)
      lowered = {*lowering.whole_list(), lowering.peak_bytes()};
  });
  if (lowered && lowered->is_worth_keeping(session.traits()) && has_room_for(*lowered))
    engine_.launches.keep(std::move(ends), std::move(*lowered));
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
  if (session_ && has_sound_inputs) session_->queue().finish();
}

}  // namespace clfilter::detail
