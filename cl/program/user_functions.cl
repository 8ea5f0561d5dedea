// What a user's filter calls by these names without their "clfilter_", unless it has functions of its own
// under them (lib/lowering/user_source.cpp).

FUNCTION real clfilter_sqrt(real x) { return square_root(x); }
FUNCTION real clfilter_exp(real x) { return exponential(x); }
FUNCTION real clfilter_log(real x) { return logarithm(x); }
FUNCTION real clfilter_log10(real x) { return logarithm_10(x); }
FUNCTION real clfilter_pow(real x, real y) { return power(x, y); }
FUNCTION real clfilter_sin(real x) { return turned_sine(x, 0); }
FUNCTION real clfilter_cos(real x) { return turned_sine(x, 1); }
FUNCTION real clfilter_atan2(real y, real x) { return angle_of(y, x); }
FUNCTION real clfilter_hypot(real x, real y) { return hypotenuse(x, y); }

FUNCTION int clfilter_lookup_size(const Window* w) { return w->clfilter_taps.geometry.lookup_size; }

FUNCTION real clfilter_lookup(const Window* w, int index) {
  return (uint)index < (uint)clfilter_lookup_size(w) ? w->clfilter_taps.numbers[index] : NAN;
}
