#pragma once

#include <cstddef>
#include <cstdint>

namespace clfilter::detail {

/// Null, or memory for free_pages(). It is page-aligned, so that CPU drivers use it in place. A large block
/// asks for huge pages, because faulting in small ones takes longer than most filters.
void* allocate_pages(std::size_t bytes);
void free_pages(void* memory);

/// The machine's memory, in bytes.
std::uint64_t physical_memory();

/// A memcpy that does not first read the cache lines that it writes.
void copy_past_caches(std::byte* to, const std::byte* from, std::size_t bytes);

}  // namespace clfilter::detail
