#include "platform/spill.hpp"

#include "platform/descriptor.hpp"
#include "platform/text.hpp"

namespace clfilter::detail {

Spill::Spill(std::size_t bytes) : file_(open_spill()), data_(map_file(*file_, bytes, true)), bytes_(bytes) {
  if (data_ == nullptr)
    fail_on(spill_folder(), cat("hold a temporary image of ", bytes >> 20, " MiB (TMPDIR says where)"));
}

Spill::~Spill() { unmap_file(data_, bytes_); }

void Spill::release() const { release_pages(data_, bytes_); }

}  // namespace clfilter::detail
