#pragma once

#include <clfilter/device.hpp>
#include <clfilter/image.hpp>

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace clfilter {

namespace detail {
class Engine;
struct Plane;
struct Access;
}  // namespace detail

struct ContextOptions {
  /// "auto", an id from devices(), or part of a device's, vendor's or platform's name.
  /// Empty: CLFILTER_DEVICE, else "auto".
  std::string device{};
  /// Bytes of device memory to stay within. 0: what the device has.
  std::size_t max_memory = 0;
  /// Where .cl files are read from. Empty: CLFILTER_KERNEL_DIR, else the installed ones.
  std::filesystem::path kernel_dir{};
  /// Where built programs and tuning are kept. Empty: CLFILTER_CACHE_DIR, else the user's cache folder.
  std::filesystem::path cache_dir{};
  /// Is called with what does not stop the work, such as a damaged tuning file.
  std::function<void(const std::string&)> warn{};
  /// For work on the host, and for building programs. 0: CLFILTER_THREADS, else one for each core.
  std::size_t threads = 0;
  /// A run on host memory builds all its programs first, side by side. Without this, under "auto", the host
  /// runs it if that is sooner.
  bool waits_for_builds = false;
  /// Is called before each program is compiled, on any thread.
  std::function<void()> before_building{};
};

/// Counts since a context was opened.
struct Statistics {
  std::size_t programs_built = 0;   ///< compiled from source
  std::size_t programs_loaded = 0;  ///< taken from the disk cache
  std::size_t peak_memory = 0;      ///< bytes of device memory
  std::size_t runs_on_host = 0;     ///< in place of the context's device
};

/// Drops the builds that wait in the background, and waits for one that is under way. This happens by itself
/// when the main thread ends the process. Call it before exit() on another thread, and before unloading the
/// library.
void stop_background_builds();

/// Pixels in a device's memory. Copies of a DeviceImage share them, and keep their context open.
class DeviceImage {
 public:
  const Shape& shape() const;
  /// The same pixels, with their last channel taken for opacity or not.
  DeviceImage with_alpha(bool alpha) const;

 private:
  friend struct detail::Access;
  friend class Context;
  DeviceImage() = default;

  std::shared_ptr<detail::Engine> engine_;
  std::shared_ptr<const detail::Plane> plane_;
};

/// An open device with its built programs. Copies share it, and so may threads.
/// Every call but Pipeline::submit() and enqueue() has finished on the device when it returns.
class Context {
 public:
  Context() : Context(ContextOptions{}) {}
  explicit Context(const ContextOptions& options);

  const DeviceInfo& device() const;
  Statistics statistics() const;

  /// The names that RunOptions::schedule may take on this device. They may change between releases.
  std::vector<std::string> schedules() const;
  /// Likewise for RunOptions::method.
  std::vector<std::string> methods() const;

  /// Where its .cl files are read from. Empty for the copy inside the library.
  std::filesystem::path kernel_dir() const;
  /// Those of them that are not as the library was built with.
  std::vector<std::string> edited_sources() const;

  /// The samples start uninitialised.
  DeviceImage allocate(const Shape& shape) const;
  DeviceImage upload(ConstView image) const;
  Image download(const DeviceImage& image) const;
  void download(const DeviceImage& image, View out) const;

 private:
  friend struct detail::Access;
  friend class DeviceImage;
  explicit Context(std::shared_ptr<detail::Engine> engine) : engine_(std::move(engine)) {}

  std::shared_ptr<detail::Engine> engine_;
};

}  // namespace clfilter
