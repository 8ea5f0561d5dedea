#include "lowering/lowering.hpp"

#include "backends/drivers.hpp"

namespace clfilter::detail {

class PlannedBuffer final : public Buffer {
 public:
  PlannedBuffer(Lowering& owner, Slot place, std::size_t bytes) : slot(place), owner_(owner), bytes_(bytes) {}
  ~PlannedBuffer() override { owner_.release(slot, bytes_); }

  std::shared_ptr<Buffer> real() const { return owner_.runner_.buffer_in(slot); }

  const Slot slot;

 private:
  Lowering& owner_;
  std::size_t bytes_;
};

Slot slot_of(const Buffer& buffer) { return dynamic_cast<const PlannedBuffer&>(buffer).slot; }

View host_view(const Plane& plane) {
  const auto& planned = static_cast<const PlannedBuffer&>(*plane.buffer);
  return {host_memory(*planned.real()) + plane.start, plane.shape, plane.strides()};
}

std::shared_ptr<Buffer> Lowering::new_buffer(std::size_t bytes) {
  if (free_slots_.empty()) free_slots_.push_back(slot_count_++);
  auto buffer = std::make_shared<PlannedBuffer>(*this, free_slots_.back(), bytes);
  free_slots_.pop_back();
  free_bytes_ -= static_cast<Index>(bytes);
  peak_bytes_ = std::max(peak_bytes_, held_bytes_ += bytes);
  return buffer;
}

void Lowering::release(Slot slot, std::size_t bytes) {
  list_.emplace_back(command::Release{slot});
  free_slots_.push_back(slot);
  free_bytes_ += static_cast<Index>(bytes);
  held_bytes_ -= bytes;
}

std::shared_ptr<Buffer> Lowering::allocate(std::size_t bytes, bool is_table) {
  std::shared_ptr<Buffer> buffer = new_buffer(round_up(bytes, allocation_unit));
  list_.emplace_back(command::Allocate{slot_of(*buffer), bytes, is_table});
  return buffer;
}

Plane Lowering::allocate_rows(const Shape& shape, std::size_t pitch) {
  return Plane::filling(allocate(pitch * all_rows(shape)), shape, pitch);
}

Plane Lowering::adopt(Plane plane, std::size_t bytes) {
  std::shared_ptr<Buffer> real = std::exchange(plane.buffer, new_buffer(bytes));
  list_.emplace_back(command::Bind{slot_of(*plane.buffer), std::move(real), false});
  return plane;
}

Plane Lowering::resolved(Plane plane) const {
  plane.buffer = runner_.buffer_in(slot_of(*plane.buffer));
  return plane;
}

void Lowering::write(const Buffer& buffer, std::span<const std::byte> bytes) {
  list_.emplace_back(command::Write{slot_of(buffer), {bytes.begin(), bytes.end()}});
}

void Lowering::write(const Buffer& buffer, std::span<const double> values, SampleType real) {
  visit_real(real, [&]<class Real>(Real) {
    const std::vector<Real> converted(values.begin(), values.end());
    write(buffer, std::as_bytes(std::span(converted)));
  });
}

std::shared_ptr<Buffer> Lowering::upload(std::span<const double> values, SampleType real) {
  auto buffer = allocate(values.size() * size_of(real));
  write(*buffer, values, real);
  return buffer;
}

std::shared_ptr<Buffer> Lowering::known_table(const TableOwner& owner, const TableTag& tag) {
  for (const Table& each : tables_) {
    if (each.owner == owner && each.tag == tag) return each.buffer;
  }
  std::shared_ptr<Buffer> kept = runner_.find_table(owner, tag);
  if (!kept) return nullptr;
  tables_.push_back({owner, tag, new_buffer(0)});
  list_.emplace_back(command::Bind{slot_of(*tables_.back().buffer), std::move(kept), true});
  return tables_.back().buffer;
}

std::shared_ptr<Buffer> Lowering::table(const TableOwner& owner, const TableTag& tag, std::size_t bytes,
                                        const std::function<void(const std::shared_ptr<Buffer>&)>& fill) {
  if (std::shared_ptr<Buffer> known = known_table(owner, tag)) return known;
  // Where memory is short, tables would crowd out the bands.
  const bool keeps = bytes <= most_table_bytes && can_spare(most_table_bytes);
  std::shared_ptr<Buffer> buffer = allocate(bytes, keeps);
  fill(buffer);
  if (keeps) {
    list_.emplace_back(command::KeepTable{slot_of(*buffer), owner, tag, bytes});
    tables_.push_back({owner, tag, buffer});
  }
  return buffer;
}

std::shared_ptr<Buffer> Lowering::table(const TableOwner& owner, const TableTag& tag,
                                        const std::function<std::vector<std::int32_t>()>& make) {
  if (std::shared_ptr<Buffer> known = known_table(owner, tag)) return known;
  const std::vector<std::int32_t> numbers = make();
  const auto bytes = std::as_bytes(std::span(numbers));
  return table(owner, tag, bytes.size(), [&](const auto& buffer) { write(*buffer, bytes); });
}

void Lowering::launch(const ScheduledProgram& program, const Grid& grid, Arguments arguments) {
  if (is_flat && grid.depth * grid.frames > 1)
    throw std::logic_error("a program for flat images was given slices");
  if (!program.program->work.empty()) summary.program = program.program;
  list_.emplace_back(command::Launch{program, grid, std::move(arguments)});
  // A plan may have a million iterations, and the device should not wait for the last to be lowered.
  constexpr std::size_t longest_list = 96;
  if (list_.size() >= longest_list) flush();
}

void Lowering::flush() {
  has_flushed_ = true;
  LaunchList list = std::exchange(list_, {});
  runner_.run(list);
}

void Lowering::read(const Buffer& buffer, std::span<std::byte> to) {
  list_.emplace_back(command::Read{slot_of(buffer), to});
  flush();
}

void Lowering::on_host(const char* name, std::function<void(Host&)> work) {
  list_.emplace_back(command::RunOnHost{name, std::move(work)});
  flush();
}

}  // namespace clfilter::detail
