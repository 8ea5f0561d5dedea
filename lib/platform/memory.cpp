#include "platform/memory.hpp"

#include <sys/mman.h>
#include <unistd.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstdlib>
#include <cstring>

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

std::uint64_t physical_memory() {
  return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
}

void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = 0;
#ifdef __SSE2__
  if (bytes >= 4096) {
    done = -reinterpret_cast<std::uintptr_t>(to) % 64;
    std::memcpy(to, from, done);
    for (const std::size_t end = done + (bytes - done) / 64 * 64; done < end; done += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(to + done),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + done)));
    }
    _mm_sfence();
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

}  // namespace clfilter::detail
