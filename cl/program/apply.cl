// Calls the filter for one sample, or one vector.
//
// FILTER         the function, where it is one of ours. A user's comes after all our files.
// PARAMETERS     a row for each, with its number.
// KEEPS_MISSING  whether a NaN stays one, whatever the filter makes of it.
// KEEPS_ALPHA    whether the last channel is copied, and hidden colours too.

#ifndef FILTER
#define FILTER filter
FUNCTION real filter(const Window* w);
#endif

FUNCTION lanes apply_filter(Taps taps, ParameterValues values) {
#define VALUE_OF_PARAMETER(k, b, c, d) values.at[k],
  const Window window = {PARAMETERS(VALUE_OF_PARAMETER) taps};
  lanes result = FILTER(&window);
  const lanes centre = *(const TAP_SPACE loose_lanes*)taps.centre[0];
  if (KEEPS_MISSING) result = centre == centre ? result : centre;
  if (!KEEPS_ALPHA) return result;
  if (CHANNELS_APART && channel(&window) == all_channels(&window) - 1) return centre;
  if (!CHANNELS_APART) result = channels_from(taps.x, CHANNELS) == ALL(CHANNELS - 1) ? centre : result;
  return centre == ALL(HIDDEN_COLOUR) ? centre : result;
}

#define FOR_EACH_INPUT(k) \
  UNROLL                  \
  for (int k = 0; k < INPUTS; k++)

// A program's arguments have room for four inputs.
#define ONE_OF_FOUR(k, name) \
  (INPUTS == 1 || (k) == 0 ? name##0 : (k) == 1 ? name##1 : (k) == 2 ? name##2 : name##3)
