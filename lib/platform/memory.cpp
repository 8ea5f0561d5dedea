#include "platform/memory.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include <cstring>

namespace clfilter::detail {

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
