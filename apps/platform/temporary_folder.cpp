#include <random>

#include "common/table.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {

TemporaryFolder::TemporaryFolder() {
  namespace fs = std::filesystem;
  do {
    path_ = fs::temp_directory_path() / words("clfilter-", std::random_device{}());
  } while (!fs::create_directory(path_));
  fs::permissions(path_, fs::perms::owner_all);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace clfilter::apps
