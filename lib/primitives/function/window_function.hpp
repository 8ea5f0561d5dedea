// A function of a window: a user's, or one of ours on the same contract (cl/program).
#pragma once

#include "primitives/window.hpp"

namespace clfilter::detail {

/// One of our filters.
struct BuiltInFunction {
  const char* file;
  const char* name;
  WindowFunction on_host;
  double cost;                               ///< Multiply-adds for each pixel of the window, or their like.
  int trips;                                 ///< The most loops over the window.
  bool makes_a_trip_for_each_value = false;  ///< Then the two numbers above are those of one value.
};

struct WindowProgram {
  const char* name;  ///< For reports.
  std::variant<BuiltInFunction, UserFilter> function;
  Footprint footprint;
  Border border;
  std::vector<double> parameters{};  ///< A user's in the order of their names. Ours have up to four.
  bool keeps_alpha = false;
  bool keeps_missing = false;
  std::optional<std::size_t> reported_with{};
  std::vector<double> lookup{};  ///< A user's table.
  int unseen_channels = 0;       ///< As in cl/program/taps.cl.

  // add_window_program() fills in the rest.
  SampleType real{};
  Shape whole{};  ///< Of the input.
  /// Whether the image is a column that is filtered as a row. `footprint` is then the row's, and the function
  /// sees the column.
  bool is_turned = false;
  TableOwner tables = new_table_owner();

  /// How often one of ours may go through what BuiltInFunction counts.
  double repeats() const {
    const auto* ours = std::get_if<BuiltInFunction>(&function);
    if (ours == nullptr || !ours->makes_a_trip_for_each_value) return 1;
    return std::min(static_cast<double>(footprint.count()), size_of(whole.type) == 1 ? 256.0 : INFINITY);
  }
  Neighbourhood around() const { return Neighbourhood::of(footprint.size(), footprint.anchor(), border); }
  bool takes_channels_apart() const { return channels_at_once(whole) < whole.channels; }
  /// Whether it gets a program for its window, if the device has room for that.
  bool is_small() const { return longest_side(footprint.size()) <= 15 && !takes_channels_apart(); }
};

void window_function_on_host(Host& host, const WindowProgram& program, const Plane& in, const Plane& out);

}  // namespace clfilter::detail
