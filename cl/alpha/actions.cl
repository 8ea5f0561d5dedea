// The work on a pixel with alpha that comes before and after other filters. The host compiles this file
// too.
//
// A pixel whose alpha is 0 is *hidden*. x is the pixel of the first image, and y that of a second, which is
// the image before the filter. lib/primitives/alpha.hpp says what each action does with a, b and c.

// As AlphaWork::Action numbers them.
enum {
  PREMULTIPLY,
  UNPREMULTIPLY,
  HIDE,
  HIDE_WITH_ALPHA,
  COUNT_HIDDEN,
  ADD_CENTRE,
  RESTORE,
  COPY_ALPHA,
  SHARE_HIDDEN,
  SCALE
};

FUNCTION lanes colour_after(int action, lanes x, lanes x_alpha, lanes y, lanes y_alpha, lanes a, lanes b,
                            lanes c) {
  if (action == PREMULTIPLY || action == UNPREMULTIPLY) {
    // Worked out before the choice, so that a pixel's colours share the divisions and nothing branches.
    const lanes opacity = quotient(x_alpha, a);
    const lanes changed = action == PREMULTIPLY ? x * opacity : quotient(x, opacity) + c;
    if (action == PREMULTIPLY) return x_alpha == 0 ? ALL(0) : changed;
    return x_alpha > b ? changed : ALL(0);
  }
  if (action == HIDE || action == HIDE_WITH_ALPHA) return x_alpha == 0 ? a : x;
  if (action == COUNT_HIDDEN) return x_alpha == 0 ? ALL(0) : x - a;
  if (action == ADD_CENTRE) return y_alpha == 0 ? y : (x_alpha == 0 ? x : fma(y - a, x_alpha, x)) + b;
  if (action == RESTORE) return y_alpha == 0 ? y : x;
  return action == SCALE ? fma(x, a, b) : x;
}

FUNCTION lanes alpha_after(int action, lanes x_alpha, lanes y_alpha, lanes a, lanes c) {
  if (action == HIDE_WITH_ALPHA) return a;
  if (action == COUNT_HIDDEN) return x_alpha == 0 ? ALL(1) : ALL(0);
  if (action == SHARE_HIDDEN) return y_alpha == 0 ? ALL(0) : x_alpha;
  if (action == ADD_CENTRE || action == RESTORE || action == COPY_ALPHA) return y_alpha;
  return action == SCALE ? x_alpha * c : x_alpha;
}
