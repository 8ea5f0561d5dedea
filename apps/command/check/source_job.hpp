// A user's own OpenCL kernel with its arguments, as `check --source` is given them.
#pragma once

#include <clfilter/clfilter.hpp>

#include "common/arguments.hpp"

namespace clfilter::apps {

struct KernelArgument {
  enum class Kind { in, inout, out, image, image_out, local, sampler, number };

  bool is_buffer() const { return kind == Kind::in || kind == Kind::inout || kind == Kind::out; }
  bool is_image() const { return kind == Kind::image || kind == Kind::image_out; }
  bool is_output() const { return kind == Kind::inout || starts_unwritten(); }
  bool starts_unwritten() const { return kind == Kind::out || kind == Kind::image_out; }

  std::string text;  ///< As it was typed.
  Kind kind = Kind::number;
  Shape shape{};                   ///< Of a buffer or an image.
  std::vector<std::byte> bytes{};  ///< Their samples, if they start with some; or those of a number.
  std::size_t local_bytes = 0;
  bool is_float = false;   ///< Of a number.
  bool is_linear = false;  ///< Of a sampler.
};

struct SourceJob {
  /// Reads the files. Throws UsageError for what can be seen to be wrong without a device.
  explicit SourceJob(const Arguments& given);

  /// Of the case for an argument, or without one for the whole kernel. It stands for the source, the sizes
  /// and all inputs, so that reports of other jobs are never compared with it.
  std::string case_name(std::optional<std::size_t> argument = {}) const;
  std::vector<std::size_t> outputs() const;

  std::string file, source, entry, options;
  std::vector<std::size_t> global, local;  ///< `local` is empty if the driver chooses.
  std::vector<KernelArgument> arguments;

 private:
  std::string fingerprint_;
};

/// The samples of a picture, a .npy array or a kernel file, as rows without slices or alpha.
Image read_samples(const std::string& file);
/// The same values in another type, rounded and saturated.
Image converted(const Image& image, SampleType type);

/// What a driver says of one of a kernel's parameters.
struct Declared {
  enum class Space { value, global, constant, local };

  Space space;
  std::string type, name;  ///< The type is as in "float4*".
  bool is_read_only;
};

/// Throws UsageError, with the kernel's signature, unless the arguments suit it. `declared` is empty if the
/// driver gives only their count.
void require_suitable(const SourceJob& job, const std::string& entry, std::size_t count,
                      std::span<const Declared> declared);

}  // namespace clfilter::apps
