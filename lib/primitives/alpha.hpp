// The work before and after a filter on an image with alpha (cl/alpha/actions.cl). A pixel whose alpha is 0
// is *hidden*, and its colour must not reach the others.
#pragma once

#include "graph/filter.hpp"

namespace clfilter::detail {

struct AlphaWork {
  /// Those from `add_centre` to `copy_alpha` take their alpha from a second image, the one before the filter.
  enum class Action {
    premultiply,      ///< Multiplies colour by alpha / a.
    unpremultiply,    ///< Divides it again, and adds c. Where alpha is at most b, colour is 0.
    hide,             ///< Gives hidden pixels the colour a.
    hide_with_alpha,  ///< Likewise, and makes all alpha a.
    count_hidden,     ///< Takes a from visible colours. Hidden ones become 0, and alpha says which they are.
    add_centre,       ///< After a sum of that: adds the centre's colour for the hidden pixels' weight, and b.
    restore,          ///< Gives hidden pixels their colour back.
    copy_alpha,
    share_hidden,  ///< Hides the pixels that are hidden in a second image.
    scale,         ///< Colour becomes a * colour + b, and alpha c * alpha.
  };

  Action action;
  double a = 0, b = 0, c = 0;
};

/// Where channels have become frames, `frames_each` of those make a pixel.
void alpha_on_host(Host& host, SampleType real, std::size_t frames_each, const AlphaWork& work, ConstView in,
                   ConstView second, View out);

/// With the border's constant as the unit, that constant is its own premultiplied value.
inline double premultiplying_unit(double constant, double opaque) {
  return constant > 0x1p-20 && constant < 0x1p20 ? constant : opaque;
}

}  // namespace clfilter::detail
