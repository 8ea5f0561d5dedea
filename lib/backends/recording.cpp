#include "backends/recording.hpp"

#include <clfilter/error.hpp>

#include "platform/text.hpp"

namespace clfilter::detail {
namespace {

class RecordingQueue final : public Queue {
 public:
  RecordingQueue(std::unique_ptr<Queue> inner, Recording& recording)
      : inner_(std::move(inner)), recording_(recording) {}

  void launch(Program& program, const GroupCounts& groups, std::size_t group_size,
              std::span<const Argument> arguments) override {
    std::string& text = recording_.commands;
    text += cat("launch ", number_of(&program), " ", group_size, " ", groups[0], " ", groups[1], " ",
                groups[2], " ", arguments.size(), "\n");
    for (const Argument& argument : arguments) {
      text += !argument.value.empty()      ? cat("  value ", argument.value.size())
              : argument.buffer != nullptr ? cat("  buffer ", number_of(argument.buffer))
                                           : "  null 0";
      for (const std::byte byte : argument.value) text += cat(" ", std::to_integer<int>(byte));
      text += "\n";
    }
    inner_->launch(program, groups, group_size, arguments);
  }

  void copy(const Buffer& from, std::size_t from_offset, Buffer& to, std::size_t to_offset,
            std::size_t bytes) override {
    recording_.commands += cat("copy ", number_of(&from), " ", from_offset, " ", number_of(&to), " ",
                               to_offset, " ", bytes, "\n");
    inner_->copy(from, from_offset, to, to_offset, bytes);
  }

  void write(Buffer& to, std::size_t offset, std::span<const std::byte> from) override {
    const std::string file =
        recording_.add_file("input", ".bin", {reinterpret_cast<const char*>(from.data()), from.size()});
    recording_.commands += cat("write ", number_of(&to), " ", offset, " ", file, "\n");
    inner_->write(to, offset, from);
  }

  void read(const Buffer& from, std::size_t offset, std::span<std::byte> to) override {
    inner_->read(from, offset, to);
  }
  std::byte* staging() override { return inner_->staging(); }
  void publish(Buffer& wrapped, std::size_t bytes) override { inner_->publish(wrapped, bytes); }
  void finish() override { inner_->finish(); }
  void start_timer() override { inner_->start_timer(); }
  double stop_timer() override { return inner_->stop_timer(); }

 private:
  std::size_t number_of(const void* object) const { return recording_.numbers.at(object); }

  std::unique_ptr<Queue> inner_;
  Recording& recording_;
};

class RecordingBackend final : public Backend {
 public:
  RecordingBackend(std::unique_ptr<Backend> inner, std::shared_ptr<Recording> recording)
      : inner_(std::move(inner)), recording_(std::move(recording)), traits_(inner_->traits()) {
    traits_.shares_memory = false;  // So that all data comes through write().
  }

  const DeviceInfo& info() const override { return inner_->info(); }
  const Traits& traits() const override { return traits_; }
  std::string compiler() const override { return inner_->compiler(); }

  std::unique_ptr<Program> build(const std::string& source, const std::string& entry) override {
    std::unique_ptr<Program> program = inner_->build(source, entry);
    const std::string file = recording_->add_file(entry, ".cl", source);
    recording_->commands +=
        cat("program ", recording_->give_number(program.get()), " ", file, " ", entry, "\n");
    return program;
  }

  std::unique_ptr<Program> load(const std::string&, const std::string&) override {
    throw DeviceError("a recording needs the source");
  }

  std::unique_ptr<Buffer> allocate(std::size_t bytes) override {
    std::unique_ptr<Buffer> buffer = inner_->allocate(bytes);
    recording_->commands += cat("allocate ", recording_->give_number(buffer.get()), " ", bytes, "\n");
    return buffer;
  }

  std::unique_ptr<Buffer> wrap(void*, std::size_t, bool) override {
    throw DeviceError("a recording shares no memory");
  }
  std::unique_ptr<Queue> make_queue() override {
    return std::make_unique<RecordingQueue>(inner_->make_queue(), *recording_);
  }

 private:
  std::unique_ptr<Backend> inner_;
  std::shared_ptr<Recording> recording_;
  Traits traits_;
};

}  // namespace

std::string Recording::add_file(std::string_view stem, std::string_view extension,
                                std::string_view contents) {
  return files.emplace(cat(stem, "-", files.size(), extension), contents).first->first;
}

std::unique_ptr<Backend> recording_backend(std::unique_ptr<Backend> inner,
                                           std::shared_ptr<Recording> recording) {
  return std::make_unique<RecordingBackend>(std::move(inner), std::move(recording));
}

}  // namespace clfilter::detail
