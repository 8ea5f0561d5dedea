#include <clfilter/error.hpp>

#include <mutex>
#include <optional>

#include "backends/opencl.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

constexpr const char* build_options = "-cl-std=CL1.2";

struct OpenclBuffer final : Buffer {
  explicit OpenclBuffer(cl::Buffer buffer) : memory(std::move(buffer)) {}

  const void* identity() const override {
    cl_mem parent = nullptr;
    checked([&] { memory.getInfo(CL_MEM_ASSOCIATED_MEMOBJECT, &parent); });
    return parent != nullptr ? parent : memory();
  }

  cl::Buffer memory;
};

const cl::Buffer& memory_of(const Buffer& buffer) { return static_cast<const OpenclBuffer&>(buffer).memory; }

struct OpenclProgram final : Program {
  OpenclProgram(cl::Program built, const cl::Device& device, const std::string& entry)
      : program(std::move(built)),
        kernel(program, entry.c_str()),
        group_limit(kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device)) {}

  std::size_t max_group() const override { return group_limit; }

  std::string binary() const override {
    // A lent context may have more devices than the one that this was built for.
    for (const auto& bytes : checked([&] { return program.getInfo<CL_PROGRAM_BINARIES>(); })) {
      if (!bytes.empty()) return {bytes.begin(), bytes.end()};
    }
    return {};
  }

  cl::Program program;
  cl::Kernel kernel;
  std::size_t group_limit;
  std::mutex launching;  ///< A cl_kernel holds its arguments until it is enqueued.
};

struct OpenclEvent final : Event {
  bool is_reached() const override {
    return checked([&] { return event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }) <= CL_COMPLETE;
  }
  cl::Event event;
};

class OpenclQueue final : public Queue {
 public:
  OpenclQueue(cl::CommandQueue queue, bool is_lent)
      : queue_(std::move(queue)),
        is_lent_(is_lent),
        profiles_((queue_.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_PROFILING_ENABLE) != 0) {}

  ~OpenclQueue() override {
    if (staging_ == nullptr) return;
    clEnqueueUnmapMemObject(queue_(), pinned_(), staging_, 0, nullptr, nullptr);
    clFinish(queue_());
  }

  void launch(Program& program, const GroupCounts& groups, std::size_t group_size,
              std::span<const Argument> arguments) override {
    auto& built = static_cast<OpenclProgram&>(program);
    const std::scoped_lock lock(built.launching);
    checked([&] {
      for (cl_uint i = 0; i < arguments.size(); ++i) {
        // The driver refuses a value of the wrong size, and a launch with too few or too many.
        const Argument& argument = arguments[i];
        if (!argument.value.empty()) {
          built.kernel.setArg(i, argument.value.size(), argument.value.data());
        } else {
          built.kernel.setArg(i, argument.buffer != nullptr ? memory_of(*argument.buffer) : cl::Buffer());
        }
      }
      queue_.enqueueNDRangeKernel(built.kernel, cl::NullRange, {groups[0] * group_size, groups[1], groups[2]},
                                  {group_size, 1, 1}, nullptr, event());
    });
    note_first_timed();
  }

  void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
            std::size_t bytes) override {
    checked([&] {
      queue_.enqueueCopyBuffer(memory_of(from), memory_of(to), from_offset, to_offset, bytes, nullptr,
                               event());
    });
    note_first_timed();
  }

  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    checked([&] {
      queue_.enqueueWriteBuffer(memory_of(to), CL_FALSE, offset, from.size(), from.data(), nullptr, event());
    });
    finish();
  }

  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    // Unless it blocks, NVIDIA's driver is slow to end a read into memory that is not pinned.
    const cl_bool blocks = lies_in(staging_, to.data()) ? CL_FALSE : CL_TRUE;
    checked([&] {
      queue_.enqueueReadBuffer(memory_of(from), blocks, offset, to.size(), to.data(), nullptr, event());
    });
    finish();
  }

  std::byte* staging() override {
    if (staging_ != nullptr) return staging_;
    checked([&] {
      pinned_ = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), CL_MEM_ALLOC_HOST_PTR, staging_bytes);
      staging_ = static_cast<std::byte*>(
          queue_.enqueueMapBuffer(pinned_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, staging_bytes));
    });
    return staging_;
  }

  void publish(Buffer& wrapped, std::size_t bytes) override {
    checked([&] {
      void* mapped =
          queue_.enqueueMapBuffer(memory_of(wrapped), CL_FALSE, CL_MAP_READ, 0, bytes, nullptr, event());
      queue_.enqueueUnmapMemObject(memory_of(wrapped), mapped, nullptr, event());
    });
    finish();
  }

  /// clFinish() succeeds after the driver has aborted a command. Only the command's event tells.
  void finish() override {
    const std::vector<cl::Event> commands = std::exchange(commands_, {});
    if (!commands.empty() || is_lent_) checked([&] { queue_.finish(); });
    for (const cl::Event& command : commands) {
      if (failure_ != CL_SUCCESS || command() == nullptr) continue;
      failure_ =
          std::min(checked([&] { return command.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>(); }), CL_SUCCESS);
    }
    if (failure_ != CL_SUCCESS) raise_opencl_error("command on the device", failure_);
  }

  std::unique_ptr<Event> mark() override {
    auto point = std::make_unique<OpenclEvent>();
    checked([&] {
      queue_.enqueueMarkerWithWaitList(nullptr, &point->event);
      queue_.flush();
    });
    return point;
  }

  void follow(const Event& point) override {
    const std::vector earlier{static_cast<const OpenclEvent&>(point).event};
    checked([&] { queue_.enqueueBarrierWithWaitList(&earlier, event()); });
  }

  /// A queue that profiles takes longer for each launch, so it becomes one only now.
  void start_timer() override {
    if (!profiles_ && !is_lent_) {
      finish();
      queue_ = checked([&] {
        return cl::CommandQueue(queue_.getInfo<CL_QUEUE_CONTEXT>(), queue_.getInfo<CL_QUEUE_DEVICE>(),
                                CL_QUEUE_PROFILING_ENABLE);
      });
      profiles_ = true;
    }
    timing_ = true;
    first_ = cl::Event();
  }

  double stop_timer() override {
    timing_ = false;
    if (first_() == nullptr) return 0;
    checked([&] { queue_.enqueueMarkerWithWaitList(nullptr, event()); });
    const cl::Event end = commands_.back();
    finish();
    const double on_host = since_first_.seconds();
    return (profiles_ ? seconds_between(first_, end) : std::nullopt).value_or(on_host);
  }

 private:
  /// By the device's timer. Nothing if the driver has no times for these commands, or if its timer is dead:
  /// llvmpipe's gives the same few nanoseconds for all work.
  static std::optional<double> seconds_between(const cl::Event& first, const cl::Event& last) {
    constexpr cl_ulong shortest_real_command = 100;
    cl_ulong from = 0;
    cl_ulong to = 0;
    if (clGetEventProfilingInfo(first(), CL_PROFILING_COMMAND_START, sizeof from, &from, nullptr) !=
            CL_SUCCESS ||
        clGetEventProfilingInfo(last(), CL_PROFILING_COMMAND_END, sizeof to, &to, nullptr) != CL_SUCCESS ||
        from == 0 || to < from + shortest_real_command)
      return std::nullopt;
    return static_cast<double>(to - from) * 1e-9;
  }

  /// The event for a new command, which finish() will ask about.
  cl::Event* event() {
    if (timing_ && first_() == nullptr) since_first_ = {};
    return &commands_.emplace_back();
  }

  void note_first_timed() {
    if (timing_ && first_() == nullptr) first_ = commands_.back();
  }

  cl::CommandQueue queue_;
  bool is_lent_;
  bool profiles_;
  cl::Buffer pinned_;
  std::byte* staging_ = nullptr;
  std::vector<cl::Event> commands_;  ///< Since the last finish().
  cl_int failure_ = CL_SUCCESS;      ///< Once a command has failed, nothing that follows it can be trusted.
  bool timing_ = false;
  cl::Event first_;
  Stopwatch since_first_;
};

class OpenclBackend final : public Backend {
 public:
  OpenclBackend(cl::Device device, DeviceInfo info, cl::CommandQueue lent)
      : device_(std::move(device)),
        lent_(std::move(lent)),
        context_(lent_() != nullptr ? lent_.getInfo<CL_QUEUE_CONTEXT>() : cl::Context(device_)),
        info_(std::move(info)),
        traits_(traits_of(info_, device_.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>() * sizeof(float))) {}

  const DeviceInfo& info() const override { return info_; }
  const Traits& traits() const override { return traits_; }
  const cl::Context& context() const { return context_; }
  const cl::Device& device() const { return device_; }

  std::string compiler() const override {
    return cat(info_.platform, "|", info_.details.front().second, "|", info_.name, "|", info_.version, "|",
               info_.driver, "|", build_options);
  }

  std::unique_ptr<Program> build(const std::string& source, const std::string& entry) override {
    return checked([&] { return link(cl::Program(context_, source), entry); });
  }

  std::unique_ptr<Program> load(const std::string& binary, const std::string& entry) override {
    const cl::Program::Binaries binaries{{binary.begin(), binary.end()}};
    return checked([&] { return link(cl::Program(context_, {device_}, binaries), entry); });
  }

  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return make_buffer(CL_MEM_READ_WRITE, bytes, nullptr);
  }

  std::unique_ptr<Buffer> wrap(void* memory, std::size_t bytes, bool writable) override {
    return make_buffer(CL_MEM_USE_HOST_PTR | (writable ? CL_MEM_READ_WRITE : CL_MEM_READ_ONLY), bytes,
                       memory);
  }

  std::unique_ptr<Queue> make_queue() override {
    return checked([&] {
      const bool is_lent = lent_() != nullptr;
      return std::make_unique<OpenclQueue>(is_lent ? lent_ : cl::CommandQueue(context_, device_), is_lent);
    });
  }

 private:
  std::unique_ptr<Buffer> make_buffer(cl_mem_flags flags, std::size_t bytes, void* memory) {
    return checked(
        [&] { return std::make_unique<OpenclBuffer>(cl::Buffer(context_, flags, bytes, memory)); });
  }

  std::unique_ptr<Program> link(const cl::Program& program, const std::string& entry) {
    if (clBuildProgram(program(), 1, &device_(), build_options, nullptr, nullptr) != CL_SUCCESS) {
      throw DeviceError(cat("the compiler of ", info_.name, " says:\n", tidy_log(program)));
    }
    return std::make_unique<OpenclProgram>(program, device_, entry);
  }

  std::string tidy_log(const cl::Program& program) const {
    return std::string(trim(program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_)));
  }

  cl::Device device_;
  cl::CommandQueue lent_;
  cl::Context context_;
  DeviceInfo info_;
  Traits traits_;
};

}  // namespace

std::unique_ptr<Backend> open_opencl(const cl::Device& device, DeviceInfo info,
                                     const cl::CommandQueue& lent) {
  return checked([&] { return std::make_unique<OpenclBackend>(device, std::move(info), lent); });
}

cl_device_id opencl_device_of(const Backend& backend) {
  const auto* opencl = dynamic_cast<const OpenclBackend*>(&backend);
  if (opencl == nullptr) throw InvalidArgument(cat(backend.info().id, " is not an OpenCL device"));
  return opencl->device()();
}

std::unique_ptr<Buffer> adopt_opencl_buffer(Backend& backend, cl_mem memory, std::size_t bytes) {
  const auto* opencl = dynamic_cast<const OpenclBackend*>(&backend);
  return checked([&] {
    const cl::Buffer buffer(memory, true);
    if (opencl == nullptr || buffer.getInfo<CL_MEM_CONTEXT>()() != opencl->context()()) {
      throw InvalidArgument("the buffer belongs to another cl_context; use a Context from borrow_queue()");
    }
    if (buffer.getInfo<CL_MEM_SIZE>() < bytes) {
      throw InvalidArgument(
          cat("the image needs ", bytes, " bytes, but the buffer has ", buffer.getInfo<CL_MEM_SIZE>()));
    }
    return std::make_unique<OpenclBuffer>(buffer);
  });
}

}  // namespace clfilter::detail
