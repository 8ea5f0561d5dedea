// For a build without libnifti.

#include <clfilter/error.hpp>

#include "files/nifti/header.hpp"

namespace clfilter::detail {
namespace {

[[noreturn]] void refuse_nifti() {
  throw FileError("this build of clfilter has no NIfTI; install libnifti2, and build it again");
}

}  // namespace

NiftiHeader read_nifti_header(std::string_view) { refuse_nifti(); }
std::string nifti_header_as_bytes(const NiftiHeader&) { refuse_nifti(); }

}  // namespace clfilter::detail
