// Finds what is wrong with a user's kernel, by running it on memory that was filled in different ways.

#include <cstring>

#include "command/check/check.hpp"
#include "command/check/guarded_kernel.hpp"
#include "platform/system.hpp"

namespace clfilter::apps {
namespace {

// As floats, the first is tiny and negative, and the second huge. So a stray read shows under any weight.
constexpr std::byte usual_byte{0xa5}, other_byte{0x7e};
constexpr int repeats = 4;
constexpr std::size_t most_bytes_in_report = std::size_t{16} << 20;

Image image_left(const Aftermath& left, const Shape& shape) {
  return Image(ConstView(left.bytes.data(), shape));
}

std::string place_of(std::size_t sample, const Shape& shape) {
  if (shape.height == 1 && shape.channels == 1) return words("sample ", sample);
  return words("sample ", sample, " (x ", sample / shape.channels % shape.width, ", y ",
               sample / shape.row_samples(), ")");
}

/// What is known of one buffer or image, after each run.
class Evidence {
 public:
  Evidence(const KernelArgument& argument, const Aftermath& first, const Tolerance& tolerance)
      : argument_(argument), first_(image_left(first, argument.shape)), tolerance_(tolerance) {
    see_any_run(first);
    // Devices would agree on these, and that would show nothing.
    if (argument.kind == KernelArgument::Kind::inout && first.bytes == argument.bytes) {
      add_finding("unchanged", "the kernel changes none of it; if that is meant, give it as in:");
    } else if (argument.is_output() && is_all_nan(first_)) {
      add_finding("all NaN", "every result is NaN");
    }
  }

  void see_repeat(const Aftermath& left) {
    see_any_run(left);
    note_difference(
        left, "unsteady",
        "change from run to run, as they do in a race, or when the kernel reads far beyond a buffer");
  }

  void see_other_guards(const Aftermath& left) {
    see_any_run(left);
    if (!has("unsteady"))
      note_difference(left, "reads outside",
                      "depend on memory outside the buffers, so the kernel reads beyond one");
  }

  void see_other_outputs(Aftermath left) {
    see_any_run(left);
    const Shape& shape = argument_.shape;
    const std::size_t size = size_of(shape.type);
    const auto is_filled = [&](const std::byte* sample, std::byte with) {
      return std::count(sample, sample + size, with) == static_cast<std::ptrdiff_t>(size);
    };
    Samples unwritten(shape);
    for (std::size_t k = 0; argument_.starts_unwritten() && k < shape.bytes(); k += size) {
      if (!is_filled(first_.row(0) + k, usual_byte) || !is_filled(&left.bytes[k], other_byte)) continue;
      unwritten.add(k / size);
      std::fill_n(&left.bytes[k], size, usual_byte);
    }
    note(unwritten, "unwritten", "are left unwritten");
    if (!has("unsteady"))
      note_difference(left, "reads output",
                      "depend on what an output held before; if that is meant, give it as inout:");
  }

  const Image& image() const { return first_; }
  /// Its status and its findings.
  Json result() const {
    if (kinds_.empty()) return {{"status", "same"}};
    Json result{{"status", "failed"}, {"findings", kinds_}, {"error", joined(messages_, "; ")}};
    if (!map_.empty()) result["map"] = map_;
    return result;
  }

 private:
  struct Samples {
    explicit Samples(const Shape& shape) : map(shape) {}
    void add(std::size_t sample) {
      if (count++ == 0) first = sample;
      map.mark(sample);
    }

    SampleMap map;
    std::size_t count = 0, first = 0;
  };

  bool has(const std::string& kind) const { return std::ranges::count(kinds_, kind) != 0; }

  void add_finding(const char* kind, const char* message) {
    kinds_.emplace_back(kind);
    messages_.emplace_back(message);
  }

  void see_any_run(const Aftermath& left) {
    const auto size = static_cast<std::ptrdiff_t>(size_of(argument_.shape.type));
    const auto sample_at_byte = [&](std::ptrdiff_t at) { return (at < 0 ? at - size + 1 : at) / size; };
    if (left.stray_writes && !has("writes outside")) {
      kinds_.emplace_back("writes outside");
      messages_.push_back(words("the kernel writes outside this buffer of ", std::ssize(left.bytes) / size,
                                " samples, from sample ", sample_at_byte(left.stray_writes->first),
                                " to sample ", sample_at_byte(left.stray_writes->second)));
    }
    if (argument_.is_output() || has("changes input") || !argument_.is_buffer() ||
        left.bytes == argument_.bytes)
      return;
    add_finding("changes input", "the kernel changes this input; if that is meant, give it as inout:");
  }

  void note_difference(const Aftermath& left, const char* kind, const char* what) {
    if (!argument_.is_output()) return;
    Samples changed(argument_.shape);
    compare(image_left(left, argument_.shape), first_, tolerance_, [&](std::size_t k) { changed.add(k); });
    note(changed, kind, what);
  }

  void note(const Samples& samples, const char* kind, const char* what) {
    if (samples.count == 0 || has(kind)) return;
    kinds_.emplace_back(kind);
    messages_.push_back(
        words(samples.count, " samples, from ", place_of(samples.first, argument_.shape), " on, ", what));
    if (map_.empty()) map_ = samples.map.rows();
  }

  const KernelArgument& argument_;
  Image first_;
  Tolerance tolerance_;
  std::vector<std::string> kinds_, messages_, map_;
};

std::map<std::size_t, Evidence> gather_evidence(GuardedKernel& kernel, const SourceJob& job,
                                                const Tolerance& tolerance) {
  const auto run = [&](std::byte outputs, std::byte guards) {
    tell({{"begins", "a run of the kernel"}, {"done", 0.5}});
    return kernel.run({outputs, guards});
  };
  std::map<std::size_t, Evidence> all;
  std::vector<Aftermath> left = run(usual_byte, usual_byte);
  for (std::size_t k = 0; k < left.size(); ++k) {
    if (!left[k].bytes.empty()) all.try_emplace(k, job.arguments[k], left[k], tolerance);
  }
  for (int round = 0; round < repeats; ++round) {
    left = run(usual_byte, usual_byte);
    for (auto& [k, evidence] : all) evidence.see_repeat(left[k]);
  }
  left = run(other_byte, usual_byte);
  for (auto& [k, evidence] : all) evidence.see_other_outputs(left[k]);
  left = run(usual_byte, other_byte);
  for (auto& [k, evidence] : all) evidence.see_other_guards(left[k]);
  return all;
}

/// Where a worker leaves an output.
std::filesystem::path output_path(const std::filesystem::path& shared, const std::string& hash,
                                  std::size_t argument) {
  return shared / words(argument, "-", hash, ".tif");
}

std::optional<Expected> expected_output(const Arguments& arguments, const SourceJob& job) {
  if (!arguments.has("--expect")) return std::nullopt;
  if (job.outputs().empty()) throw UsageError("--expect needs an output among the --arg");
  const Shape& shape = job.arguments[job.outputs()[0]].shape;
  const Image given = converted(*arguments.get("--expect", read_samples), shape.type);
  if (given.shape().bytes() != shape.bytes())
    throw UsageError(words("--expect: the file is ", to_string(given.shape()), ", but the first output ",
                           to_string(shape)));
  return Expected{Image(ConstView(given.row(0), shape)), arguments.text("--expect")};
}

}  // namespace

void require_sound_source(const Arguments& arguments) {
  arguments.require_no_files();
  const SourceJob job(arguments);
  expected_output(arguments, job);
  if (!arguments.has("--save") || job.outputs().empty()) return;
  try {
    require_writable(format_of(as_path(arguments.text("--save"))), job.arguments[job.outputs()[0]].shape, {});
  } catch (const Error& error) {
    throw UsageError(words("--save: a .npy file holds any output, and this one does not: ", error.what()));
  }
}

void run_source_worker(const Arguments& arguments, const Context& context) {
  const SourceJob job(arguments);
  const std::filesystem::path shared = std::filesystem::absolute(as_path(arguments.text("--worker")));
  // So that the compiler finds the files that the source includes.
  std::filesystem::current_path(std::filesystem::absolute(as_path(job.file)).parent_path());
  // A kernel that prints for ever must not look alive.
  discard_standard_output();
  Json whole{{"case", job.case_name()}, {"schedule", ""}, {"status", "same"}};
  std::vector<Json> results;
  try {
    tell({{"begins", "the build"}, {"done", 0}});
    GuardedKernel kernel(context, job);
    for (const auto& [k, evidence] : gather_evidence(kernel, job, tolerance_in(arguments))) {
      Json result{{"case", job.case_name(k)}, {"schedule", ""}, {"argument", job.arguments[k].text}};
      result.update(evidence.result());
      if (job.arguments[k].is_output()) {
        result["hash"] = hash_of(evidence.image());
        write_image(output_path(shared, result["hash"], k), evidence.image(), {.compression = 0});
      }
      if (job.arguments[k].is_output() || is_fault(result)) results.push_back(result);
    }
    whole.update({{"ms", kernel.milliseconds()}, {"copy_ms", kernel.milliseconds_of_a_copy()}});
  } catch (const Unsupported& error) {
    whole.update({{"status", "unsupported"}, {"error", error.what()}});
  } catch (const DeviceError& error) {
    whole.update({{"status", "failed"}, {"error", error.what()}});
  }
  tell({{"result", whole}});
  for (const Json& result : results) tell({{"result", result}});
}

void judge_source(Json& report, const Arguments& arguments, const std::filesystem::path& shared) {
  const SourceJob job(arguments);
  std::vector<std::string> line{job.file};
  for (const auto& [name, value, is_flag, recipe] : arguments.options) {
    if (name == "--entry" || name == "--global" || name == "--local" || name == "--options" ||
        name == "--arg")
      line.push_back(words(name, " ", value));
  }
  report["job"] = joined(line, " ");
  if (arguments.has("--expect")) report["expect"] = arguments.text("--expect");
  Json outputs = Json::object();
  for (const std::size_t k : job.outputs()) {
    std::vector<Rival> rivals;
    for (Json& device : report["devices"]) {
      for (Json& result : device["results"]) {
        if (result["case"] != job.case_name(k)) continue;
        const Image stored = read_image(output_path(shared, result["hash"], k));
        const Image image(ConstView(stored.row(0), job.arguments[k].shape));
        rivals.push_back({&result, device["id"], image});
        if (image.shape().bytes() <= most_bytes_in_report)
          outputs[result["case"].get<std::string>()][result["hash"].get<std::string>()] = as_json(image);
      }
    }
    const bool is_first = k == job.outputs()[0];
    judge(rivals, is_first ? expected_output(arguments, job) : std::nullopt, tolerance_in(arguments));
    if (is_first && arguments.has("--save") && !rivals.empty())
      write_image(as_path(arguments.text("--save")), rivals[0].image.value());
  }
  report["outputs"] = std::move(outputs);
}

}  // namespace clfilter::apps
