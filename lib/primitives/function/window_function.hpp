// A function of a window: a user's, or one of ours on the same contract (cl/program).
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

/// What the colour under an alpha of 0 is replaced by, so that a tap can give the centre's for it. No image
/// has it. cl/program/taps.cl has it too.
constexpr float hidden_colour = -0x1.abcdeep126F;

/// A window as the host's copies of our filters see it. `Real` samples lie around `centre`.
template <class Real>
struct HostWindow {
  Real first, second;
  const Real* centre;
  std::array<Index, 4> steps;  ///< Samples to the next pixel along X, Y and Z, and to the next channel.
  std::array<int, 3> before, size;
  const char* mask;  ///< For each pixel of the window, whether it takes part.
  int channel, channels;
  bool keeps_alpha;
};

/// One of our filters.
struct BuiltInFunction {
  const char* file;
  const char* name;
  float (*in_floats)(const HostWindow<float>*);
  double (*in_doubles)(const HostWindow<double>*);
  double cost;  ///< Multiply-adds for each pixel of the window, or their like.
  int trips;    ///< The most loops over the window.
};

struct WindowProgram {
  const char* name;  ///< For reports.
  std::variant<BuiltInFunction, UserFilter> function;
  Footprint footprint;
  Border border;
  std::vector<double> parameters{};  ///< A user's in the order of their names. Ours have two.
  bool keeps_alpha = false;
  bool keeps_missing = false;
  std::optional<std::size_t> reported_with{};

  // add_window_program() fills in the rest.
  SampleType real{};
  Shape whole{};  ///< Of the input.
  /// Whether the image is a column that is filtered as a row. `footprint` is then the row's, and the function
  /// sees the column.
  bool is_turned = false;
  TableOwner tables = new_table_owner();

  Neighbourhood around() const { return Neighbourhood::of(footprint.size(), footprint.anchor(), border); }
  bool takes_channels_apart() const { return channels_at_once(whole) < whole.channels; }
  /// Whether it gets a program for its window, if the device has room for that.
  bool is_small() const { return longest_side(footprint.size()) <= 15 && !takes_channels_apart(); }
};

void window_function_on_host(Progress& progress, const WindowProgram& program, const Plane& in,
                             const Plane& out);

}  // namespace clfilter::detail
