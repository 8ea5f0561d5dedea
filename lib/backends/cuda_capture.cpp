#include "backends/cuda_capture.hpp"

#include <utility>

namespace clfilter::detail {
namespace {

struct Retired {
  static Retired& all() {
    static auto& one = *new Retired();  // A graph may end while the process exits.
    return one;
  }

  void add(std::shared_ptr<const void> share) {
    const std::scoped_lock lock(mutex);
    shares.push_back(std::move(share));
  }

  std::mutex mutex;
  std::vector<std::shared_ptr<const void>> shares;
};

void CUDA_CB retire_share_of_graph(void* share) {
  const std::unique_ptr<std::shared_ptr<const void>> owner(static_cast<std::shared_ptr<const void>*>(share));
  Retired::all().add(std::move(*owner));
}

}  // namespace

std::uint64_t capture_number(const CudaDriver& api, CUstream stream) {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t number = 0;
  // It fails for the legacy stream while another is captured. Work in that stream then fails too, and says
  // why.
  const CUresult result = api.describe_capture(stream, &status, &number, nullptr, nullptr, nullptr);
  return result == CUDA_SUCCESS && status == CU_STREAM_CAPTURE_STATUS_ACTIVE ? number : 0;
}

CudaCapture::CudaCapture(const CudaDriver& api, CUstream stream) {
  const auto check = [&](CUresult result) { api.check(result, "joining the capture of a graph"); };
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  cuuint64_t number = 0;
  CUgraph graph = nullptr;
  check(api.describe_capture(stream, &status, &number, &graph, nullptr, nullptr));
  number_ = number;
  CUuserObject share = nullptr;
  check(api.cuUserObjectCreate(&share, new std::shared_ptr<const void>(resources_), retire_share_of_graph, 1,
                               CU_USER_OBJECT_NO_DESTRUCTOR_SYNC));
  check(api.cuGraphRetainUserObject(graph, share, 1, CU_GRAPH_USER_OBJECT_MOVE));
}

CudaCapture::~CudaCapture() { Retired::all().add(std::move(resources_)); }

void CudaCapture::keep(std::shared_ptr<const void> resource) {
  const std::scoped_lock lock(mutex_);
  resources_->push_back(std::move(resource));
}

void CudaCapture::free_retired() {
  std::vector<std::shared_ptr<const void>> shares;
  const std::scoped_lock lock(Retired::all().mutex);
  shares.swap(Retired::all().shares);
}

}  // namespace clfilter::detail
