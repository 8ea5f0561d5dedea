// clfilter-generate [--check] FOLDER writes the generated files of the source tree in FOLDER. With --check it
// only says which are out of date.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "generate/files.hpp"

namespace clfilter::apps {
namespace {

int generate(const std::filesystem::path& root, bool only_check) {
  const std::map<std::string, std::string> files{{"apps/command/completion.bash", bash_completion()},
                                                 {"docs/clfilter.1", man_page()},
                                                 {"docs/steps.md", steps_reference()},
                                                 {"lib/python/clfilter/_steps.py", python_steps()},
                                                 {"lib/python/clfilter/_operations.py", python_functions()},
                                                 {"lib/python/clfilter/dask.py", dask_functions()}};
  int status = 0;
  for (const auto& [name, text] : files) {
    if (words(std::ifstream(root / name).rdbuf()) == text) continue;
    if (only_check || !(std::ofstream(root / name) << text << std::flush)) {
      std::cerr << name
                << (only_check ? " is out of date; build the target `generate`\n" : ": cannot write\n");
      status = 1;
    }
  }
  return status;
}

}  // namespace
}  // namespace clfilter::apps

int main(int argc, char** argv) {
  try {
    const std::vector<std::string> line(argv + 1, argv + argc);
    if (line.size() == 1 || (line.size() == 2 && line[0] == "--check"))
      return clfilter::apps::generate(line.back(), line.size() == 2);
    std::cerr << "usage: clfilter-generate [--check] FOLDER\n";
  } catch (const std::exception& error) {
    std::cerr << "clfilter-generate: " << error.what() << "\n";
  }
  return 2;
}
