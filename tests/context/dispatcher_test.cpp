// Who runs a job under "auto". CI also runs these under ThreadSanitizer.
#include <future>

#include "support/altered_backend.hpp"

namespace clfilter::test {
namespace {

/// A context as "auto" opens it, with an empty cache and with its warnings.
class FreshContext {
 public:
  explicit FreshContext(Alterations& alterations, ContextOptions options = {}) {
    if (options.cache_dir.empty()) options.cache_dir = cache_.path();
    options.warn = [this](const std::string& warning) { warnings.push_back(warning); };
    context_ = altered_context(alterations, options);
  }
  FreshContext(const FreshContext&) = delete;
  FreshContext& operator=(const FreshContext&) = delete;
  ~FreshContext() { stop_background_builds(); }

  const Context& operator*() const { return context_; }
  const Context* operator->() const { return &context_; }

  std::vector<std::string> warnings;

 private:
  Folder cache_;
  Context context_ = reference();
};

const Image& small_image() {
  static const Image image = random_image({90, 70, 1, f32}, 1);
  return image;
}

/// Repeats a job until `is_done` says so of who did it, and gives whether the bytes were the host's each
/// time.
bool repeat_until(const Context& context, const Pipeline& pipeline,
                  const std::function<bool(const std::string&)>& is_done) {
  const Image wanted = pipeline.run(reference(), small_image());
  for (Report report;; std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (!same(pipeline.run(context, small_image(), {.report = &report}), wanted)) return false;
    if (is_done(report.device)) return true;
  }
}

bool is_device(const std::string& who) { return who.starts_with(device().device().id); }

Pipeline blur_and_median() { return Pipeline().correlate(Kernel::box(3)).median({3, 3}); }

void refuse_to_build() { throw DeviceError("fma is not defined"); }

}  // namespace

TEST_CASE("the host answers until the device's programs are built, with the same bytes") {
  Alterations plain{.is_automatic = true};
  std::filesystem::path cache;
  SUBCASE("with a cache") {}
  SUBCASE("with a cache that cannot be written") { cache = "/proc/self"; }
  const FreshContext context(plain, {.cache_dir = cache});
  const Pipeline pipeline = blur_and_median();
  CHECK(pipeline.explain(*context, small_image().shape()).host_stands_in);
  CHECK(context->statistics().runs_on_host == 0);

  Report first;
  pipeline.run(*context, small_image(), {.report = &first});
  CHECK(first.device == Has{"reference"});
  stop_background_builds();
  CHECK(context->statistics().programs_built == 0);  // One small call is not worth a build.

  CHECK(repeat_until(*context, pipeline, is_device));
  CHECK(context->statistics().programs_built > 0);
  CHECK_FALSE(pipeline.explain(*context, small_image().shape()).host_stands_in);
  CHECK(context.warnings.empty());
}

TEST_CASE("no call waits for a build that does not end") {
  std::promise<void> release;
  std::atomic<bool> is_building = false;
  Alterations slow{
      .before_build = [&, released = release.get_future().share()] { is_building = true, released.wait(); },
      .is_automatic = true};
  const FreshContext context(slow);
  int calls_meanwhile = 0;
  CHECK(repeat_until(*context, blur_and_median(),
                     [&](const std::string&) { return is_building && ++calls_meanwhile == 20; }));
  CHECK(slow.launches == 0);
  release.set_value();
}

TEST_CASE("a context may close while its programs are built") {
  std::promise<void> release;
  std::atomic<bool> is_building = false;
  Alterations slow{
      .before_build = [&, released = release.get_future().share()] { is_building = true, released.wait(); },
      .is_automatic = true};
  const Folder cache;
  CHECK(repeat_until(altered_context(slow, {.cache_dir = cache.path()}), blur_and_median(),
                     [&](const std::string&) { return is_building.load(); }));
  release.set_value();
  stop_background_builds();
  CHECK(slow.live_buffers == 0);
}

TEST_CASE("many threads call at once while the device takes over") {
  Alterations plain{.is_automatic = true};
  const FreshContext context(plain);
  std::vector<std::future<bool>> callers(8);
  for (std::size_t k = 0; k < callers.size(); ++k) {
    callers[k] = std::async(std::launch::async, [&, k] {
      return repeat_until(*context, k % 2 == 0 ? blur_and_median() : Pipeline().abs(), is_device);
    });
  }
  for (auto& caller : callers) CHECK(caller.get());
}

TEST_CASE("a job whose program does not build goes to the next device, with one warning") {
  Alterations broken{.before_build = refuse_to_build, .is_automatic = true};
  bool waits = false;
  SUBCASE("in the background") {}
  SUBCASE("while the call waits") { waits = true; }
  const FreshContext context(broken, {.waits_for_builds = waits});
  int calls_after = 0;
  CHECK(repeat_until(*context, blur_and_median(),
                     [&](const std::string&) { return !context.warnings.empty() && ++calls_after == 3; }));
  REQUIRE(context.warnings.size() == 1);
  CHECK(context.warnings[0] == Has{"does not build"});
  CHECK(broken.launches == 0);
}

TEST_CASE("a job in f64 goes to a device that has it, unless the device was named") {
  const Image in = random_image({30, 20, 1, f64}, 1);
  Alterations single{.change_info = [](DeviceInfo& info) { info.fp64 = false; }};
  CHECK_THROWS_AS(blur_and_median().run(altered_context(single), in), Unsupported);

  single.is_automatic = true;
  const FreshContext context(single);
  for (int k = 0; k < 2; ++k)
    CHECK(same(blur_and_median().run(*context, in), blur_and_median().run(reference(), in)));
  REQUIRE(context.warnings.size() == 1);
  CHECK(context.warnings[0] == Has{"f64"});
}

TEST_CASE("a named device does its own work, or fails") {
  Alterations broken{.before_build = refuse_to_build};
  const FreshContext context(broken);
  CHECK(message_of<DeviceError>([&] { return Pipeline().abs().run(*context, small_image()); }) ==
        Has{"fma is not defined"});
  CHECK(context->statistics().runs_on_host == 0);
}

TEST_CASE("the host gives the same bytes on any number of threads, within its memory") {
  constexpr std::size_t memory = std::size_t{3} << 20;
  const Image in = random_image({701, 403, 1, f32}, 1);
  const Pipeline pipeline = blur_and_median()
                                .correlate(random_kernel({21, 21}))
                                .erode_under(Footprint::disk(9))
                                .median({17, 17})
                                .srad(2);
  const Image wanted = pipeline.run(Context({.device = "reference", .threads = 1}), in);
  for (const std::size_t threads : {2, 7}) {
    CHECK(same(pipeline.run(Context({.device = "reference", .threads = threads}), in), wanted));
    const Context confined({.device = "reference", .max_memory = memory, .threads = threads});
    CHECK(same(pipeline.run(confined, in), wanted));
    CHECK(confined.statistics().peak_memory <= memory);
  }
}

}  // namespace clfilter::test
