// Each operation as data: its name, its parameters and its examples. The command's options and help, the man
// page, Python's functions and the cases of `check` and `tune` are all made from these.
#pragma once

#include <clfilter/options.hpp>

#include <limits>
#include <map>
#include <span>
#include <variant>

namespace clfilter {

/// A parameter's value. Text is read as the command reads it. A list of numbers may stand for a window
/// (width, height), an anchor or a region, and a whole number, a Window or a Kernel for a Footprint. The text
/// "@NAME" stands for Operand::named(). A length with a unit, as in "gaussian:1.5um", is always text.
using Setting =
    std::variant<bool, std::int64_t, double, std::string, std::vector<double>, Border, Border::Mode, Kernel,
                 Window, Footprint, Anchor, Rect, Operand, std::vector<Operand>, UserFilter, NamedNumbers>;
/// By parameter name. A parameter that is left out has its default.
using Settings = std::map<std::string, Setting, std::less<>>;

struct Parameter {
  /// What a value is, with its type in a Setting.
  enum class Kind {
    flag,             ///< bool
    count,            ///< std::int64_t, 0 or more
    number,           ///< double, finite, or a std::string of `choices`
    pair,             ///< std::vector<double> of two finite numbers, or a std::string of `choices`
    choice,           ///< std::string, one of `choices`
    border,           ///< Border
    weights,          ///< Kernel
    footprint,        ///< Footprint
    anchor,           ///< Anchor
    region,           ///< Rect, or a std::string of `choices`
    image,            ///< Operand
    image_or_number,  ///< Operand or double
    images,           ///< std::vector<Operand>
    sigma,            ///< std::vector<double>: one for all axes, or for X, Y and perhaps Z
    sigmas,           ///< std::vector<double> of several sigmas, or a std::string such as "1x1x0.5,2x2x1"
    size,             ///< std::vector<double> for X, Y and perhaps Z, or a std::string such as "800x"
    text,             ///< std::string, or a std::vector<double> in place of numbers with commas between them
    program,          ///< UserFilter
    assignments,      ///< NamedNumbers
    name,             ///< std::string, of a result
    expression,       ///< std::string
    table,  ///< std::string, the name of the table that the step gives. In the command it is a path.
  };

  /// The values that a number may have.
  struct Range {
    double lowest = -std::numeric_limits<double>::infinity();
    double highest = std::numeric_limits<double>::infinity();
    bool excludes_lowest = false;
    bool need_not_be_finite = false;
  };

  std::string name;  ///< Python's keyword. option_for() gives the command's option.
  Kind kind;
  std::string placeholder;  ///< What the help calls the value, such as "X,Y".
  std::string help;
  std::string
      default_text{};  ///< The default as it would be typed. Empty: none, or one that `help` describes.
  Range range{};
  std::vector<std::string> choices{};  ///< All the values of a choice. For other kinds, suggestions.
  bool takes_percents = false;         ///< A number or a pair may be a std::string such as "99%" or "1%,99%".

  /// Whether its text may be the name of a file that is read.
  bool may_name_file() const {
    return kind == Kind::image || kind == Kind::image_or_number || kind == Kind::images ||
           kind == Kind::weights || kind == Kind::footprint || kind == Kind::program;
  }
};

/// Whether the value is text with a unit of length, which becomes pixels only when a pipeline runs.
bool has_unit(const Parameter& parameter, const Setting& value);

/// A job on which an operation is tried.
struct Example {
  std::string name;
  /// Given an image of the input's shape, for the operations that take two.
  std::function<Settings(const Operand& like_the_input)> settings;
  /// Channels, type and alpha of each input to try. Each costs a program to build. One with a width is
  /// tried at its own size alone.
  std::vector<Shape> layouts;
  std::optional<SampleType> out{};
  bool under_every_schedule = false;  ///< For `check`, on the first layout.
  int rarity = 0;                     ///< For `tune`, which takes the lowest first.
  bool has_missing = false;           ///< For `check`: some samples are missing.
};

/// What a step does to the meaning of its image. The metadata of a result follows from this.
struct Effect {
  enum class Levels {
    picks,        ///< Each result is one of the samples, as from a median. Classes stay classes.
    keeps,        ///< Results are on the scale of the samples, as from a mean.
    differences,  ///< Results are differences of samples, as from a top-hat: an offset drops out.
    slopes,       ///< Likewise, without their sign, as from a gradient.
    computes,     ///< It depends on the settings, as for a weighted sum. The step works it out.
    /// Likewise, and its numbers are the user's own: it takes classes, and no change of type scales them.
    states,
    stretches,  ///< Results show the same picture on a new scale.
    masks,      ///< Results say yes or no.
    labels,     ///< Results are the numbers of objects.
    replaces,   ///< Results are something new.
    unknown,    ///< Results may be any of these, as from a user's program.
  };
  enum class Grid {
    keeps,     ///< Each result lies where a sample did. A crop and the border `valid` leave some out.
    moves,     ///< Results lie on another grid over the same scene, as after a resize.
    replaces,  ///< Results have no place in the image, as those of a matrix product.
  };

  Levels levels = Levels::replaces;
  Grid grid = Grid::keeps;
  /// For results that are on no scale of the input's: the type that the output then has by default.
  std::optional<SampleType> type{};
};

struct Operation {
  std::string name;    ///< In C++, Python and Dask.
  std::string option;  ///< The command's, such as "--kernel".
  std::string summary;
  std::string formula{};
  Effect effect{};
  bool uses_scale = false;              ///< The samples that it gives depend on an image's scale and offset.
  std::optional<Parameter> argument{};  ///< The value that follows the option, and the image in a call.
  std::vector<Parameter> options{};
  /// For `clfilter check`. Reports are compared by their names, so what a name stands for never changes.
  std::vector<Example> checks{};
  std::vector<Example> trials{};  ///< For tune().
  std::string group{};            ///< The kind of job that it is for, under which the help lists it.
  bool mixes_channels = false;    ///< A channel's result may depend on the others.
  /// It takes labels, and reads integers as they are, so that 32-bit ones do not call for f64.
  bool takes_labels = false;
  bool sets_range = false;  ///< Its results have a range of their own, so that a dark picture is no surprise.
  /// For one that mixes channels: whether a step with these settings takes each on its own after all.
  bool (*keeps_channels_apart)(const Settings& settings) = nullptr;

  bool gives_table() const { return argument && argument->kind == Parameter::Kind::table; }
  /// The argument or an option, or null.
  const Parameter* find(std::string_view parameter) const;
};

/// In the order of the help.
std::span<const Operation* const> operations();

}  // namespace clfilter
