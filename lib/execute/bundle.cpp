#include <clfilter/bundle.hpp>
#include <clfilter/error.hpp>

#include "backends/recording.hpp"
#include "context/device_choice.hpp"
#include "context/engine.hpp"
#include "platform/new_file.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace {

std::string bundle_notes(const DeviceInfo& device, const Shape& shape) {
  const bool is_cuda = device.backend == "cuda";
  return detail::cat(
      "A run of clfilter ", version(), " on ", device.name, " (", device.platform, ", driver ", device.driver,
      ").\n\n",
      is_cuda ? "    nvcc -DCUDA replay.c -o replay -lcuda -lnvrtc\n"
              : "    cc replay.c -o replay -lOpenCL\n",
      "    ./replay [PART OF A DEVICE'S NAME]\n\n"
      "The status is 0 if the result is the expected one, 1 if it differs, and 2 after an error.\n\n"
      "*.cl          the programs as they were built; replay.c has the options\n"
      "commands.txt  the buffers and the launches, in their order\n"
      "input-*.bin   what is written to the buffers\n"
      "expected.bin  the right result: ",
      to_string(shape), ", row by row, in the host's byte order\n");
}

}  // namespace

void write_bundle(const std::filesystem::path& folder, const Context& context, const Pipeline& pipeline,
                  ConstView in, ConstView expected, const std::string& schedule) {
  using namespace detail;
  const DeviceInfo& device = context.device();
  if (device.kind == DeviceKind::reference)
    throw Unsupported("the reference device has no programs for a bundle");
  if (!has_same_size(pipeline.output_shape(in.shape(), expected.shape().type), expected.shape()))
    throw InvalidArgument("the expected image does not have the shape of the result");
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error || !std::filesystem::is_empty(folder, error))
    throw FileError(
        cat(folder.string(), ": ", error ? error.message() : "the folder for a bundle must be empty"));

  const auto recording = std::make_shared<Recording>();
  recording->commands = cat("device ", device.name, "\n");
  const Context recorded = Access::make_context(recording_backend(open_device(device.id), recording),
                                                {.kernel_dir = context.kernel_dir()});
  const DeviceImage result =
      pipeline.run(recorded, recorded.upload(in), {.type = expected.shape().type, .schedule = schedule});
  const Plane& plane = Access::plane(Access::engine(recorded), result);
  const Shape& shape = plane.shape;
  recording->commands += cat("compare ", recording->numbers.at(plane.buffer.get()), " ", plane.pitch, " ",
                             all_rows(shape), " ", shape.row_samples(), " ", size_of(shape.type), " ",
                             is_integer(shape.type) ? 0 : 1, " expected.bin\n");

  const Image whole(expected);
  recording->files.insert({{"commands.txt", recording->commands},
                           {"expected.bin", {whole.row<char>(0), shape.bytes()}},
                           {"replay.c", std::string(embedded_source("bundle/replay.c"))},
                           {"README.txt", bundle_notes(device, shape)}});
  for (const auto& [name, contents] : recording->files)
    replace_file(folder / name, {std::as_bytes(std::span(contents))});
}

}  // namespace clfilter
