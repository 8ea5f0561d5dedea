#include <clfilter/context.hpp>
#include <clfilter/error.hpp>

#include "context/device_choice.hpp"
#include "context/transfer.hpp"
#include "platform/process.hpp"
#include "values/samples.hpp"

namespace clfilter {
namespace {

Context open_context(const ContextOptions& options) {
  std::string wanted = options.device;
  if (wanted.empty()) wanted = detail::environment("CLFILTER_DEVICE");
  if (wanted.empty()) wanted = "auto";
  const bool automatic = detail::lower_case(wanted) == "auto";
  const bool is_left_with_host = automatic && detail::is_forked();
  Context context =
      detail::Access::make_context(detail::open_device(is_left_with_host ? "reference" : wanted), options);
  if (context.device().kind != DeviceKind::reference && (automatic || options.waits_for_builds)) {
    detail::Access::engine(context).dispatcher = std::make_unique<detail::Dispatcher>(options, automatic);
  } else if (automatic && options.warn) {
    options.warn(is_left_with_host
                     ? detail::forked_warning
                     : "no OpenCL device was found, so the host does the work; " + detail::opencl_remedy());
  }
  return context;
}

}  // namespace

const Shape& DeviceImage::shape() const { return plane_->shape; }

DeviceImage DeviceImage::with_alpha(bool alpha) const {
  if (alpha == shape().alpha) return *this;
  detail::Plane plane = *plane_;
  plane.shape.alpha = alpha;
  detail::require_valid(plane.shape);
  return detail::Access::make_image(Context(engine_), std::move(plane));
}

Context::Context(const ContextOptions& options) : Context(open_context(options)) {}

const DeviceInfo& Context::device() const { return engine_->backend->info(); }

Statistics Context::statistics() const {
  Statistics counts{engine_->programs.built(), engine_->programs.loaded(), engine_->memory.peak()};
  if (engine_->dispatcher) engine_->dispatcher->add_to(counts);
  return counts;
}

std::filesystem::path Context::kernel_dir() const { return engine_->programs.sources().folder(); }

std::vector<std::string> Context::edited_sources() const { return engine_->programs.sources().edited(); }

DeviceImage Context::allocate(const Shape& shape) const {
  detail::require_valid(shape);
  detail::Engine& engine = detail::Access::engine(*this);
  const detail::MemoryPool::Reservation turn(
      engine.memory, detail::padded_pitch(shape) * detail::all_rows(shape) + detail::allocation_unit);
  return detail::Access::make_image(*this, detail::allocate_plane(engine, shape, nullptr));
}

DeviceImage Context::upload(ConstView image) const {
  DeviceImage resident = allocate(image.shape());
  detail::Session session(*engine_);
  detail::upload(session, image, *resident.plane_);
  return resident;
}

Image Context::download(const DeviceImage& image) const {
  Image out(image.shape());
  download(image, out);
  return out;
}

void Context::download(const DeviceImage& image, View out) const {
  if (to_string(out.shape()) != to_string(image.shape())) {
    throw InvalidArgument(detail::cat("an image of ", to_string(image.shape()), " does not fit a view of ",
                                      to_string(out.shape())));
  }
  const detail::Plane& plane = detail::Access::plane(detail::Access::engine(*this), image);
  engine_->wait_for_writers(plane);
  detail::Session session(*engine_);
  detail::download(session, plane, out);
}

}  // namespace clfilter
