#include <filesystem>

#include "context/device_choice.hpp"
#include "context/program_cache.hpp"
#include "lowering/schedule.hpp"
#include "support/altered_backend.hpp"

namespace clfilter::test {
namespace {

namespace fs = std::filesystem;

/// Converts a 7 in a new context, and gives it with the counts of programs built and loaded.
Values convert_afresh(const Context& context) {
  const double seven = values_of(Pipeline().run(context, row_of(u8, {7}), {.type = f32}))[0];
  return {seven, static_cast<double>(context.statistics().programs_built),
          static_cast<double>(context.statistics().programs_loaded)};
}

Values convert_afresh(const fs::path& cache, const fs::path& programs = {}) {
  return convert_afresh(
      Context({.device = device().device().id, .kernel_dir = programs, .cache_dir = cache}));
}

void copy_programs(const Folder& folder) {
  fs::create_directory(folder / "common");
  for (const char* name : {"common/dialect.cl", "common/lanes.cl", "common/types.cl", "common/grid.cl",
                           "common/plane.cl", "common/convert.cl"})
    folder.write(name, detail::embedded_source(name));
}

}  // namespace

TEST_CASE("a second run builds nothing, and a damaged cache file is built again") {
  const Folder cache;
  CHECK(convert_afresh(cache.path()) == Values{7, 1, 0});
  CHECK(convert_afresh(cache.path()) == Values{7, 0, 1});

  const std::string name =
      words("programs/", fs::directory_iterator(cache / "programs")->path().filename().string());
  const std::string whole = contents_of(cache / name);
  std::string flipped = whole;
  flipped[100] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
    cache.write(name, damaged);
    CHECK(convert_afresh(cache.path()) == Values{7, 1, 0});
  }

  Alterations updated{.change_info = [](DeviceInfo& info) { info.driver = "another"; }};
  CHECK(convert_afresh(altered_context(updated, {.cache_dir = cache.path()})) == Values{7, 1, 0});
  for (const auto& entry : fs::directory_iterator(cache / "programs")) {
    if (entry.path() != cache / name) fs::rename(entry.path(), cache / name);
  }
  CHECK(convert_afresh(cache.path()) == Values{7, 1, 0});
}

TEST_CASE("a cache folder that cannot be made or written costs only time") {
  const Folder folder;
  CHECK(convert_afresh(folder.write("file", "") / "cache") == Values{7, 1, 0});
  CHECK(convert_afresh("/proc/self") == Values{7, 1, 0});  // Read-only for root too.
}

TEST_CASE("the cache drops its oldest files") {
  const Folder folder;
  const detail::DiskCache cache(folder.path(), 2500);
  for (const char* key : {"a", "b"}) cache.store(key, std::string(1000, 'x'));
  for (const auto& entry : fs::directory_iterator(folder.path()))
    fs::last_write_time(entry, entry.last_write_time() - std::chrono::hours(1));
  CHECK(cache.find("a"));
  cache.store("c", std::string(1000, 'x'));
  CHECK(cache.find("a"));
  CHECK_FALSE(cache.find("b"));
}

TEST_CASE("a new size or border builds nothing") {
  const Context context({.device = device().device().id});
  const auto programs = [&] {
    return context.statistics().programs_built + context.statistics().programs_loaded;
  };
  correlate(context, random_image({64, 64}, 1), Kernel::box(3));
  const std::size_t before = programs();
  for (const Shape& shape : {Shape{1, 1}, Shape{333, 17}, Shape{1024, 300}})
    correlate(context, random_image(shape, 1), Kernel::box(3), {.border = Border::wrap});
  CHECK(programs() == before);
}

TEST_CASE("a launch is refused unless its arguments are those that the program declares") {
  const Folder folder;
  copy_programs(folder);
  const auto with_parameters = [&](const char* last) {
    std::string source(detail::embedded_source("common/convert.cl"));
    folder.write("common/convert.cl", source.replace(source.find("real gain"), 9, last));
    return message_of<DeviceError>([&] { return convert_afresh(folder.path(), folder.path()); });
  };
  CHECK(with_parameters("int gain") ==
        Has{"argument 6 of the program convert is int in its source and real"});
  CHECK(with_parameters("real gain, int c") == Has{"argument 7"});

  copy_programs(folder);
  std::string source(detail::embedded_source("common/plane.cl"));
  folder.write("common/plane.cl",
               source.replace(source.find("int height, depth;"), 18, "int height, depth, more[9];"));
  CHECK_THROWS_AS(convert_afresh(folder.path(), folder.path()), DeviceError);
}

TEST_CASE("only so many programs stay in memory") {
  const auto backend = detail::open_device(device().device().id);
  detail::ProgramCache cache(*backend, detail::Sources({}), detail::DiskCache({}), 2);
  for (const int type : {0, 1, 0, 2, 0, 1}) {
    detail::Constants constants = detail::Schedule{}.constants();
    constants.set("REAL_SIZE", 4).set("IS_FLAT", true).set("IN_TYPE", type).set("OUT_TYPE", type);
    cache.get({"convert", {"common/convert.cl"}, constants});
  }
  CHECK(cache.built() == 4);
}

TEST_CASE("an edited program takes effect, and a missing or broken one is named") {
  const Folder folder;
  copy_programs(folder);
  std::string source(detail::embedded_source("common/convert.cl"));
  folder.write("common/convert.cl", source.replace(source.find("* gain;"), 7, "+ 3;"));
  CHECK(convert_afresh(folder.path(), folder.path())[0] == 10);
  folder.write("common/convert.cl", "KERNEL convert(GRID) { not_a_function(); }\n");
  const std::string log =
      message_of<DeviceError>([&] { return convert_afresh(folder.path(), folder.path()); });
  CHECK(log == Has{"convert.cl does not build"});
  CHECK(log == Has{"not_a_function"});
  fs::remove(folder / "common/convert.cl");
  CHECK(message_of<FileError>([&] { return convert_afresh(folder.path(), folder.path()); }) ==
        Has{"convert.cl: cannot read"});
}

}  // namespace clfilter::test
