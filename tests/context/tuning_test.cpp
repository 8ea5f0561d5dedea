#include <nlohmann/json.hpp>

#include "support/altered_backend.hpp"

namespace clfilter::test {

TEST_CASE("a faster challenger wins its race, and is used only on the layout that it was timed on") {
  const Folder cache;
  Alterations rigged{.seconds_of = [](const std::string& source) {
    return source.find("\"fold/direct.cl\"") != std::string::npos ? 1.0 : 2.0;
  }};
  const Context context = altered_context(rigged, {.cache_dir = cache.path()});
  const std::vector<Tuned> tuned = tune(context, {.seconds = 1e6, .only = "separable-7-f32"});
  REQUIRE(tuned.size() == 1);
  CHECK(tuned[0].best.starts_with("direct"));
  CHECK(tuned[0].built_in_seconds / tuned[0].best_seconds == 2);

  const auto schedule_for = [&](int channels, SampleType out) {
    Report report;
    correlate(context, random_image({9, 9, channels, f32}, 1), Kernel::gaussian(1.4, 7), {},
              {.type = out, .report = &report});
    return report.stages.at(1).schedule;
  };
  CHECK(schedule_for(1, f32) == tuned[0].best);
  CHECK(schedule_for(3, f32) != tuned[0].best);
  CHECK(schedule_for(1, u8) != tuned[0].best);
}

TEST_CASE("tuning is saved, used, and ignored with one warning when it is damaged or newer") {
  const Folder cache;
  std::vector<std::string> warnings;
  const auto open = [&] {
    warnings.clear();
    return Context({.device = device().device().id,
                    .cache_dir = cache.path(),
                    .warn = [&](const std::string& text) { warnings.push_back(text); }});
  };
  const auto schedule_in = [](const Context& context) {
    Report report;
    correlate(context, random_image({9, 9, 3}, 1), Kernel::gaussian(1.4, 7), {}, {.report = &report});
    return report.stages.at(1).schedule;
  };

  const std::string built_in = schedule_in(open());  // On a GPU, a small image has one of its own.
  const std::vector<Tuned> tuned = tune(open(), {.seconds = 0.01});
  REQUIRE(tuned.size() == 1);
  CHECK(tuned[0].task == "separable-7-u8");
  CHECK(tuned[0].best_seconds <= tuned[0].built_in_seconds);
  std::string name;
  for (const auto& entry : std::filesystem::directory_iterator(cache.path())) {
    if (entry.path().extension() == ".json") name = entry.path().filename().string();
  }
  CHECK(nlohmann::json::parse(contents_of(cache / name))["schedules"]["separable-7-u8"] == tuned[0].best);

  // Version 1, as the manual gives it. Every later release must read this.
  const DeviceInfo& info = device().device();
  const auto write = [&](int version, const char* schedule) {
    const nlohmann::json file{{"version", version},
                              {"device", info.platform + ": " + info.name},
                              {"driver", info.driver},
                              {"schedules", {{"separable-7-u8", schedule}}}};
    cache.write(name, file.dump());
  };
  write(1, "direct-1x1-64x4");
  CHECK(schedule_in(open()) == "direct-1x1-64x4");
  write(1, "one that has since been removed");
  CHECK(schedule_in(open()) == built_in);
  CHECK(warnings.empty());

  write(2, "direct-1x1-64x4");
  CHECK(schedule_in(open()) == built_in);
  CHECK(warnings.size() == 1);
  CHECK(message_of<FileError>([&] { return tune(open()); }) == Has{"newer"});
  cache.write(name, R"({"version": 1, "dev)");
  CHECK(schedule_in(open()) == built_in);
  REQUIRE(warnings.size() == 1);
  CHECK(warnings[0] == Has{"damaged"});
}

}  // namespace clfilter::test
