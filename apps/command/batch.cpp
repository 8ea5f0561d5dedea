#include <atomic>
#include <map>

#include "command/job.hpp"
#include "command/steps.hpp"
#include "command/tables.hpp"
#include "command/terminal.hpp"
#include "common/threads.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

namespace fs = std::filesystem;

/// Without an extension given, it keeps the input's, or takes .png for PBM, PGM, PPM and names without one.
fs::path output_name(const fs::path& in, const std::string& extension) {
  fs::path name = in.filename();
  // An extension such as .ome.tif replaces both of its parts.
  if (extension.starts_with(".ome.") && name.stem().extension() == ".ome") name = name.stem();
  // So does any extension with .nii.gz.
  if (!extension.empty() && name.stem().extension() == ".nii") name = name.stem();
  if (!extension.empty()) return name.replace_extension(extension);
  try {
    return format_of(name) != Format::ppm ? name : name.replace_extension(".png");
  } catch (const InvalidArgument&) {
    return name.replace_extension(".png");
  }
}

std::vector<fs::path> name_outputs(const Arguments& arguments, const fs::path& folder,
                                   const std::string& extension) {
  std::map<FileIdentity, std::string> inputs;
  for (const std::string& name : files_read(arguments)) {
    if (const auto identity = identity_of(as_path(name))) inputs.emplace(*identity, name);
  }

  std::vector<fs::path> outputs;
  std::map<fs::path, std::string> sources;
  std::map<FileIdentity, fs::path> replaced;
  for (const std::string& in : arguments.files) {
    if (in == "-") throw UsageError("--out-dir needs inputs with names, not standard input");
    const fs::path out = folder / output_name(as_path(in), extension);
    if (const auto [other, fresh] = sources.emplace(comparable_name(file_behind(out)), in); !fresh) {
      throw UsageError(words(other->second, " and ", in, " would both become ", file_behind(out).string(),
                             "; rename one, or run them apart"));
    }
    // A name such as new/../photos leads to an input only once its folders are made.
    for (const auto& identity : {identity_of(out), identity_of(file_behind(out))}) {
      if (!identity) continue;
      if (const auto [other, fresh] = replaced.emplace(*identity, out); !fresh && other->second != out) {
        throw UsageError(words(other->second.string(), " and ", out.string(),
                               " are links to one file; remove one, or choose another --out-dir"));
      }
      if (!inputs.contains(*identity)) continue;
      throw UsageError(
          words(out.string(), " would replace the input ", inputs[*identity], "; choose another --out-dir"));
    }
    outputs.push_back(out);
  }
  return outputs;
}

}  // namespace

int run_batch(const Arguments& arguments, const fs::path& folder, const std::string& extension) {
  const bool writes_images = !arguments.has("--tables-only");
  const std::vector<fs::path> outputs = writes_images ? name_outputs(arguments, folder, extension)
                                                      : std::vector<fs::path>(arguments.files.size());
  const Job job(arguments);
  TableFiles tables(arguments);
  std::error_code error;
  if (writes_images) fs::create_directories(folder, error);
  if (error) throw FileError(words(folder.string(), ": cannot make the folder: ", error.message()));

  ProgressBar bar(words(outputs.size(), " files"));
  std::atomic<double> done = 0;
  std::atomic<bool> failed = false;
  // Each thread takes a file from end to end, so that the stages overlap and one image a thread is in memory.
  share_out(outputs.size(), std::clamp(std::thread::hardware_concurrency(), 2U, 8U), [&](std::size_t k) {
    const auto count = static_cast<double>(outputs.size());
    try {
      const std::string& in = arguments.files[k];
      const auto show = [&](double part) { bar.show((done + part) / count); };
      tables.add(
          in, job.run(in, outputs[k].string(), writes_images ? format_of(outputs[k]) : Format::tiff, show));
    } catch (const Error& fault) {
      job.context();  // Without a device, the whole batch ends with one message.
      say(fault.what());
      failed = true;
    }
    bar.show((done += 1) / count);
  });
  const Uninterrupted whole;
  tables.write();
  return failed ? 1 : 0;
}

}  // namespace clfilter::apps
