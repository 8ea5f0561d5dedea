// Streams and events.

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "driver.hpp"

namespace simulated {
namespace {

using Commands = std::deque<std::function<void()>>;

struct Graph {
  Commands commands;
  std::vector<std::function<void()>> at_its_end;
};

/// There is one at a time.
struct Capture {
  std::optional<CUstream> stream;
  cuuint64_t number = 0;
  Graph* graph = nullptr;
} capture;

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
  (stream == capture.stream ? capture.graph->commands : commands_of(stream)).push_back(std::move(command));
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
  if (stream == simulated::capture.stream) return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
  ++simulated::counts.waits;
  simulated::run_all(simulated::commands_of(stream));
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode) {
  simulated::capture = {stream, simulated::capture.number + 1, new simulated::Graph};
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream, CUgraph* graph) {
  simulated::capture.stream.reset();
  return *graph = reinterpret_cast<CUgraph>(simulated::capture.graph), CUDA_SUCCESS;
}

// NOLINTNEXTLINE(readability-identifier-naming): CUDA's name.
extern "C" CUresult cuStreamGetCaptureInfo_v2(CUstream stream, CUstreamCaptureStatus* status,
                                              cuuint64_t* number, CUgraph* graph, const CUgraphNode**,
                                              size_t*) {
  *status =
      stream == simulated::capture.stream ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
  *number = simulated::capture.number;
  if (graph != nullptr) *graph = reinterpret_cast<CUgraph>(simulated::capture.graph);
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode*) { return CUDA_SUCCESS; }

// Only the graph that is being captured takes such an object.
CUresult cuUserObjectCreate(CUuserObject*, void* data, CUhostFn destroy, unsigned, unsigned) {
  simulated::capture.graph->at_its_end.emplace_back([=] { destroy(data); });
  return CUDA_SUCCESS;
}

CUresult cuGraphRetainUserObject(CUgraph, CUuserObject, unsigned, unsigned) { return CUDA_SUCCESS; }

// A graph is launched as it is, without being instantiated.
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  for (const auto& command : reinterpret_cast<simulated::Graph*>(graph)->commands)
    simulated::enqueue(stream, command);
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph handle) {
  cuCtxSynchronize();
  const std::unique_ptr<simulated::Graph> graph(reinterpret_cast<simulated::Graph*>(handle));
  for (const auto& destroy : graph->at_its_end) destroy();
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
