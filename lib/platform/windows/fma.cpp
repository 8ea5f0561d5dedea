// MinGW-w64's own fma() and fmaf() round twice. These take their place, and call those of Windows' Universal
// C Runtime.

#ifdef __MINGW32__

#include <cmath>

#include "platform/process.hpp"

namespace {

template <class Real>
auto from_universal_runtime(const char* name) {
  return reinterpret_cast<Real (*)(Real, Real, Real)>(
      clfilter::detail::SharedLibrary::load("ucrtbase.dll").value().find(name));
}

}  // namespace

extern "C" double fma(double a, double b, double c) {
  static const auto exact = from_universal_runtime<double>("fma");
  return exact(a, b, c);
}

extern "C" float fmaf(float a, float b, float c) {
  static const auto exact = from_universal_runtime<float>("fmaf");
  return exact(a, b, c);
}

#endif
