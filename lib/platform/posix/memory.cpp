#include "platform/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace clfilter::detail {

void* allocate_pages(std::size_t bytes) {
  constexpr std::size_t huge_page = std::size_t{2} << 20;
  const std::size_t alignment = bytes >= 2 * huge_page ? huge_page : 4096;
  const std::size_t whole_pages = (bytes + alignment - 1) / alignment * alignment;
  void* memory = std::aligned_alloc(alignment, whole_pages);
#ifdef MADV_HUGEPAGE
  if (memory != nullptr && alignment == huge_page) madvise(memory, whole_pages, MADV_HUGEPAGE);
#endif
  return memory;
}

void free_pages(void* memory) { std::free(memory); }

std::uint64_t physical_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

}  // namespace clfilter::detail
