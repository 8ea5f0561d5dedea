#include <filesystem>

#include "context/device_choice.hpp"
#include "context/program_cache.hpp"
#include "context/schedule.hpp"
#include "support/altered_backend.hpp"

namespace clfilter::test {
namespace {

namespace fs = std::filesystem;

/// Adds 3 and 4 in a new context, and gives the sum with the counts of programs built and loaded.
Values add_afresh(const Context& context) {
  const double sum = values_of(add(context, row_of(u8, {3}), row_of(u8, {4})))[0];
  return {sum, static_cast<double>(context.statistics().programs_built),
          static_cast<double>(context.statistics().programs_loaded)};
}

Values add_afresh(const fs::path& cache, const fs::path& programs = {}) {
  return add_afresh(Context({.device = device().device().id, .kernel_dir = programs, .cache_dir = cache}));
}

void copy_programs(const Folder& folder) {
  for (const char* name : {"common", "add"}) fs::create_directory(folder / name);
  for (const char* name : {"common/dialect.cl", "common/lanes.cl", "common/types.cl", "common/grid.cl",
                           "common/plane.cl", "add/add.cl"})
    folder.write(name, detail::embedded_source(name));
}

}  // namespace

TEST_CASE("a second run builds nothing, and a damaged cache file is built again") {
  const Folder cache;
  CHECK(add_afresh(cache.path()) == Values{7, 1, 0});
  CHECK(add_afresh(cache.path()) == Values{7, 0, 1});

  const std::string name =
      words("programs/", fs::directory_iterator(cache / "programs")->path().filename().string());
  const std::string whole = contents_of(cache / name);
  std::string flipped = whole;
  flipped[100] ^= 1;
  for (const std::string& damaged : {std::string(), whole.substr(0, whole.size() / 2), flipped}) {
    cache.write(name, damaged);
    CHECK(add_afresh(cache.path()) == Values{7, 1, 0});
  }

  Alterations updated{.change_info = [](DeviceInfo& info) { info.driver = "another"; }};
  CHECK(add_afresh(altered_context(updated, {.cache_dir = cache.path()})) == Values{7, 1, 0});
  for (const auto& entry : fs::directory_iterator(cache / "programs")) {
    if (entry.path() != cache / name) fs::rename(entry.path(), cache / name);
  }
  CHECK(add_afresh(cache.path()) == Values{7, 1, 0});
}

TEST_CASE("a cache folder that cannot be made or written costs only time") {
  const Folder folder;
  CHECK(add_afresh(folder.write("file", "") / "cache") == Values{7, 1, 0});
  CHECK(add_afresh("/proc/self") == Values{7, 1, 0});  // Read-only for root too.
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
  const auto with_parameters = [&](const char* last_two) {
    std::string source(detail::embedded_source("add/add.cl"));
    folder.write("add/add.cl", source.replace(source.find("real a, real b"), 14, last_two));
    return message_of<DeviceError>([&] { return add_afresh(folder.path(), folder.path()); });
  };
  CHECK(with_parameters("int a, real b") ==
        Has{"argument 8 of the program add is int in its source and real"});
  CHECK(with_parameters("real a, real b, int c") == Has{"argument 10"});

  copy_programs(folder);
  std::string source(detail::embedded_source("common/plane.cl"));
  folder.write("common/plane.cl",
               source.replace(source.find("int height, depth;"), 18, "int height, depth, more[9];"));
  CHECK_THROWS_AS(add_afresh(folder.path(), folder.path()), DeviceError);
}

TEST_CASE("only so many programs stay in memory") {
  const auto backend = detail::open_device(device().device().id);
  detail::ProgramCache cache(*backend, detail::Sources({}), detail::DiskCache({}), 2);
  for (const int type : {0, 1, 0, 2, 0, 1}) {
    detail::Constants constants = detail::sample_by_sample.shrunk(1).constants();
    constants.set("REAL_SIZE", 4).set("IS_FLAT", true).set("IN_TYPE", type).set("OUT_TYPE", type);
    cache.get({"convert", {"common/convert.cl"}, constants});
  }
  CHECK(cache.built() == 4);
}

TEST_CASE("an edited program takes effect, and a missing or broken one is named") {
  const Folder folder;
  copy_programs(folder);
  std::string source(detail::embedded_source("add/add.cl"));
  folder.write("add/add.cl", source.replace(source.find("*= a"), 4, "*= 2"));
  CHECK(add_afresh(folder.path(), folder.path())[0] == 10);
  folder.write("add/add.cl", "KERNEL add(GRID) { not_a_function(); }\n");
  const std::string log = message_of<DeviceError>([&] { return add_afresh(folder.path(), folder.path()); });
  CHECK(log == Has{"add.cl does not build"});
  CHECK(log == Has{"not_a_function"});
  fs::remove(folder / "add/add.cl");
  CHECK(message_of<FileError>([&] { return add_afresh(folder.path(), folder.path()); }) ==
        Has{"add.cl: cannot read"});
}

}  // namespace clfilter::test
