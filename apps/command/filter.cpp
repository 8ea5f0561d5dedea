#include <unistd.h>

#include <iostream>

#include "command/job.hpp"
#include "command/steps.hpp"
#include "command/terminal.hpp"

namespace clfilter::apps {
namespace {

Syntax filter_syntax() {
  Syntax syntax{R"(Filters images, with the same bytes on every OpenCL and CUDA device.

Usage: clfilter IN OUT STEP... [OPTIONS]
       clfilter IN... --out-dir DIR [--format EXT] STEP... [OPTIONS]
       clfilter devices [--json]     list the devices
       clfilter kernel K             show how weights are understood
       clfilter check [OPTIONS]      compare each device with the reference
       clfilter tune [OPTIONS]       find a device's fastest schedules

IN is PNG, JPEG, BMP, TGA, PBM, PGM, PPM or .npy. OUT is .png, .jpg, .bmp, .tga or .npy.
- is standard input or output.)",
                step_options(),
                R"(K is a text or .npy file, weights such as '1 2 1; 2 4 2; 1 2 1', or a preset:
gaussian:SIGMA[,SIZE], box:N, ones:N, sobel-x, sobel-y, laplacian, sharpen, emboss.
Sample pictures and kernel files, such as gauss7.txt, are in images/ of the source, and are
installed in share/clfilter/images.

Examples:
  clfilter in.png out.png --kernel gaussian:2
  clfilter in.png out.png --kernel '1 2 1; 2 4 2; 1 2 1' --normalize
  clfilter in.png edges.png --kernel gaussian:1.5 --kernel sobel-x --offset 128
  clfilter scan.png clean.png --srad 100 --roi 40,40,64,64
  clfilter heat.npy later.npy --stencil '0 1 0; 1 4 1; 0 1 0' --normalize --steps 1000 --border keep
  clfilter *.jpg --out-dir clean --format png --median 3)"};
  syntax.options.insert(
      syntax.options.end(),
      {{"--out-dir", "DIR", "Write each input to a file of its name in DIR"},
       {"--format", "EXT", "The format for --out-dir or standard output: png, jpg, bmp, tga or npy"},
       {"--type", "T", "The output's samples: u8, u16, f32 or f64 (default: the input's)"},
       {"--quality", "N", "JPEG: 1 to 100 (default 90)"},
       {"--compression", "N", "PNG: 0 to 9 (default 1)"},
       device_option(),
       {"--max-memory", "SIZE", "Device memory to stay within, such as 64M or 2G"},
       {"--time", "", "Show the device, the method and the time of each stage"},
       {"--version", "", "Print the version and the backends"}});
  return syntax;
}

std::string read_extension(const std::string& text) {
  std::string extension = words(text.starts_with('.') ? "" : ".", text);
  format_of(words("*", extension));
  return extension;
}

Format output_format(const std::string& out, const std::string& extension) {
  if (out == "-" && isatty(STDOUT_FILENO) != 0)
    throw UsageError("standard output is a terminal; send it to a file or a program");
  if (out == "-") return extension.empty() ? Format::png : format_of(words("*", extension));
  if (!extension.empty())
    throw UsageError("--format goes with --out-dir or -; OUT's extension gives its format");
  try {
    return format_of(out);
  } catch (const InvalidArgument& error) {
    throw UsageError(error.what());
  }
}

/// So that long work does not end at a mistyped name.
void require_folder_of(const std::filesystem::path& out) {
  if (std::error_code error;
      out.has_parent_path() && !std::filesystem::is_directory(out.parent_path(), error)) {
    throw FileError(words(out.string(), ": cannot write: there is no folder ", out.parent_path().string(),
                          "; make it first"));
  }
}

}  // namespace

int filter_command(Words line) {
  const std::optional<Arguments> arguments = Arguments::parse(filter_syntax(), line);
  if (!arguments) return 0;
  if (arguments->has("--version")) {
    std::cout << "clfilter " << version() << "\nbackends:";
    for (const std::string& backend : backends()) std::cout << " " << backend;
    std::cout << "\n";
    return 0;
  }

  const std::vector<std::string>& files = arguments->files;
  const bool batch = arguments->has("--out-dir");
  if (!batch && files.size() > 2)
    throw UsageError(
        words("there are ", files.size(), " files; give IN and OUT, or several inputs and --out-dir DIR"));
  if (files.size() < (batch ? 1 : 2))
    throw UsageError(
        batch ? "--out-dir needs input files"
              : "give IN, OUT and a step, as in 'clfilter in.png out.png --kernel gaussian:2'; see --help");
  if (!has_steps(*arguments) && !arguments->has("--type"))
    throw UsageError("there is no step; add one, such as --kernel gaussian:2; see --help");
  const std::string extension = arguments->get("--format", read_extension).value_or("");
  if (batch) return run_batch(*arguments, arguments->text("--out-dir"), extension);

  const Format format = output_format(files[1], extension);
  const Job job(*arguments);
  require_folder_of(files[1]);
  ProgressBar bar("filtering");
  job.run(files[0], files[1], format, [&](double done) { bar.show(done); });
  return 0;
}

}  // namespace clfilter::apps
