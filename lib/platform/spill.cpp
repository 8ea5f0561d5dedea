#include "platform/spill.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include "platform/descriptor.hpp"
#include "values/text.hpp"

namespace clfilter::detail {

Spill::Spill(std::size_t bytes) : bytes_(bytes) {
  const std::unique_ptr<OpenFile> file = open_spill();
  // The room is taken now, because a write through the mapping could not report a full disk.
  errno = posix_fallocate(*file, 0, static_cast<off_t>(bytes));
  data_ = errno == 0 ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, *file, 0) : MAP_FAILED;
  if (data_ == MAP_FAILED)
    fail_on(spill_folder(), cat("hold a temporary image of ", bytes >> 20, " MiB (TMPDIR says where)"));
}

Spill::~Spill() { munmap(data_, bytes_); }

void Spill::release() const { madvise(data_, bytes_, MADV_DONTNEED); }

}  // namespace clfilter::detail
