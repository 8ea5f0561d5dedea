#include "context/session.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "backends/drivers.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

std::size_t padded_pitch(const Shape& shape) {
  return round_up(shape.row_bytes(), shape.row_bytes() > 1024 ? 128 : 16);
}

View host_view(const Plane& plane) {
  return {host_memory(*plane.buffer) + plane.start, plane.shape, static_cast<Index>(plane.pitch)};
}

Arguments& Arguments::add(Argument argument) {
  all_.push_back(argument);
  return *this;
}

Arguments& Arguments::plane(const Plane& plane) {
  return buffer(plane.buffer)
      .int64(plane.start)
      .int64(plane.pitch)
      .int64(plane.shape.row_samples())
      .int32(plane.shape.height);
}

std::string layout_name(const Shape& in, SampleType out, int usual) {
  return cat(to_string(in.type), in.channels != usual ? cat("x", in.channels) : "",
             out != in.type ? cat("-to-", to_string(out)) : "");
}

Grid Grid::over(const Plane& plane, const Schedule& schedule, double work) {
  const Shape& shape = plane.shape;
  // Moving a sample costs about as much as 16 multiply-adds.
  return {divide_up(shape.row_samples(), schedule.group_length()),
          divide_up(shape.height, schedule.group_rows()),
          (work + 16) * static_cast<double>(shape.row_samples() * shape.height)};
}

Session::Session(Engine& engine, std::string schedule)
    : engine_(engine), forced_(std::move(schedule)), catalogue_(catalogue(traits())) {
  if (!forced_.empty() && forced_ != built_in && std::ranges::find(catalogue_, forced_) == catalogue_.end()) {
    std::string names;
    for (const std::string_view name : catalogue_) names += cat(names.empty() ? "" : ", ", name);
    throw InvalidArgument(cat("unknown schedule ", in_quotes(forced_), "; ", device().id, " has ", names));
  }
  queue_ = engine.take_queue();
}

Session::~Session() {
  try {
    queue_->finish();
    engine_.memory.settle(*queue_);
    engine_.give_back(std::move(queue_));
  } catch (const std::exception&) {
    // Work that succeeds has called finish() itself, so an error is already on its way. The queue is not used
    // again.
    engine_.memory.settle(*queue_);
  }
}

bool Session::uses_vectors() const {
  return traits().vector_bytes != 0 &&
         (forced_.empty() || forced_ == built_in || Schedule::named(forced_, traits(), 4).lanes > 1);
}

bool Session::is_forced_to(Method method) const {
  return !forced_.empty() && forced_ != built_in && Schedule::named(forced_, traits(), 4).method == method;
}

Plane allocate_plane(Engine& engine, const Shape& shape, const Queue* queue) {
  const std::size_t pitch = padded_pitch(shape);
  return {.buffer = engine.memory.allocate(pitch * shape.height, queue),
          .shape = shape,
          .pitch = pitch,
          .padded = true};
}

Plane Session::allocate(const Shape& shape) { return allocate_plane(engine_, shape, queue_.get()); }

std::shared_ptr<Buffer> Session::upload(std::span<const double> values, SampleType real) {
  return visit_real(real, [&]<class Real>(Real) {
    const std::vector<Real> converted(values.begin(), values.end());
    auto buffer = allocate(converted.size() * sizeof(Real));
    queue_->write(*buffer, 0, std::as_bytes(std::span(converted)));
    return buffer;
  });
}

std::optional<Choice> Session::try_schedule(const Task& task, std::string_view name) {
  const auto listed = std::ranges::find(catalogue_, name);
  if (listed == catalogue_.end()) return std::nullopt;
  const Schedule wanted = Schedule::named(*listed, traits(), size_of(task.real));
  // A program's own limit on its group is known only once it is built.
  for (std::size_t limit = device().max_work_group;;) {
    std::optional<Variant> variant = task.variant(wanted.shrunk(limit));
    if (!variant) return std::nullopt;
    variant->recipe.constants.add(variant->schedule.constants()).set("REAL_SIZE", size_of(task.real));
    std::shared_ptr<Program> program = engine_.programs.get(variant->recipe);
    limit = std::max<std::size_t>(program->max_group(), 1);
    if (variant->schedule.group() <= limit) return Choice{variant->schedule, std::move(program)};
  }
}

std::optional<Choice> Session::try_choose(const Task& task) {
  const bool named = !task.name.empty();
  const std::string tuned = named && forced_ != built_in ? engine_.tuning.find(task.name) : "";
  std::vector<std::string_view> names;
  if (named) names = {forced_, tuned};
  if (uses_vectors()) names.insert(names.end(), task.vector.begin(), task.vector.end());
  if (!traits().lean) names.insert(names.end(), task.roomy.begin(), task.roomy.end());
  names.insert(names.end(), task.scalar.begin(), task.scalar.end());

  for (const std::string_view name : names) {
    if (std::optional<Choice> choice = try_schedule(task, name)) {
      if (named) std::tie(last_task, last_schedule) = std::tie(task.name, name);
      return choice;
    }
  }
  return std::nullopt;
}

Choice Session::choose(const Task& task) {
  if (std::optional<Choice> choice = try_choose(task)) return *choice;
  throw Unsupported(cat(device().name, " has no schedule for ", task.name, "; try another device"));
}

void Session::launch(const Choice& choice, const Grid& grid, Arguments arguments) {
  const std::size_t groups = grid.across * grid.down;
  if (groups > UINT32_MAX) throw OutOfMemory("the image has too many blocks for one launch");
  const double group_work = grid.work / static_cast<double>(groups);
  const std::size_t fewest = std::max<std::size_t>(device().compute_units, 1);
  const std::size_t most = (std::size_t{1} << 30) / choice.schedule.group();
  const auto at_once = static_cast<std::size_t>(std::min(
      std::max(traits().launch_work / group_work, static_cast<double>(fewest)), static_cast<double>(most)));

  arguments.all_[1] = static_cast<std::uint32_t>(grid.across);
  for (std::size_t first = 0; first < groups; first += at_once) {
    const std::size_t count = std::min(at_once, groups - first);
    arguments.all_[0] = static_cast<std::uint32_t>(first);
    queue_->launch(*choice.program, count, choice.schedule.group(), arguments.all_);
    // However small they are, not more than a thousand launches wait in the queue.
    advance(group_work * static_cast<double>(count) + traits().launch_work / 1000,
            std::lerp(grid.done_before, grid.done_after,
                      static_cast<double>(first + count) / static_cast<double>(groups)));
  }
}

double Session::group_budget() const {
  return traits().launch_work / static_cast<double>(std::max<std::size_t>(device().compute_units, 1));
}

void Session::advance(double work, double done) {
  pending_work_ += work;
  if (pending_work_ < traits().launch_work) return;
  pending_work_ = 0;
  queue_->finish();
  if (checkpoint) checkpoint(done);
}

}  // namespace clfilter::detail
