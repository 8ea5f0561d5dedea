#include <utility>

#include "backends/cuda_objects.hpp"

namespace clfilter::detail {
namespace {

class CudaQueue final : public Queue {
 public:
  CudaQueue(const SharedContext& context, std::optional<CUstream> lent, CudaCapture* capture)
      : context_(context),
        capture_(capture),
        own_stream_(context),
        start_(context),
        stop_(context),
        pinned_(context) {
    if (!lent)
      context->call("making a stream", &CudaDriver::cuStreamCreate, &own_stream_.handle,
                    CU_STREAM_NON_BLOCKING);
    stream_ = lent.value_or(own_stream_.handle);
  }

  void launch(Program& program, const GroupCounts& groups, std::size_t group_size,
              std::span<const Argument> arguments) override {
    static_cast<CudaProgram&>(program).require_sizes(arguments);
    std::vector<CUdeviceptr> addresses(arguments.size());
    std::vector<void*> pointers(arguments.size());
    for (std::size_t k = 0; k < arguments.size(); ++k) {
      const auto& [buffer, value] = arguments[k];
      if (buffer != nullptr) addresses[k] = address_of(*buffer);
      pointers[k] = value.empty() ? static_cast<void*>(&addresses[k]) : const_cast<std::byte*>(value.data());
    }
    begin_command();
    context_->call("a launch", &CudaDriver::cuLaunchKernel, static_cast<CudaProgram&>(program).function,
                   static_cast<unsigned>(groups[0]), static_cast<unsigned>(groups[1]),
                   static_cast<unsigned>(groups[2]), static_cast<unsigned>(group_size), 1U, 1U, 0U, stream_,
                   pointers.data(), nullptr);
  }

  void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
            std::size_t bytes) override {
    begin_command();
    context_->call("a copy", &CudaDriver::cuMemcpyDtoDAsync, address_of(to) + to_offset,
                   address_of(from) + from_offset, bytes, stream_);
  }

  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    if (capture_ != nullptr) return copy(uploaded_for_graph(from), 0, to, offset, from.size());
    note_command();
    context_->call("an upload", &CudaDriver::cuMemcpyHtoDAsync, address_of(to) + offset, from.data(),
                   from.size(), stream_);
    // The driver has by now taken its copy of memory that is not pinned.
    if (own_stream_.handle != nullptr || lies_in(pinned_.handle, from.data())) finish();
  }

  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    require_no_capture();
    note_command();
    context_->call("a download", &CudaDriver::cuMemcpyDtoHAsync, to.data(), address_of(from) + offset,
                   to.size(), stream_);
    finish();
  }

  std::byte* staging() override {
    if (pinned_.handle == nullptr) {
      context_->call("pinning memory", &CudaDriver::cuMemHostAlloc, &pinned_.handle, staging_bytes, 0U);
    }
    return static_cast<std::byte*>(pinned_.handle);
  }

  void publish(Buffer&, std::size_t) override { finish(); }
  /// After mark(), it does not wait for what the caller has added to a lent stream, which may be gone.
  void finish() override {
    if (!has_commands_) return;
    require_no_capture();
    if (end_) {
      context_->call("running a program", &CudaDriver::cuEventSynchronize, end_->handle);
    } else {
      context_->call("running a program", &CudaDriver::cuStreamSynchronize, stream_);
    }
    has_commands_ = false;
  }

  std::unique_ptr<Event> mark() override {
    auto point = std::make_unique<CudaEvent>(context_, stream_);
    end_ = point->event;
    return point;
  }

  void follow(const Event& point) override {
    note_command();
    static_cast<const CudaEvent&>(point).hold_back(stream_);
  }

  void start_timer() override {
    for (CUevent* event : {&start_.handle, &stop_.handle}) {
      if (*event == nullptr)
        context_->call("making an event", &CudaDriver::cuEventCreate, event, CU_EVENT_DEFAULT);
    }
    timer_ = Timer::armed;
  }

  double stop_timer() override {
    if (std::exchange(timer_, Timer::off) != Timer::running) return 0;
    note_command();
    context_->call("timing", &CudaDriver::cuEventRecord, stop_.handle, stream_);
    finish();
    float milliseconds = 0;
    context_->call("timing", &CudaDriver::cuEventElapsedTime, &milliseconds, start_.handle, stop_.handle);
    return milliseconds * 1e-3;
  }

 private:
  enum class Timer { off, armed, running };

  void require_no_capture() const {
    if (capture_ != nullptr)
      throw Unsupported(
          "this call waits for the device, and so cannot be captured in a CUDA graph; make it before or "
          "after the capture");
  }

  /// A graph would read the host's memory each time that it runs. So the bytes go to the device now, beside
  /// it.
  const Buffer& uploaded_for_graph(std::span<const std::byte> bytes) {
    const auto buffer = std::make_shared<CudaBuffer>(context_, bytes.size());
    capture_->keep(buffer);
    CudaQueue(context_, std::nullopt, nullptr).write(*buffer, 0, bytes);
    return *buffer;
  }

  void note_command() {
    has_commands_ = true;
    end_.reset();
  }

  /// One that the timer counts.
  void begin_command() {
    note_command();
    if (timer_ != Timer::armed) return;
    context_->call("timing", &CudaDriver::cuEventRecord, start_.handle, stream_);
    timer_ = Timer::running;
  }

  SharedContext context_;
  CudaCapture* capture_;
  Owned<CUstream, &CudaDriver::cuStreamDestroy> own_stream_;
  CUstream stream_ = nullptr;
  bool has_commands_ = false;               ///< Since the last finish().
  std::shared_ptr<CudaEvent::Handle> end_;  ///< From mark(), while no command has followed it.
  Owned<CUevent, &CudaDriver::cuEventDestroy> start_, stop_;
  Owned<void*, &CudaDriver::cuMemFreeHost> pinned_;
  Timer timer_ = Timer::off;
};

}  // namespace

std::unique_ptr<Queue> make_cuda_queue(const SharedContext& context, std::optional<CUstream> lent,
                                       CudaCapture* capture) {
  return std::make_unique<CudaQueue>(context, lent, capture);
}

}  // namespace clfilter::detail
