#include "support/altered_backend.hpp"

#include "context/device_choice.hpp"
#include "context/engine.hpp"

namespace clfilter::test {
namespace {

using detail::Argument;
using detail::Buffer;
using detail::Program;

struct CountedBuffer final : Buffer {
  CountedBuffer(std::unique_ptr<Buffer> buffer, Alterations& owner)
      : inner(std::move(buffer)), alterations(owner) {
    ++alterations.live_buffers;
  }
  ~CountedBuffer() override { --alterations.live_buffers; }

  std::unique_ptr<Buffer> inner;
  Alterations& alterations;
};

Buffer& inner_of(const Buffer& buffer) { return *static_cast<const CountedBuffer&>(buffer).inner; }

struct ProgramWithSource final : Program {
  ProgramWithSource(std::unique_ptr<Program> program, std::string text, std::size_t limit)
      : inner(std::move(program)), source(std::move(text)), most_group(limit) {}
  std::size_t max_group() const override { return std::min(inner->max_group(), most_group); }
  std::string binary() const override { return inner->binary(); }

  std::unique_ptr<Program> inner;
  std::string source;  ///< Empty if it came from the cache.
  std::size_t most_group;
};

class AlteredQueue final : public detail::Queue {
 public:
  AlteredQueue(std::unique_ptr<Queue> inner, Alterations& alterations)
      : inner_(std::move(inner)), alterations_(alterations) {}

  void launch(Program& program, const detail::GroupCounts& groups, std::size_t size,
              std::span<const Argument> arguments) override {
    std::vector<Argument> unwrapped(arguments.begin(), arguments.end());
    for (Argument& argument : unwrapped) {
      if (argument.buffer != nullptr) argument.buffer = &inner_of(*argument.buffer);
    }
    ++alterations_.launches;
    alterations_.largest_launched_group = std::max<std::size_t>(alterations_.largest_launched_group, size);
    last_ = &static_cast<ProgramWithSource&>(program);
    call().launch(*last_->inner, groups, size, unwrapped);
  }
  void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
            std::size_t bytes) override {
    call().copy(inner_of(from), from_offset, inner_of(to), to_offset, bytes);
  }
  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    call().write(inner_of(to), offset, from);
  }
  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    call().read(inner_of(from), offset, to);
  }
  std::byte* staging() override { return call().staging(); }
  void publish(Buffer& wrapped, std::size_t bytes) override { call().publish(inner_of(wrapped), bytes); }
  void finish() override {
    inner_->finish();
    call();
  }
  void start_timer() override { call().start_timer(); }
  double stop_timer() override {
    const double seconds = call().stop_timer();
    return alterations_.seconds_of ? alterations_.seconds_of(last_->source) : seconds;
  }

 private:
  Queue& call() {
    alterations_.before_call(0);
    return *inner_;
  }

  std::unique_ptr<Queue> inner_;
  ProgramWithSource* last_ = nullptr;
  Alterations& alterations_;
};

class AlteredBackend final : public detail::Backend {
 public:
  explicit AlteredBackend(Alterations& alterations)
      : inner_(detail::open_device(device().device().id)),
        alterations_(alterations),
        info_(inner_->info()),
        traits_(inner_->traits()) {
    alterations.change_info(info_);
    if (alterations.like_a_gpu)
      traits_ = {.lean = traits_.lean, .launch_work = traits_.launch_work, .array_argument_bytes = 800};
    if (alterations.streams) traits_.streams = true;
    if (alterations.most_loop_rounds != 0) traits_.most_loop_rounds = alterations.most_loop_rounds;
    if (alterations.launch_work != 0) traits_.launch_work = alterations.launch_work;
  }

  const DeviceInfo& info() const override { return info_; }
  const detail::Traits& traits() const override { return traits_; }
  std::string compiler() const override {
    return inner_->compiler() + (info_.driver != inner_->info().driver ? info_.driver : "");
  }
  std::unique_ptr<Program> build(const std::string& source, const std::string& entry) override {
    alterations_.before_build();
    return std::make_unique<ProgramWithSource>(call().build(source, entry), source, alterations_.most_group);
  }
  std::unique_ptr<Program> load(const std::string& binary, const std::string& entry) override {
    return std::make_unique<ProgramWithSource>(call().load(binary, entry), "", alterations_.most_group);
  }
  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    return std::make_unique<CountedBuffer>(call(bytes).allocate(bytes), alterations_);
  }
  std::unique_ptr<Buffer> wrap(void* memory, std::size_t bytes, bool writable) override {
    ++alterations_.wraps;
    return std::make_unique<CountedBuffer>(call(bytes).wrap(memory, bytes, writable), alterations_);
  }
  std::unique_ptr<detail::Queue> make_queue() override {
    return std::make_unique<AlteredQueue>(call().make_queue(), alterations_);
  }

 private:
  Backend& call(std::size_t bytes = 0) {
    alterations_.before_call(bytes);
    return *inner_;
  }

  std::unique_ptr<Backend> inner_;
  Alterations& alterations_;
  DeviceInfo info_;
  detail::Traits traits_;
};

}  // namespace

Context altered_context(Alterations& alterations, const ContextOptions& options) {
  REQUIRE_MESSAGE(device().device().kind != DeviceKind::reference,
                  "this test needs an OpenCL or CUDA device");
  Context context = detail::Access::make_context(std::make_unique<AlteredBackend>(alterations), options);
  if (alterations.is_automatic)
    detail::Access::engine(context).dispatcher = std::make_unique<detail::Dispatcher>(options, true);
  return context;
}

bool skips_fused_volume_steps(const Context& context) {
  const bool aborts = context.device().platform == "Portable Computing Language" &&
                      context.device().driver.starts_with("6.0") &&
                      std::ranges::count(context.methods(), "fused-volume-steps") > 0;
  if (aborts) MESSAGE("SKIPPED: the GPUs' fused steps in a volume, on which PoCL 6.0's compiler aborts");
  return aborts;
}

}  // namespace clfilter::test
