// clfilter-generate FOLDER writes there all that is made from the operations' descriptors. The build runs it.

#include <filesystem>
#include <fstream>
#include <iostream>

#include "generate/files.hpp"

namespace clfilter::apps {
namespace {

void generate(const std::filesystem::path& folder) {
  const std::map<std::string, std::string> files{{"completion.bash", bash_completion()},
                                                 {"clfilter.1", man_page()},
                                                 {"steps.md", steps_reference()},
                                                 {"python/_steps.py", python_steps()},
                                                 {"python/_operations.py", python_functions()},
                                                 {"python/dask.py", dask_functions()}};
  std::filesystem::create_directories(folder / "python");
  for (const auto& [name, text] : files) {
    if (!(std::ofstream(folder / name, std::ios::binary) << text << std::flush))
      throw std::runtime_error("cannot write " + name);
  }
}

}  // namespace
}  // namespace clfilter::apps

int main(int argc, char** argv) {
  try {
    if (argc != 2) throw std::runtime_error("give the folder to write to");
    clfilter::apps::generate(argv[1]);
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "clfilter-generate: " << error.what() << "\n";
    return 1;
  }
}
