// write-programs DIR [ARCHITECTURE...]
// Writes the source of every program, for compilers whose GPUs are not here: as amd-N.cl and lean-N.cl what
// those two profiles choose, and as other-N.cl each further schedule.
// With architectures such as sm_75, it compiles each with NVRTC too.

#include <atomic>
#include <fstream>
#include <future>
#include <iostream>
#include <map>

#include "common/check_cases.hpp"
#include "common/samples.hpp"
#include "context/engine.hpp"
#ifdef CLFILTER_HAS_CUDA
#include "backends/cuda_api.hpp"
#endif

namespace clfilter::detail {
namespace {

/// By the last file of each, and the constants that choose its code.
using Recorded = std::map<std::string, std::string>;

struct NoProgram final : Program {
  std::size_t max_group() const override { return 1024; }
  std::string binary() const override { return {}; }
};

struct IdleQueue final : Queue {
  void launch(Program&, const GroupCounts&, std::size_t, std::span<const Argument>) override {}
  void copy(const Buffer&, std::size_t, Buffer&, std::size_t, std::size_t) override {}
  void write(Buffer&, std::size_t, std::span<const std::byte>) override {}
  /// SRAD's survey reads this as a range of zeros.
  void read(const Buffer&, std::size_t, std::span<std::byte> to) override {
    for (std::size_t k = 0; k < to.size(); ++k) to[k] = k % 8 == 7 ? std::byte{0x80} : std::byte{0};
  }
  std::byte* staging() override { return memory.data(); }
  void publish(Buffer&, std::size_t) override {}
  void finish() override {}
  void start_timer() override {}
  double stop_timer() override { return 0; }

  std::vector<std::byte> memory = std::vector<std::byte>(staging_bytes);
};

std::string line_after(const std::string& source, std::size_t at) {
  return at == std::string::npos ? "" : source.substr(at, source.find('\n', at) - at);
}

/// A GPU that builds nothing and runs nothing.
class Recorder final : public Backend {
 public:
  Recorder(Recorded& recorded, const Traits& traits) : recorded_(recorded), traits_(traits) {}

  const DeviceInfo& info() const override { return info_; }
  const Traits& traits() const override { return traits_; }
  std::string compiler() const override { return "none"; }
  std::unique_ptr<Program> build(const std::string& source, const std::string&) override {
    std::string key = line_after(source, source.rfind("#line"));
    for (const char* name : {"COLS", "ROWS", "GROUP_X", "REAL_SIZE"})
      key += line_after(source, source.find(cat("#define ", name, " ")));
    for (const char* name : {"ORDER", "LARGEST", "IS_SUM", "DESCENDING", "HAS_DEPTH", "IN_LOCAL",
                             "IS_RECTANGLE", "MARKS", "FILTER", "SKIPS_MISSING"})
      key += by_default ? line_after(source, source.find(cat("#define ", name, " "))) : "";
    recorded_.emplace(key, source);
    return std::make_unique<NoProgram>();
  }
  std::unique_ptr<Program> load(const std::string&, const std::string&) override {
    return std::make_unique<NoProgram>();
  }
  std::unique_ptr<Buffer> allocate(std::size_t) override { return std::make_unique<Buffer>(); }
  std::unique_ptr<Buffer> wrap(void*, std::size_t, bool) override { return std::make_unique<Buffer>(); }
  std::unique_ptr<Queue> make_queue() override { return std::make_unique<IdleQueue>(); }

  bool by_default = true;

 private:
  Recorded& recorded_;
  DeviceInfo info_{.kind = DeviceKind::discrete_gpu,
                   .global_memory = 1U << 30,
                   .local_memory = 32 << 10,
                   .max_allocation = 1U << 30,
                   .max_work_group = 256,
                   .fp64 = true};
  Traits traits_;
};

/// A recorder's results are made up. A table of labels notices that, but only after its programs are built.
void record_case(const Context& context, const apps::CheckCase& job, const std::string& schedule = {}) {
  try {
    job.pipeline.run(context, job.input, {.type = job.out, .schedule = schedule});
  } catch (const InvalidArgument& error) {
    if (!std::string_view(error.what()).starts_with("the labels have changed")) throw;
  }
}

void run_chosen_programs(const Context& context, const std::vector<apps::CheckCase>& cases) {
  for (const apps::CheckCase& job : cases) record_case(context, job);
  const UserFilter filter(R"(#pragma clfilter window 3
    __constant real gains[] = {0.5, 2};
    real limited(real x) { return clamp(x, (real)0, (real)FLT_MAX); }
    real filter(const Window* w) { return limited(gains[position_x(w) & 1] * fmax(at(w, 1, 0), logarithm(at_channel(w, 0, 1, 0)))); })");
  for (const int side : {3, 21})
    Pipeline().program(filter, {.window = side}).run(context, apps::random_image({9, 9, 3}, 1));
  Pipeline().median(15).run(context, apps::random_image({64, 64, 1, SampleType::f64}, 1));
}

void run_all_schedules(const Context& context, const std::vector<apps::CheckCase>& cases) {
  for (const std::string& schedule : context.schedules()) {
    for (const apps::CheckCase& job : cases) {
      if (job.input.shape().width == 1 && job.out != SampleType::f64) record_case(context, job, schedule);
    }
  }
}

/// The sources, by their files' names.
Recorded record_programs() {
  const std::vector<apps::CheckCase> cases = apps::check_cases();
  Recorded files;
  for (const std::string_view set : {"amd", "lean", "other"}) {
    Recorded recorded;
    const bool is_chosen = set != "other";
    // Only NVIDIA's devices are given weights as an argument.
    auto recorder =
        std::make_unique<Recorder>(recorded, Traits{.lean = set == "lean",
                                                    .spills_sooner = set == "amd",
                                                    .launch_work = 1e12,
                                                    .array_argument_bytes = is_chosen ? 0U : 128U});
    recorder->by_default = is_chosen;
    (is_chosen ? run_chosen_programs : run_all_schedules)(Access::make_context(std::move(recorder), {}),
                                                          cases);
    for (const auto& [key, source] : recorded) files.emplace(cat(set, "-", files.size(), ".cl"), source);
  }
  return files;
}

void compile_for_cuda([[maybe_unused]] const std::vector<std::string>& sources,
                      const std::string& architecture) {
#ifdef CLFILTER_HAS_CUDA
  const Nvrtc nvrtc;
  for (const std::string& source : sources) nvrtc.compile(source, architecture);
  std::cout << cat(sources.size(), " programs compile for ", architecture, "\n");
#else
  std::cout << cat("SKIPPED: NVRTC for ", architecture, ", because this build has no CUDA toolkit\n");
#endif
}

}  // namespace
}  // namespace clfilter::detail

int main(int argc, char** argv) {
  using namespace clfilter::detail;
  try {
    const std::vector<std::string> words(argv, argv + argc);
    std::vector<std::string> sources;
    for (const auto& [name, source] : record_programs()) {
      std::ofstream(cat(words.at(1), "/", name)) << source;
      if (!name.starts_with("lean")) sources.push_back(source);
    }
    std::vector<std::future<void>> compilers;
    for (std::size_t k = 2; k < words.size(); ++k)
      compilers.push_back(std::async(std::launch::async, compile_for_cuda, sources, words[k]));
    for (auto& compiler : compilers) compiler.get();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << error.what() << "\n";
    return 1;
  }
}
