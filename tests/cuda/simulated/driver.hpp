// A libcuda.so.1 with two cards, whose memory is the host's and whose programs run on PoCL. It serves one
// thread. A stream runs nothing until something waits for it, so work that is ordered wrongly always goes
// wrong. It says nothing of NVIDIA's own driver, or of speed.
#pragma once

#include <cuda.h>

#include <functional>

namespace simulated {

/// Since the process started. Tests read them through simulated_counts().
struct Counts {
  int waits = 0;
  int copies = 0;
  int launches = 0;
};

inline Counts counts;

void enqueue(CUstream stream, std::function<void()> command);

}  // namespace simulated

extern "C" const simulated::Counts* simulated_counts();
