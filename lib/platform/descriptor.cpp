#include "platform/descriptor.hpp"

#include <clfilter/error.hpp>

#include <system_error>
#include <vector>

#include "platform/text.hpp"

namespace clfilter::detail {

void fail_on(const std::filesystem::path& path, std::string_view action) {
  const int code = errno;
  const char* remedy = code == ENOENT   ? "; check the name and its folder"
                       : code == EISDIR ? "; name a file in it"
                       : code == ENOSPC ? "; free some space"
                       : code == EBUSY  ? "; close the program that has it open"
                                        : "";
  throw FileError(
      cat(path.string(), ": cannot ", action, ": ", std::generic_category().message(code), remedy));
}

std::unique_ptr<OpenFile> open_spill() {
  auto file = std::make_unique<OpenFile>(open_temporary(spill_folder(), 0600));
  if (*file < 0) fail_on(spill_folder(), "make a temporary file (TMPDIR says where)");
  return file;
}

bool copy_contents(int from, std::size_t size, int to) {
  std::vector<std::byte> buffer(std::size_t{1} << 20);
  for (std::size_t done = 0; done < size; done += buffer.size()) {
    buffer.resize(std::min(buffer.size(), size - done));
    if (!read_all(from, done, buffer) || !append_all(to, buffer)) return false;
  }
  return true;
}

}  // namespace clfilter::detail
