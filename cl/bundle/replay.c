// Replays commands.txt on an OpenCL device, or with -DCUDA on a CUDA device, and compares the result with the
// expected one. All NaNs count as equal, and so do both zeros.

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(call) check((int)(call), #call)
#define MOST_OBJECTS 65536
#define MOST_ARGUMENTS 64

static void check(int status, const char* what) {
  if (status == 0) return;
  fprintf(stderr, "error %d from %s\n", status, what);
  exit(2);
}

#ifdef CUDA

#include <cuda.h>
#include <nvrtc.h>

typedef CUdeviceptr Buffer;
typedef CUfunction Program;
static char architecture[40];

static int open_device(const char* wanted) {
  int count = 0, major = 0, minor = 0;
  char name[256];
  CHECK(cuInit(0));
  CHECK(cuDeviceGetCount(&count));
  for (CUdevice device = 0; device < count; device++) {
    CHECK(cuDeviceGetName(name, sizeof name, device));
    if (!strstr(name, wanted)) continue;
    CUcontext context;
    CHECK(cuDevicePrimaryCtxRetain(&context, device));
    CHECK(cuCtxSetCurrent(context));
    CHECK(cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    CHECK(cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device));
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d%d", major, minor);
    return printf("device: %s\n", name);
  }
  return 0;
}

static Program build(const char* source, const char* entry) {
  const char* options[] = {architecture, "--fmad=false", "--disable-warnings", "-default-device"};
  nvrtcProgram program;
  size_t size = 0;
  CHECK(nvrtcCreateProgram(&program, source, "program", 0, NULL, NULL));
  CHECK(nvrtcCompileProgram(program, 4, options));
  CHECK(nvrtcGetCUBINSize(program, &size));
  char* binary = (char*)malloc(size);
  CHECK(nvrtcGetCUBIN(program, binary));
  CUmodule module;
  Program function;
  CHECK(cuModuleLoadData(&module, binary));
  CHECK(cuModuleGetFunction(&function, module, entry));
  return function;
}

static void allocate(Buffer* buffer, size_t bytes) { CHECK(cuMemAlloc(buffer, bytes)); }
static void upload(Buffer to, size_t offset, const void* from, size_t bytes) {
  CHECK(cuMemcpyHtoD(to + offset, from, bytes));
}
static void download(Buffer from, void* to, size_t bytes) { CHECK(cuMemcpyDtoH(to, from, bytes)); }
static void copy(Buffer from, Buffer to, size_t bytes) { CHECK(cuMemcpyDtoD(to, from, bytes)); }

static void launch(Program program, size_t group, const size_t* groups, size_t count, const size_t* sizes,
                   void** values) {
  CHECK(cuLaunchKernel(program, groups[0], groups[1], groups[2], group, 1, 1, 0, NULL, values, NULL));
}

#else

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

typedef cl_mem Buffer;
typedef cl_kernel Program;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_int status;

static int open_device(const char* wanted) {
  cl_platform_id platforms[16];
  cl_device_id devices[16];
  cl_uint platform_count = 0;
  char name[256];
  CHECK(clGetPlatformIDs(16, platforms, &platform_count));
  for (cl_uint p = 0; p < platform_count && p < 16; p++) {
    cl_uint count = 0;
    clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count);
    for (cl_uint d = 0; d < count && d < 16; d++) {
      CHECK(clGetDeviceInfo(device = devices[d], CL_DEVICE_NAME, sizeof name, name, NULL));
      if (!strstr(name, wanted)) continue;
      CHECK((context = clCreateContext(NULL, 1, &device, NULL, NULL, &status), status));
      CHECK((queue = clCreateCommandQueue(context, device, 0, &status), status));
      return printf("device: %s\n", name);
    }
  }
  return 0;
}

static Program build(const char* source, const char* entry) {
  const cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  CHECK(clBuildProgram(program, 1, &device, "-cl-std=CL1.2", NULL, NULL));
  return clCreateKernel(program, entry, NULL);
}

static void allocate(Buffer* buffer, size_t bytes) {
  CHECK((*buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, bytes, NULL, &status), status));
}
static void upload(Buffer to, size_t offset, const void* from, size_t bytes) {
  CHECK(clEnqueueWriteBuffer(queue, to, CL_TRUE, offset, bytes, from, 0, NULL, NULL));
}
static void download(Buffer from, void* to, size_t bytes) {
  CHECK(clEnqueueReadBuffer(queue, from, CL_TRUE, 0, bytes, to, 0, NULL, NULL));
}
static void copy(Buffer from, Buffer to, size_t bytes) {
  CHECK(clEnqueueCopyBuffer(queue, from, to, 0, 0, bytes, 0, NULL, NULL));
}

static void launch(Program program, size_t group, const size_t* groups, size_t count, const size_t* sizes,
                   void** values) {
  const size_t items[] = {groups[0] * group, groups[1], groups[2]}, each[] = {group, 1, 1};
  for (cl_uint k = 0; k < count; k++) CHECK(clSetKernelArg(program, k, sizes[k], values[k]));
  CHECK(clEnqueueNDRangeKernel(queue, program, 3, NULL, items, each, 0, NULL, NULL));
}

#endif

static FILE* commands;
static Buffer buffers[MOST_OBJECTS];
static Program programs[MOST_OBJECTS];

static size_t number(void) {
  size_t value = 0;
  CHECK(fscanf(commands, "%zu", &value) != 1);
  return value;
}

static size_t object(void) {
  const size_t value = number();
  CHECK(value >= MOST_OBJECTS);
  return value;
}

// Valid until the next call. Empty at the end of the commands.
static const char* word(void) {
  static char text[256];
  return fscanf(commands, "%255s", text) == 1 ? text : "";
}

// The file that the commands name next, with a 0 after it.
static char* file_contents(size_t* size) {
  FILE* file = fopen(word(), "rb");
  CHECK(!file || fseek(file, 0, SEEK_END));
  char* contents = (char*)calloc((*size = ftell(file)) + 1, 1);
  rewind(file);
  CHECK(fread(contents, 1, *size, file) != *size);
  fclose(file);
  return contents;
}

static void replay_launch(void) {
  static unsigned char bytes[MOST_ARGUMENTS][4096];
  static Buffer none;
  const Program program = programs[object()];
  const size_t group = number();
  size_t groups[3], sizes[MOST_ARGUMENTS];
  void* values[MOST_ARGUMENTS];
  for (int axis = 0; axis < 3; axis++) groups[axis] = number();
  const size_t count = number();
  CHECK(count > MOST_ARGUMENTS);
  for (size_t k = 0; k < count; k++) {
    const char kind = word()[0];
    const size_t n = object();
    CHECK((sizes[k] = kind == 'v' ? n : sizeof(Buffer)) > sizeof bytes[k]);
    values[k] = kind == 'v' ? (void*)bytes[k] : kind == 'b' ? (void*)&buffers[n] : (void*)&none;
    for (size_t at = 0; kind == 'v' && at < n; at++) bytes[k][at] = (unsigned char)number();
  }
  launch(program, group, groups, count, sizes, values);
}

// A sample's bits, with one pattern for all NaNs and one for both zeros.
static unsigned long long bits_at(const char* at, size_t size, int is_float) {
  uint64_t bits = 0;
  memcpy(&bits, at, size);
  const uint64_t magnitude = bits & ~((uint64_t)1 << (8 * size - 1));
  const uint64_t infinity = size == 2 ? 0x7c00 : size == 4 ? 0x7f800000 : 0x7ff0000000000000;
  return !is_float ? bits : magnitude > infinity ? infinity | infinity >> 1 : magnitude == 0 ? 0 : bits;
}

static int compare(void) {
  const Buffer buffer = buffers[object()];
  const size_t pitch = number();
  const size_t rows = number();
  const size_t samples = number();
  const size_t size = number();
  const int is_float = (int)number();
  size_t bytes = 0, different = 0;
  const char* expected = file_contents(&bytes);
  CHECK(bytes != rows * samples * size);
  char* got = (char*)malloc(pitch * rows);
  download(buffer, got, pitch * rows);
  for (size_t k = 0; k < rows * samples; k++) {
    const unsigned long long mine = bits_at(got + k / samples * pitch + k % samples * size, size, is_float);
    const unsigned long long right = bits_at(expected + k * size, size, is_float);
    if (mine != right && different++ < 10)
      printf("row %zu, sample %zu: got 0x%llx, expected 0x%llx\n", k / samples, k % samples, mine, right);
  }
  printf("%zu of %zu samples differ\n", different, rows * samples);
  return different != 0;
}

int main(int argc, char** argv) {
  char name[256];
  CHECK(!(commands = fopen("commands.txt", "r")) || fscanf(commands, "device %255[^\n]", name) != 1);
  if (!open_device(argc > 1 ? argv[1] : name))
    return fprintf(stderr, "no device's name has '%s'\n", argc > 1 ? argv[1] : name), 2;
  for (const char* command = word(); *command; command = word()) {
    if (strcmp(command, "compare") == 0) return compare();
    if (strcmp(command, "launch") == 0) {
      replay_launch();
      continue;
    }
    const char kind = command[0];
    const size_t first = object();
    size_t bytes = 0;
    if (kind == 'a') {
      allocate(&buffers[first], number());
    } else if (kind == 'p') {
      const char* source = file_contents(&bytes);
      programs[first] = build(source, word());
    } else if (kind == 'w') {
      const size_t offset = number();
      const char* data = file_contents(&bytes);
      upload(buffers[first], offset, data, bytes);
    } else {
      const size_t to = object();
      copy(buffers[first], buffers[to], number());
    }
  }
  return fprintf(stderr, "commands.txt ends early\n"), 2;
}
