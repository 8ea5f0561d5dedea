#include "context/memory_pool.hpp"

#include <clfilter/error.hpp>

#include <algorithm>

#include "values/samples.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

std::shared_ptr<Buffer> MemoryPool::allocate(std::size_t bytes) {
  bytes = round_up(bytes, 256);
  const std::scoped_lock lock(mutex_);
  const auto reusable = std::ranges::find_if(idle_, [&](const Idle& idle) {
    return idle.bytes >= bytes && idle.bytes - bytes <= bytes / 8 &&
           (idle.busy_in == std::thread::id{} || idle.busy_in == std::this_thread::get_id());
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
    if (bytes >= large || idle_.size() >= 64) drop_idle();
    make_room(bytes);
    try {
      buffer = backend_.allocate(bytes);
    } catch (const OutOfMemory&) {
      drop_idle();
      throw;
    }
  }
  count(bytes);
  return {buffer.release(), [this, bytes](Buffer* released) {
            const std::scoped_lock returning(mutex_);
            held_ -= bytes;
            idle_bytes_ += bytes;
            idle_.push_back({std::unique_ptr<Buffer>(released), bytes, std::this_thread::get_id()});
          }};
}

std::shared_ptr<Buffer> MemoryPool::wrap(void* memory, std::size_t bytes, bool writable) {
  const std::scoped_lock lock(mutex_);
  make_room(bytes);
  std::unique_ptr<Buffer> buffer = backend_.wrap(memory, bytes, writable);
  count(bytes);
  return {buffer.release(), [this, bytes](Buffer* released) {
            const std::unique_ptr<Buffer> owner(released);
            const std::scoped_lock returning(mutex_);
            held_ -= bytes;
          }};
}

void MemoryPool::settle() {
  const std::scoped_lock lock(mutex_);
  for (Idle& idle : idle_) {
    if (idle.busy_in == std::this_thread::get_id()) idle.busy_in = {};
  }
}

std::size_t MemoryPool::available() const {
  const std::scoped_lock lock(mutex_);
  return budget_ - held_;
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
