#include <clfilter/error.hpp>

#include "backends/drivers.hpp"
#include "platform/memory.hpp"
#include "platform/text.hpp"
#include "platform/threads.hpp"
#include "values/loops/loops.hpp"

namespace clfilter::detail {
namespace {

struct HostBuffer final : Buffer {
  std::unique_ptr<void, void (*)(void*)> owned{nullptr, free_pages};
  std::byte* memory = nullptr;
};

[[noreturn]] void refuse_programs() { throw Unsupported("the reference device runs no programs"); }

class HostQueue final : public Queue {
 public:
  void launch(Program&, const GroupCounts&, std::size_t, std::span<const Argument>) override {
    refuse_programs();
  }
  void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
            std::size_t bytes) override {
    write(to, to_offset, {host_memory(from) + from_offset, bytes});
  }
  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    std::memcpy(host_memory(to) + offset, from.data(), from.size());
  }
  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    std::memcpy(to.data(), host_memory(from) + offset, to.size());
  }
  std::byte* staging() override {
    staging_.resize(staging_bytes);
    return staging_.data();
  }
  void publish(Buffer&, std::size_t) override {}
  void finish() override {}
  void start_timer() override { timer_ = {}; }
  double stop_timer() override { return timer_.seconds(); }

 private:
  std::vector<std::byte> staging_;
  Stopwatch timer_;
};

class HostBackend final : public Backend {
 public:
  explicit HostBackend(DeviceInfo info) : info_(std::move(info)) {}

  const DeviceInfo& info() const override { return info_; }
  const Traits& traits() const override { return traits_; }
  std::string compiler() const override { return info_.id; }
  std::unique_ptr<Program> build(const std::string&, const std::string&) override { refuse_programs(); }
  std::unique_ptr<Program> load(const std::string&, const std::string&) override { refuse_programs(); }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<HostQueue>(); }

  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    auto buffer = std::make_unique<HostBuffer>();
    buffer->owned.reset(allocate_pages(std::max<std::size_t>(bytes, 1)));
    if (!buffer->owned) throw OutOfMemory("the host is out of memory");
    buffer->memory = static_cast<std::byte*>(buffer->owned.get());
    return buffer;
  }

  std::unique_ptr<Buffer> wrap(void* memory, std::size_t, bool) override {
    auto buffer = std::make_unique<HostBuffer>();
    buffer->memory = static_cast<std::byte*>(memory);
    return buffer;
  }

 private:
  DeviceInfo info_;
  Traits traits_{.shares_memory = true, .launch_work = 2e7};
};

}  // namespace

std::byte* host_memory(const Buffer& buffer) { return static_cast<const HostBuffer&>(buffer).memory; }

Candidate reference_device() {
  const std::uint64_t memory = physical_memory();
  const DeviceInfo info{.id = "reference",
                        .backend = "reference",
                        .name = cat("The host, with ", host_loops().name, " vectors"),
                        .vendor = "clfilter",
                        .platform = "host",
                        .version = CLFILTER_VERSION,
                        .driver = CLFILTER_VERSION,
                        .kind = DeviceKind::reference,
                        .compute_units = default_threads(),
                        .global_memory = memory,
                        .max_allocation = memory,
                        .max_work_group = 1,
                        .fp64 = true};
  return {info, [info] { return std::make_unique<HostBackend>(info); }};
}

}  // namespace clfilter::detail
