#include "methods/objects/launching.hpp"

#include "methods/common/pointwise.hpp"

namespace clfilter::detail {
namespace {

/// As in cl/objects/channel.cl.
struct DeviceChannel {
  std::uint64_t start, step, pitch, slice_pitch, frame_pitch;
  SampleFormat format;
};
static_assert(sizeof(DeviceChannel) == 80);

/// False if a sample is no label.
bool launch_copying(Lowering& lowering, const Copying& copying, const Channel& in, const Channel& out) {
  Trouble trouble(lowering, copying.way == Copying::Way::checking_labels);
  const auto listed = lowering.allocate(std::max<std::size_t>(copying.listed.size_bytes(), 4));
  if (!copying.listed.empty()) lowering.write(*listed, std::as_bytes(copying.listed));
  Arguments arguments = sides_of(in.shape());
  add_channel(add_channel(arguments, in), out)
      .int32(copying.way)
      .int32(in.shape().type != out.shape().type)
      .int64(copying.highest);
  arguments.buffer(listed)
      .value_of("uint", static_cast<std::uint32_t>(copying.listed.size()))
      .buffer(trouble.buffer);
  launch_for_pixels(lowering,
                    object_source(lowering, "copy_channel", {"objects/copy.cl"}, std::array{in, out}),
                    in.shape(), 64, arguments);
  return !trouble.has_come();
}

/// A channel's samples alone, without gaps.
Channel gapless_like(Lowering& lowering, const Channel& channel) {
  Shape shape = channel.shape();
  shape.channels = 1;
  shape.alpha = false;
  return {lowering.allocate_column(shape), channel.format};
}

}  // namespace

ProgramSource object_source(const Target& target, const char* entry, std::vector<const char*> files,
                            std::span<const Channel> channels, Constants constants) {
  // On a CPU, one program for all sizes is fast enough and spares builds.
  int sizes = 0;
  for (std::size_t k = 0; k < channels.size() && !target.uses_vectors(); ++k)
    sizes |= channels[k].format.size << 4 * k;
  constants.set("SAMPLE_SIZES", sizes);
  files.insert(files.begin(), {"objects/samples.cl", "objects/channel.cl"});
  return {entry, std::move(files), constants.set("LIMITS_LOOPS", target.limits_loops())};
}

Arguments sides_of(const Shape& shape, SampleType real) {
  const auto side = [](std::size_t size) { return static_cast<std::int32_t>(size); };
  return Arguments(real).value_of(
      "Sides", std::array{side(shape.width), side(shape.height), side(shape.depth), side(shape.frames)});
}

Arguments& add_channel(Arguments& arguments, const Channel& channel) {
  const Plane& plane = channel.plane;
  return arguments.buffer(plane.buffer)
      .value_of("Channel", DeviceChannel{plane.start, plane.shape.pixel_bytes(), plane.pitch,
                                         plane.slice_pitch, plane.frame_pitch, channel.format});
}

void launch_for_pixels(Lowering& lowering, const ProgramSource& source, const Shape& shape, double work,
                       Arguments arguments, SampleType real, ScheduleRules Profile::*rules) {
  const ScheduledProgram program = program_for_any_image(lowering, source, rules, real);
  lowering.launch(program, Grid::over_pixels({.shape = shape}, program.schedule, work / shape.channels),
                  std::move(arguments));
}

void on_host_with(Lowering& lowering, const char* name, std::span<const Channel> channels, bool writes_last,
                  const std::function<void(Host&, std::span<const HostChannel>)>& work) {
  std::vector<HostChannel> views;
  if (lowering.is_host() || lowering.explains()) {
    return lowering.on_host(name, [&](Host& host) {
      for (const Channel& channel : channels) views.push_back({host_view(channel.plane), channel.format});
      work(host, views);
    });
  }
  std::vector<Image> copies;
  const auto bytes_of = [](Image& image) { return std::span(image.row(0), image.shape().bytes()); };
  for (const Channel& channel : channels) {
    const Channel gapless = gapless_like(lowering, channel);
    views.push_back({copies.emplace_back(gapless.shape()), channel.format});
    if (writes_last && &channel == &channels.back()) break;
    launch_copying(lowering, {}, channel, gapless);
    lowering.read(*gapless.plane.buffer, bytes_of(copies.back()));
  }
  lowering.on_host(name, [&](Host& host) { work(host, views); });
  if (!writes_last) return;
  const Channel result = gapless_like(lowering, channels.back());
  lowering.write(*result.plane.buffer, bytes_of(copies.back()));
  launch_copying(lowering, {}, result, channels.back());
}

void emit_copying(Lowering& lowering, const Copying& copying, const Channel& in, const Channel& out) {
  if (!lowering.is_host() && launch_copying(lowering, copying, in, out)) return;
  on_host_with(lowering, "labels", std::array{in, out}, true,
               [&](Host& host, std::span<const HostChannel> views) {
                 copy_on_host(host, copying, views[0], views[1]);
               });
}

}  // namespace clfilter::detail
