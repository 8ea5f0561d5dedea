#include "context/memory_pool.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "platform/text.hpp"
#include "values/samples.hpp"

namespace clfilter::detail {

MemoryPool::Reservation::Reservation(MemoryPool& pool, std::size_t wanted, const std::function<void()>& poll)
    : pool_(pool) {
  try {
    wait_for_turn(wanted, poll);
  } catch (...) {
    leave();
    throw;
  }
}

void MemoryPool::Reservation::wait_for_turn(std::size_t wanted, const std::function<void()>& poll) {
  std::unique_lock lock(pool_.mutex_);
  if (std::ranges::count(pool_.reservations_, thread_, &Reservation::thread_) != 0) {
    bytes_ = std::min(wanted, pool_.budget_ - pool_.held_);
    return;
  }
  pool_.reservations_.push_back(this);
  const auto takes_share = [&] {
    const std::size_t room = pool_.budget_ - pool_.resident_;
    std::size_t taken = bytes_ = std::min(wanted, room);
    for (auto earlier = pool_.reservations_.begin(); *earlier != this; ++earlier) {
      if (!(*earlier)->granted_ || (taken += (*earlier)->bytes_) > room) return false;
    }
    return granted_ = true;
  };
  while (!pool_.released_.wait_for(lock, std::chrono::milliseconds(50), takes_share)) {
    lock.unlock();
    if (poll) poll();
    lock.lock();
  }
  pool_.released_.notify_all();  // The next in line may fit too.
}

void MemoryPool::Reservation::leave() {
  const std::scoped_lock lock(pool_.mutex_);
  pool_.reservations_.remove(this);
  pool_.released_.notify_all();
}

std::shared_ptr<Buffer> MemoryPool::allocate(std::size_t bytes, const Queue* queue) {
  bytes = round_up(bytes, allocation_unit);
  const std::scoped_lock lock(mutex_);
  const auto reusable = std::ranges::find_if(idle_, [&](const Idle& idle) {
    return idle.bytes >= bytes && idle.bytes - bytes <= bytes / 8 &&
           (idle.busy_in == nullptr || idle.busy_in == queue);
  });

  std::unique_ptr<Buffer> buffer;
  if (reusable != idle_.end()) {
    buffer = std::move(reusable->buffer);
    bytes = reusable->bytes;
    idle_bytes_ -= bytes;
    idle_.erase(reusable);
  } else {
    // Idle buffers may add little to what a job needs, and never pile up.
    constexpr std::size_t large = std::size_t{8} << 20;
    // A card keeps some, or a job with planes of two sizes would ask the driver for memory in every call.
    const std::size_t spared =
        backend_.traits().shares_memory ? 0 : std::min(budget_ / 32, std::size_t{512} << 20);
    if ((bytes >= large && idle_bytes_ > spared) || idle_.size() >= 64) drop_idle();
    make_room(bytes);
    try {
      buffer = backend_.allocate(bytes);
    } catch (const OutOfMemory&) {
      drop_idle();
      throw;
    }
  }
  count(bytes);
  if (queue == nullptr) resident_ += bytes;
  return {buffer.release(), [this, bytes, queue](Buffer* released) {
            const std::scoped_lock returning(mutex_);
            held_ -= bytes;
            if (queue == nullptr) resident_ -= bytes;
            idle_bytes_ += bytes;
            idle_.push_back({std::unique_ptr<Buffer>(released), bytes,
                             backend_.traits().has_one_stream ? nullptr : queue});
          }};
}

void MemoryPool::settle(const Queue& queue) {
  const std::scoped_lock lock(mutex_);
  for (Idle& idle : idle_) {
    if (idle.busy_in == &queue) idle.busy_in = nullptr;
  }
}

std::optional<MemoryPool::Wrapped> MemoryPool::wrap(void* memory, std::size_t bytes, bool writable) {
  const auto begin = reinterpret_cast<std::uintptr_t>(memory);
  const std::scoped_lock lock(mutex_);
  std::erase_if(wrapped_, [](const HostRange& range) { return range.buffer.expired(); });
  std::shared_ptr<Buffer> buffer;
  std::size_t start = 0;
  for (const HostRange& range : wrapped_) {
    if (range.end <= begin || begin + bytes <= range.begin) continue;
    if (writable || range.writable || begin < range.begin || begin + bytes > range.end) return std::nullopt;
    buffer = range.buffer.lock();
    start = buffer ? begin - range.begin : 0;
  }
  make_room(bytes);
  if (!buffer) {
    buffer = backend_.wrap(memory, bytes, writable);
    wrapped_.push_back({begin, begin + bytes, writable, buffer});
  }
  count(bytes);
  const std::shared_ptr<Buffer> counted(buffer.get(), [this, bytes, buffer](Buffer*) {
    const std::scoped_lock returning(mutex_);
    held_ -= bytes;
  });
  return Wrapped{counted, start, buffer};
}

std::size_t MemoryPool::available() const {
  const std::scoped_lock lock(mutex_);
  return budget_ - held_;
}

std::size_t MemoryPool::left_by_images() const {
  const std::scoped_lock lock(mutex_);
  return budget_ - std::min(budget_, resident_);
}

std::size_t MemoryPool::peak() const {
  const std::scoped_lock lock(mutex_);
  return peak_;
}

void MemoryPool::make_room(std::size_t bytes) {
  if (held_ + idle_bytes_ + bytes > budget_) drop_idle();
  const std::size_t room = std::min<std::size_t>(budget_ - held_, backend_.info().max_allocation);
  if (bytes > room) {
    throw OutOfMemory(
        cat("the job needs a buffer of ", bytes, " bytes on the device, which has room for ", room));
  }
}

void MemoryPool::drop_idle() {
  idle_.clear();
  idle_bytes_ = 0;
}

void MemoryPool::count(std::size_t bytes) {
  held_ += bytes;
  peak_ = std::max(peak_, held_ + idle_bytes_);
}

}  // namespace clfilter::detail
