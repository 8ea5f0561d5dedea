#include "context/session.hpp"

#include <clfilter/error.hpp>

#include <algorithm>
#include <utility>

#include "backends/drivers.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {
namespace {

Plane allocate_rows(Engine& engine, const Shape& shape, std::size_t pitch, const Queue* queue) {
  Plane plane = Plane::in(engine.memory.allocate(pitch * all_rows(shape), queue), shape,
                          even_strides(shape, static_cast<Index>(pitch)));
  plane.padded = true;
  return plane;
}

}  // namespace

View host_view(const Plane& plane) {
  return {host_memory(*plane.buffer) + plane.start, plane.shape, plane.strides()};
}

std::string layout_name(const Shape& in, SampleType out, int usual) {
  return cat(to_string(in.type), in.channels != usual ? cat("x", in.channels) : "",
             out != in.type ? cat("-to-", to_string(out)) : "");
}

Session::Session(Engine& engine, const ScheduleOverrides& overrides)
    : engine_(engine), queue_(engine.take_queue()), overrides_(overrides) {}

Session::~Session() {
  try {
    if (!is_left_running_) queue_->finish();
    engine_.memory.settle(*queue_);
    engine_.give_back(std::move(queue_));
  } catch (const std::exception&) {
    // Work that succeeds has called finish() itself, so an error is already on its way. The queue is not used
    // again.
    engine_.memory.settle(*queue_);
  }
}

bool Session::uses_vectors() const {
  return traits().vector_bytes != 0 && (!overrides_.forced || overrides_.forced->uses_vectors);
}

std::optional<Schedule> Session::tuned_schedule(const std::string& work) const {
  const std::string name = engine_.tuning.find(work);
  if (name.empty()) return std::nullopt;
  const auto found = std::ranges::find(overrides_.known, name, &Schedule::name);
  return found != overrides_.known.end() ? std::optional(*found) : std::nullopt;
}

void Session::hold(std::shared_ptr<const void> resource) {
  if (std::ranges::find(held_, resource) == held_.end()) held_.push_back(std::move(resource));
}

Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue) {
  return allocate_rows(engine, shape, is_long_column(shape) ? shape.row_bytes() : padded_pitch(shape), queue);
}

Plane Session::allocate(const Shape& shape) {
  return allocate_rows(engine_, shape, padded_pitch(shape), queue_.get());
}

Plane Session::allocate_image(const Shape& shape) { return allocate_plane(engine_, shape, queue_.get()); }

Plane Session::allocate_column(const Shape& shape) {
  return allocate_rows(engine_, shape, shape.row_bytes(), queue_.get());
}

void Session::write(Buffer& buffer, std::span<const double> values, SampleType real) {
  visit_real(real, [&]<class Real>(Real) {
    const std::vector<Real> converted(values.begin(), values.end());
    queue().write(buffer, 0, std::as_bytes(std::span(converted)));
  });
}

std::shared_ptr<Buffer> Session::upload(std::span<const double> values, SampleType real) {
  auto buffer = allocate(values.size() * size_of(real));
  write(*buffer, values, real);
  return buffer;
}

std::shared_ptr<Buffer> Session::table(const TableOwner& owner, const TableTag& tag, std::size_t bytes,
                                       const std::function<void(const std::shared_ptr<Buffer>&)>& fill) {
  std::shared_ptr<Buffer> buffer = engine_.tables.find(owner, tag);
  if (!buffer) {
    // Where memory is short, tables would crowd out the bands.
    const bool keeps = bytes <= TableCache::most_bytes && can_spare(TableCache::most_bytes);
    buffer = engine_.memory.allocate(bytes, keeps ? nullptr : queue_.get());
    if (keeps) hold(buffer);
    fill(buffer);
    if (!keeps) return buffer;
    if (!traits().has_one_stream) finish();  // Other queues may read it from now on.
    engine_.tables.keep(owner, tag, buffer, bytes);
  }
  hold(buffer);
  return buffer;
}

std::shared_ptr<Buffer> Session::table(const TableOwner& owner, const TableTag& tag,
                                       const std::function<std::vector<std::int32_t>()>& make) {
  if (std::shared_ptr<Buffer> kept = engine_.tables.find(owner, tag)) return hold(kept), kept;
  const std::vector<std::int32_t> numbers = make();
  const auto bytes = std::as_bytes(std::span(numbers));
  return table(owner, tag, bytes.size(), [&](const auto& buffer) { queue().write(*buffer, 0, bytes); });
}

std::size_t Session::how_many_to_spare(std::size_t wanted, std::size_t bytes_each) const {
  while (wanted > 1 && !can_spare(wanted * bytes_each)) wanted /= 2;
  return wanted;
}

std::optional<ScheduledProgram> Session::try_schedule(const Work& work, Schedule schedule) {
  if (schedule.uses_vectors && traits().vector_bytes == 0) return std::nullopt;
  if (schedule.uses_vectors) schedule.lanes = static_cast<int>(traits().vector_bytes / size_of(work.real));
  // A program's own limit on its group is known only once it is built.
  for (std::size_t limit = device().max_work_group;;) {
    std::optional<ScheduledSource> wanted = work.source_for(schedule.shrunk(limit));
    if (!wanted) return std::nullopt;
    wanted->source.constants.add(wanted->schedule.constants())
        .set("REAL_SIZE", size_of(work.real))
        .set("IS_FLAT", is_flat);
    std::shared_ptr<BuiltProgram> program = engine_.programs.get(wanted->source);
    limit = std::max<std::size_t>(program->code->max_group(), 1);
    if (wanted->schedule.group() <= limit) return ScheduledProgram{wanted->schedule, std::move(program)};
  }
}

std::optional<ScheduledProgram> Session::try_choose(const Work& work) {
  if (work.real == SampleType::f64 && !device().fp64)
    throw Unsupported(cat(
        device().name,
        " has no f64, which f64 samples and arithmetic on 32-bit integers need; use f32, or another device"));
  Schedules order;
  if (!work.name.empty() && work.is_tunable) {
    if (overrides_.forced) order.push_back(*overrides_.forced);
    if (const std::optional<Schedule> tuned = tuned_schedule(work.name)) order.push_back(*tuned);
  }
  if (uses_vectors()) order.insert(order.end(), work.on_cpus.begin(), work.on_cpus.end());
  if (!traits().lean) order.insert(order.end(), work.on_large_gpus.begin(), work.on_large_gpus.end());
  order.insert(order.end(), work.anywhere.begin(), work.anywhere.end());

  for (const Schedule& schedule : order) {
    if (std::optional<ScheduledProgram> program = try_schedule(work, schedule)) {
      if (!work.name.empty()) std::tie(last_work, last_schedule) = std::tie(work.name, schedule);
      return program;
    }
  }
  return std::nullopt;
}

ScheduledProgram Session::choose(const Work& work) {
  if (std::optional<ScheduledProgram> program = try_choose(work)) return *program;
  throw Unsupported(cat(device().name, " has no schedule for ", work.name, "; try another device"));
}

void Session::launch(const ScheduledProgram& program, const Grid& grid, Arguments arguments) {
  arguments.require_match(program.program->signature);
  if (is_flat && grid.depth * grid.frames > 1)
    throw std::logic_error("a program for flat images was given slices");
  hold(program.program);
  if (uses_++ == 0 && keeps_first_launch_ && grid.work < traits().launch_work / 2)
    first_launch_ = {program, grid, arguments};
  const std::size_t groups = grid.across * grid.down;
  if (groups > UINT32_MAX) throw OutOfMemory("the image has too many blocks for one launch");
  const double group_work = grid.work / static_cast<double>(groups);
  const std::size_t fewest = compute_units();
  const std::size_t most = std::min((std::size_t{1} << 30) / program.schedule.group(), grid.slots);
  // A last launch of a few groups would leave most of the device idle.
  const double budget = traits().launch_work * (grid.work < 1.25 * traits().launch_work ? 1.25 : 1);
  const auto at_once = static_cast<std::size_t>(
      std::min(std::max(budget / group_work, static_cast<double>(fewest)), static_cast<double>(most)));

  // A launch takes several slices only if it takes all of each, and likewise frames. CUDA allows 65,535 of
  // either.
  constexpr std::size_t most_slices = 65535;
  const std::size_t slices = std::clamp<std::size_t>(at_once / groups, 1, most_slices);
  const std::size_t frames = std::clamp<std::size_t>(at_once / (groups * grid.depth), 1, most_slices);
  const auto narrow = [](std::size_t count) { return static_cast<std::uint32_t>(count); };
  std::size_t done = 0;
  for (std::size_t frame = 0; frame < grid.frames; frame += frames) {
    for (std::size_t z = 0; z < grid.depth; z += slices) {
      for (std::size_t first = 0; first < groups; first += at_once) {
        const GroupCounts counts{std::min(at_once, groups - first), std::min(slices, grid.depth - z),
                                 std::min(frames, grid.frames - frame)};
        queue_->launch(*program.program->code, counts, program.schedule.group(),
                       arguments.for_groups({narrow(first), narrow(z), narrow(frame), narrow(grid.across),
                                             narrow(groups), narrow(grid.depth)}));
        const std::size_t count = counts[0] * counts[1] * counts[2];
        // However small they are, not more than a thousand launches wait in the queue.
        advance(group_work * static_cast<double>(count) + traits().launch_work / 1000,
                static_cast<double>(done += count) / static_cast<double>(grid.groups()));
      }
    }
  }
}

std::optional<Launch> Session::only_launch_of(const std::function<void()>& work) {
  uses_ = 0;
  keeps_first_launch_ = true;
  work();
  keeps_first_launch_ = false;
  std::optional<Launch> first = std::exchange(first_launch_, std::nullopt);
  return uses_ == 1 ? std::move(first) : std::nullopt;
}

void Session::require_loop_rounds(double rounds) const {
  if (rounds <= traits().most_loop_rounds) return;
  throw Unsupported(cat("the window or the matrix is too large for ", device().name,
                        ", whose driver cuts long loops short; try another device"));
}

double Session::group_budget() const { return traits().launch_work / static_cast<double>(compute_units()); }

void Session::advance(double work, double done) {
  pending_work_ += work;
  if (pending_work_ < traits().launch_work || runs_ahead) return;
  finish();
  if (checkpoint) checkpoint(done);
}

void Session::finish() {
  pending_work_ = 0;
  queue_->finish();
}

}  // namespace clfilter::detail
