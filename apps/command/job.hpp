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
  /// "-" is standard input or output. Every error names a file. It gives the steps' tables.
  std::vector<DataTable> run(const std::string& in, const std::string& out, Format format,
                             const std::function<void(double)>& progress) const;

  /// Prints how run() would go.
  void explain(const std::string& in, std::optional<Format> format) const;

 private:
  /// `shows_time` is for --time.
  std::vector<DataTable> run_on(const std::function<std::unique_ptr<ImageReader>()>& open,
                                const std::string& in, const std::string& out, Format format,
                                const std::function<void(double)>& progress, bool shows_time) const;
  /// Each picture of standard input goes to standard output before the next is read.
  std::vector<DataTable> run_on_frames(Format format, const std::function<void(double)>& progress) const;
  /// Gives what --time shows of the stages.
  Report filter(ImageReader& reader, const std::string& in, const std::string& out, Format format,
                const std::function<void(double)>& progress, std::vector<DataTable>& tables) const;

  std::optional<SampleType> type_;
  ReadOptions reading_;
  std::vector<std::string> files_read_;
  FileOptions options_;
  bool timed_;
  bool batch_;
  bool any_grid_;
  bool sets_range_;  ///< A step chooses the range of the result.
  bool has_program_;
  /// A radar filter gets the file's samples, and no --domain says whether they are decibels.
  bool takes_powers_;
  Pipeline pipeline_;
  std::shared_future<Context> context_;
};

/// Each input to a file of its name in `folder`. Gives the exit status.
int run_batch(const Arguments& arguments, const std::filesystem::path& folder, const std::string& extension);

}  // namespace clfilter::apps
