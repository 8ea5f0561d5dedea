#pragma once

#include <clfilter/context.hpp>

namespace clfilter::apps {

/// Opens the device that a name leads to, by its id. So it does all its work itself, even if the name is
/// "auto".
inline Context open_alone(ContextOptions options) {
  Context found(options);
  if (options.device == found.device().id) return found;
  options.device = found.device().id;
  return Context(options);
}

}  // namespace clfilter::apps
