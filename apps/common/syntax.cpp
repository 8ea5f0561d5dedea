#include "common/syntax.hpp"

#include <clfilter/files.hpp>

#include <cmath>

#include "common/table.hpp"

namespace clfilter::apps {
namespace {

Option option_of(const Parameter& parameter, std::string name, std::string help, std::string heading) {
  return {std::move(name),    parameter.placeholder, std::move(help),
          std::move(heading), parameter.choices,     parameter.may_name_file()};
}

/// Steps may share an option, which is then listed once. The help names those for which it differs from the
/// first's.
Option shared_option(const Parameter& usual) {
  Option option = option_of(usual, option_for(usual.name), describe(usual), step_options_heading);
  std::map<std::string, std::vector<std::string>> steps;
  for (const Operation* operation : operations()) {
    const auto own = std::ranges::find(operation->options, usual.name, &Parameter::name);
    if (own == operation->options.end() || describe(*own) == describe(usual)) continue;
    const bool differs_in_default_alone = own->help == usual.help && own->choices == usual.choices;
    steps[differs_in_default_alone ? words("the default is ", own->default_text)
                                   : words("it means: ", describe(*own))]
        .push_back(operation->option);
    std::ranges::copy_if(own->choices, std::back_inserter(option.choices), [&](const std::string& choice) {
      return std::ranges::count(option.choices, choice) == 0;
    });
  }
  for (const auto& [text, names] : steps) option.help += words(". After ", listed(names), " ", text);
  return option;
}

std::vector<Option> step_options() {
  std::vector<Option> options;
  for (const Operation* operation : operations()) {
    const std::string heading = words("Steps that ", operation->group);
    options.push_back(operation->argument
                          ? option_of(*operation->argument, operation->option, operation->summary, heading)
                          : Option{operation->option, "", operation->summary, heading});
  }
  options.insert(
      options.end(),
      {{"--as", "NAME", "Name the result so far. @NAME then stands wherever a second image does",
        chains_heading},
       {"--from", "@NAME", "Go on from a named result, or with @in from the input", chains_heading},
       {"--load", "NAME=FILE", "Read a second file, which @NAME then stands for", chains_heading, {}, true},
       {"--recipe", "FILE", "Take steps from a text file", chains_heading, {}, true},
       {"--linear", "", "Do all steps in linear light, from and to sRGB", chains_heading},
       {"--spacing", "SIZES",
        "The size of a pixel, as in 0.1x0.1x0.4um, or 'auto' for the file's. Sigmas and radii with a unit "
        "follow it, and distances are measured in its unit",
        chains_heading}});
  for (const Operation* operation : operations()) {
    for (const Parameter& parameter : operation->options) {
      if (std::ranges::count(options, option_for(parameter.name), &Option::name) == 0)
        options.push_back(shared_option(parameter));
    }
  }
  return options;
}

/// What the steps' arguments may be, where there is more to say than their names.
std::string argument_notes() {
  std::string notes;
  for (const Operation* operation : operations()) {
    if (!operation->argument ||
        (operation->argument->choices.empty() && operation->argument->kind != Parameter::Kind::size))
      continue;
    const std::string note =
        words(operation->argument->placeholder, ": ", describe(*operation->argument), ".\n");
    if (notes.find(note) == std::string::npos) notes += note;
  }
  return notes;
}

}  // namespace

std::string describe(const Parameter& parameter) {
  std::string text = parameter.help;
  // Where other values may be given too, the help ends by announcing several words, or names a single one.
  if (parameter.choices.size() > 1)
    text += words(parameter.kind == Parameter::Kind::choice ? "; it is " : ": ", listed(parameter.choices));
  if (const Parameter::Range& range = parameter.range; std::isfinite(range.highest))
    text += words("; it is ", range.excludes_lowest ? "above " : "from ", range.lowest,
                  range.excludes_lowest ? ", and at most " : " to ", range.highest);
  return parameter.default_text.empty() ? text : words(text, " (default ", parameter.default_text, ")");
}

Option device_option() {
  return {.name = "--device",
          .value = "D",
          .help = "auto, an id from 'clfilter devices', or part of a name (also CLFILTER_DEVICE)",
          .choices = {"auto", "nvidia", "amd", "intel", "pocl", "opencl", "cuda", "reference"}};
}

Option series_option() {
  return {"--series", "N", "Which image to read of a file that holds several, counting from 0"};
}

Option palette_option() {
  return {
      .name = "--palette",
      .value = "USE",
      .help =
          "What a file with a palette holds: classes or colours (default: classes in a map, else colours)",
      .choices = {"classes", "colours"}};
}

Syntax filter_syntax() {
  Syntax syntax{
      R"(Filters images, with the same bytes on every OpenCL and CUDA device.

Usage: clfilter IN OUT STEP... [OPTIONS]
       clfilter IN... --out-dir DIR [--format EXT] STEP... [OPTIONS]
       clfilter devices [--json]     list the devices
       clfilter info FILE...         show a file's axes, type and metadata
       clfilter kernel K             show how weights are understood
       clfilter check [OPTIONS]      compare devices, also on your own kernel
       clfilter tune [OPTIONS]       find a device's fastest schedules

IN is PNG, JPEG, TIFF, NIfTI, BMP, TGA, PBM, PGM, PPM or .npy. OUT is .png, .jpg, .tif, .nii, .nii.gz, .bmp,
.tga, .ppm or .npy. - is standard input or output. Steps run in the order given.)",
      step_options(),
      argument_notes() +
          R"(Sample pictures and kernel files, such as gauss7.txt, are in images/ of the source, and are
installed in share/clfilter/images.

Examples:
  clfilter in.png out.png --kernel gaussian:2
  clfilter in.png out.png --kernel '1 2 1; 2 4 2; 1 2 1' --normalize
  clfilter in.png edges.png --kernel gaussian:1.5 --kernel sobel-x --offset 128
  clfilter scan.png clean.png --srad 100 --roi 40,40,64,64
  clfilter heat.npy later.npy --stencil '0 1 0; 1 4 1; 0 1 0' --normalize --steps 1000 --border keep
  clfilter stack.npy smooth.npy --axes ZYX --median 3 --kernel gaussian:2x2x0.7
  clfilter radar.npy clean.npy --nodata -9999 --lee 7 --looks 4
  clfilter in.png flat.png --kernel gaussian:20 --as light --from @in --divide @light --rescale auto
  clfilter bands.tif ndvi.tif --calc '(x[3] - x[2]) / (x[3] + x[2])' --type f32
  clfilter *.jpg --out-dir small --linear --resize 1200x --unsharp 0.7
  clfilter stack.tif mask.tif --channel DAPI --gaussian 0.5um --threshold otsu
  clfilter stack.tif labels.tif --threshold otsu --label --measure cells.csv --values @in
  clfilter in.png out.png --program sharpen.cl --set amount=0.8
  clfilter *.jpg --out-dir clean --format png --median 3)"};
  syntax.hints = {{"--blur", "--kernel gaussian:SIGMA, as in --kernel gaussian:2"},
                  {"--smooth", "--kernel gaussian:SIGMA"},
                  {"--mean", "--kernel box:N"},
                  {"--box", "--kernel box:N"},
                  {"--sharpen", "--unsharp SIGMA, or --kernel sharpen"},
                  {"--sobel", "--gradient 0, or --kernel sobel-x"},
                  {"--edges", "--gradient SIGMA"},
                  {"--denoise", "--median F, --bilateral SPACE,RANGE or --nlm H"},
                  {"--despeckle", "--lee F, or --srad N"},
                  {"--gray", "--grey"},
                  {"--grayscale", "--grey"},
                  {"--otsu", "--threshold otsu"},
                  {"--zoom", "--resize SIZE"},
                  {"--channels", "--channel LIST"},
                  {"--invert", "--calc '255 - x'"},
                  {"--min", "--erode F"},
                  {"--max", "--dilate F"},
                  {"--tophat", "--top-hat F"}};
  const std::vector<std::string> formats{"png", "jpg", "tif", "nii", "nii.gz", "bmp", "tga", "ppm", "npy"};
  std::vector<std::string> types(sample_types.size());
  std::ranges::transform(sample_types, types.begin(), &SampleTraits::name);
  std::erase(types, to_string(SampleType::bf16));  // No file holds it.
  syntax.options.insert(
      syntax.options.end(),
      {{"--out-dir", "DIR", "Write each input to a file of its name in DIR"},
       {"--tables-only", "", "All files are inputs, and only the tables of --measure are written"},
       {.name = "--format",
        .value = "EXT",
        .help = "The format for --out-dir or standard output: " + listed(formats),
        .choices = formats},
       {.name = "--type",
        .value = "T",
        .help = words("The output's samples: ", listed(types),
                      " (default: the input's; i32 for labels, f32 for distances)"),
        .choices = types},
       {"--axes", "LETTERS",
        "The axes of .npy arrays and of a TIFF's pages, such as ZYX or TCYX. X, Y and Z are filtered; C "
        "(channels) and T (time) are not"},
       series_option(),
       palette_option(),
       {"--any-grid", "",
        "Combine two maps or scans pixel by pixel, though they do not lie in the same place"},
       {"--nodata", "V",
        "The value of missing samples, which take no part: a number, nan or none (default: each file's own)"},
       {"--out-nodata", "V",
        "The value of the output's missing samples (default: the input's, or another value if valid results "
        "could equal it)"},
       {"--fill", "", "Give missing samples a value where their window has one"},
       {"--quality", "N", "JPEG: 1 to 100 (default " + std::to_string(WriteOptions{}.quality) + ")"},
       {"--compression", "N",
        "PNG, TIFF and .nii.gz: 0 to 9 (default " + std::to_string(WriteOptions{}.compression) + ")"},
       {"--tile", "N", "TIFF: write tiles of N x N pixels, where N is a multiple of 16"},
       {"--cog", "", "TIFF: write a cloud-optimised GeoTIFF, with overviews and by default tiles of 512"},
       {"--strip", "", "Drop the colour profile, the resolution, EXIF, XMP and other texts"},
       device_option(),
       {"--max-memory", "SIZE", "Device memory to stay within, such as 64M or 2G"},
       {"--threads", "N", "The threads that filter on the host (default: CLFILTER_THREADS, else all cores)"},
       {"--time", "", "Show the device, the method and the time of each stage"},
       {"--explain", "", "Show the methods, launches and memory that the job would take, and do nothing"},
       {"--version", "", "Print the version and the backends"}});
  return syntax;
}

}  // namespace clfilter::apps
