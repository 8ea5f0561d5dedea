// Work in a stream that a CUDA graph is capturing. The graph may run long after the calls have returned, and
// after their context has closed, so it shares the ownership of all memory and programs that they use.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "backends/cuda_api.hpp"

namespace clfilter::detail {

/// The number of the capture that the stream takes part in, or 0.
std::uint64_t capture_number(const CudaDriver& api, CUstream stream);

class CudaCapture {
 public:
  /// For the capture that the stream takes part in now.
  CudaCapture(const CudaDriver& api, CUstream stream);
  CudaCapture(const CudaCapture&) = delete;
  CudaCapture& operator=(const CudaCapture&) = delete;
  ~CudaCapture();

  std::uint64_t number() const { return number_; }
  /// It lives until the graph, the copies of that and this object are all gone.
  void keep(std::shared_ptr<const void> resource);

  /// Frees what no graph needs any more. CUDA says so in a callback that may not call the driver, and freeing
  /// would spoil a capture, so it waits for work outside one to call this.
  static void free_retired();

 private:
  using Resources = std::vector<std::shared_ptr<const void>>;

  std::uint64_t number_ = 0;
  std::mutex mutex_;
  std::shared_ptr<Resources> resources_ = std::make_shared<Resources>();
};

}  // namespace clfilter::detail
