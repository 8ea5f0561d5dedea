// What the library needs of a compute API. A backend knows no operation.
#pragma once

#include <clfilter/device.hpp>

#include <array>
#include <chrono>
#include <cstring>
#include <limits>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace clfilter::detail {

/// An object that is used through a pointer to its interface.
class Interface {
 public:
  Interface() = default;
  Interface(const Interface&) = delete;
  Interface& operator=(const Interface&) = delete;
  virtual ~Interface() = default;
};

/// Device memory is handed out in multiples of so many bytes.
constexpr std::size_t allocation_unit = 256;

class Buffer : public Interface {
 public:
  /// Equal for two buffers that may be the same memory.
  virtual const void* identity() const { return this; }
  /// Of two buffers of one backend.
  virtual bool may_overlap(const Buffer& other) const { return identity() == other.identity(); }
};

/// Built device code with one entry point. Threads may share it.
class Program : public Interface {
 public:
  virtual std::size_t max_group() const = 0;
  /// What Backend::load() takes.
  virtual std::string binary() const = 0;
};

/// An argument of a launch: a buffer, which may be null, or the bytes of a value. A launch is refused unless
/// its arguments have the count and the sizes of the program's parameters.
struct Argument {
  const Buffer* buffer = nullptr;
  std::span<const std::byte> value{};  ///< Empty for a buffer.
};

/// A point in a queue, which is reached when the commands before it have finished.
class Event : public Interface {
 public:
  /// Does not wait. True too after a failure, which Queue::finish() reports.
  virtual bool is_reached() const = 0;
};

/// The groups of a launch: within a slice, of slices, and of frames.
using GroupCounts = std::array<std::size_t, 3>;

/// Commands that run in order. One thread uses a queue at a time.
class Queue : public Interface {
 public:
  static constexpr std::size_t staging_bytes = std::size_t{32} << 20;

  virtual void launch(Program& program, const GroupCounts& groups, std::size_t group_size,
                      std::span<const Argument> arguments) = 0;
  /// The two ranges do not overlap.
  virtual void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
                    std::size_t bytes) = 0;
  /// write() and read() are done with the host's memory when they return, and unless the backend has one
  /// stream they have finished. They are fastest through staging().
  virtual void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) = 0;
  virtual void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) = 0;
  /// `staging_bytes` of pinned host memory.
  virtual std::byte* staging() = 0;
  /// Whether an address is in what staging() has given. That may be null.
  static bool lies_in(const void* staging, const void* address) {
    return staging != nullptr &&
           reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(staging) <
               staging_bytes;
  }
  /// Waits until the host memory behind a buffer from Backend::wrap() holds what the device wrote.
  virtual void publish(Buffer& wrapped, std::size_t bytes) = 0;
  /// Waits for all commands, and throws if any has failed.
  virtual void finish() = 0;

  /// Starts the commands so far, and gives the point after them. A backend without events finishes them
  /// instead, and gives null.
  virtual std::unique_ptr<Event> mark() { return finish(), nullptr; }
  /// Holds later commands back until another queue's event is reached. The host does not wait.
  virtual void follow(const Event&) {}

  /// stop_timer() waits, and gives the seconds from the first launch or copy since start_timer() to the
  /// end of the last.
  virtual void start_timer() = 0;
  virtual double stop_timer() = 0;
};

/// How a device likes to be used. quirks.cpp fills it in.
struct Traits {
  /// The width of the vectors that a work-item should use, or 0 where work-items are themselves the lanes.
  std::size_t vector_bytes = 0;
  /// A work-item has few registers.
  bool lean = false;
  /// Its compiler, AMD's, spills the largest blocks that NVIDIA's keeps in registers.
  bool spills_sooner = false;
  /// Stores that bypass the caches are known to pay, for large results.
  bool streams = false;
  /// The device works in host memory, through Backend::wrap().
  bool shares_memory = false;
  /// All queues are one stream of the caller's, in which a failure spoils all later work. So nothing needs a
  /// wait or an event to keep its order.
  bool has_one_stream = false;
  /// The driver ends a program's build only when that is first launched.
  bool compiles_at_first_launch = false;
  /// The driver's compiler must not be called by two threads at once.
  bool builds_one_at_a_time = false;
  /// Multiply-adds that one launch may hold and still end long before a desktop driver's watchdog.
  double launch_work = 0;
  /// The largest array that a program should get as an argument, in place of a buffer.
  std::size_t array_argument_bytes = 0;
  /// The rounds that all loops of a work-item may make together. Beyond them the driver ends each loop early,
  /// and says nothing.
  double most_loop_rounds = std::numeric_limits<double>::infinity();
};

/// An open device. Threads may share it. Every failure is a DeviceError.
class Backend : public Interface {
 public:
  virtual const DeviceInfo& info() const = 0;
  virtual const Traits& traits() const = 0;
  /// Everything beside the source that a program's binary depends on.
  virtual std::string compiler() const = 0;

  virtual std::unique_ptr<Program> build(const std::string& source, const std::string& entry) = 0;
  virtual std::unique_ptr<Program> load(const std::string& binary, const std::string& entry) = 0;
  virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
  /// Host memory as a buffer, where traits().shares_memory.
  virtual std::unique_ptr<Buffer> wrap(void* memory, std::size_t bytes, bool writable) = 0;
  virtual std::unique_ptr<Queue> make_queue() = 0;
  /// Throws if work that is given now is not for this backend, as when a CUDA graph has begun to capture its
  /// stream.
  virtual void require_ready() const {}
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace clfilter::detail
