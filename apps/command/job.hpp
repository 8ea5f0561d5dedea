#pragma once

#include <future>

#include "command/commands.hpp"

namespace clfilter::apps {

/// What a command line does to each file. Threads may share it.
class Job {
 public:
  /// The device opens in the background, while files are decoded.
  explicit Job(const Arguments& arguments);
  /// Leaves the device open until the process ends: PoCL takes 0.2 s to free a compiler that it has used.
  ~Job();

  /// Throws what keeps the device from opening.
  const Context& context() const { return context_.get(); }
  /// "-" is standard input or output. Every error names a file.
  void run(const std::string& in, const std::string& out, Format format,
           const std::function<void(double)>& progress) const;

 private:
  /// With the missing samples of an input.
  Pipeline pipeline_for_input() const;
  void write(const Image& image, const std::string& out, Format format) const;

  std::optional<SampleType> type_;
  std::string axes_;
  WriteOptions writing_;
  bool timed_;
  bool batch_;
  bool sets_range_;  ///< A step maps the result to its type's range.
  bool names_nodata_;
  std::optional<double> nodata_;
  bool fills_;
  Pipeline pipeline_;
  std::shared_future<Context> context_;
};

/// Each input to a file of its name in `folder`. Gives the exit status.
int run_batch(const Arguments& arguments, const std::filesystem::path& folder, const std::string& extension);

}  // namespace clfilter::apps
