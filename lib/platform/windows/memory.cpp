#include "platform/memory.hpp"

#include <malloc.h>

#include "platform/windows/api.hpp"

namespace clfilter::detail {

// Huge pages need a privilege here, which users seldom have.
void* allocate_pages(std::size_t bytes) { return _aligned_malloc((bytes + 4095) / 4096 * 4096, 4096); }

void free_pages(void* memory) { _aligned_free(memory); }

std::uint64_t physical_memory() {
  MEMORYSTATUSEX status{};
  status.dwLength = sizeof status;
  GlobalMemoryStatusEx(&status);
  return status.ullTotalPhys;
}

}  // namespace clfilter::detail
