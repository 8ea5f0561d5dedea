// Streams and events.

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "driver.hpp"

namespace simulated {
namespace {

std::optional<CUstream> captured;

using Commands = std::deque<std::function<void()>>;

std::map<CUstream, Commands>& streams() {
  static auto& all = *new std::map<CUstream, Commands>();  // Contexts may close while the process exits.
  return all;
}

Commands& commands_of(CUstream stream) { return streams()[stream == nullptr ? CU_STREAM_LEGACY : stream]; }

void run_next(Commands& commands) {
  const auto command = std::move(commands.front());
  commands.pop_front();
  command();
}

void run_all(Commands& commands) {
  while (!commands.empty()) run_next(commands);
}

struct Point {
  CUstream stream = nullptr;
  std::shared_ptr<bool> is_reached = std::make_shared<bool>(true);

  void reach() const {
    while (!*is_reached) run_next(commands_of(stream));
  }
};

Point& point_of(CUevent event) { return *reinterpret_cast<Point*>(event); }

}  // namespace

void enqueue(CUstream stream, std::function<void()> command) {
  commands_of(stream).push_back(std::move(command));
}

}  // namespace simulated

const simulated::Counts* simulated_counts() { return &simulated::counts; }

CUresult cuStreamCreate(CUstream* stream, unsigned) {
  static std::deque<char> handles;
  *stream = reinterpret_cast<CUstream>(&handles.emplace_back());
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream) { return CUDA_SUCCESS; }

CUresult cuStreamSynchronize(CUstream stream) {
  ++simulated::counts.waits;
  simulated::run_all(simulated::commands_of(stream));
  return CUDA_SUCCESS;
}

// A capture only marks its stream here.
CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  return simulated::captured = stream, CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream, CUgraph*) { return simulated::captured.reset(), CUDA_SUCCESS; }

CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status) {
  *status = stream == simulated::captured ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
  ++simulated::counts.waits;
  for (auto& [stream, commands] : simulated::streams()) simulated::run_all(commands);
  return CUDA_SUCCESS;
}

CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data) {
  simulated::enqueue(stream, [=] { function(data); });
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned) {
  *event = reinterpret_cast<CUevent>(new simulated::Point());
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) {
  delete &simulated::point_of(event);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  const auto is_reached = std::make_shared<bool>(false);
  simulated::point_of(event) = {stream, is_reached};
  simulated::enqueue(stream, [=] { *is_reached = true; });
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent event) {
  return *simulated::point_of(event).is_reached ? CUDA_SUCCESS : CUDA_ERROR_NOT_READY;
}

CUresult cuEventSynchronize(CUevent event) {
  if (cuEventQuery(event) != CUDA_SUCCESS) ++simulated::counts.waits;
  simulated::point_of(event).reach();
  return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned) {
  simulated::enqueue(stream, [point = simulated::point_of(event)] { point.reach(); });
  return CUDA_SUCCESS;
}

CUresult cuEventElapsedTime(float* milliseconds, CUevent, CUevent) { return *milliseconds = 1, CUDA_SUCCESS; }
