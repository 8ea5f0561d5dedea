// The list of operations.

#include "operations/registry.hpp"

#include <clfilter/error.hpp>

// The descriptor that the operation's folder defines as describe_NAME().
#define DESCRIBED(name)                  \
  [] {                                   \
    extern Descriptor describe_##name(); \
    return describe_##name();            \
  }()

namespace clfilter {
namespace detail {

const std::vector<Descriptor>& descriptors() {
  // It is never destroyed, because a static of the caller's may run a pipeline at exit.
  static const auto& all = *new std::vector{
      DESCRIBED(correlate),       //
      DESCRIBED(convolve),        //
      DESCRIBED(stencil),         //
      DESCRIBED(srad),            //
      DESCRIBED(median),          //
      DESCRIBED(percentile),      //
      DESCRIBED(erode),           //
      DESCRIBED(dilate),          //
      DESCRIBED(open),            //
      DESCRIBED(close),           //
      DESCRIBED(top_hat),         //
      DESCRIBED(black_hat),       //
      DESCRIBED(erode_heights),   //
      DESCRIBED(dilate_heights),  //
      DESCRIBED(gaussian),        //
      DESCRIBED(laplace),         //
      DESCRIBED(deconvolve),      //
      DESCRIBED(unsharp),         //
      DESCRIBED(gradient),        //
      DESCRIBED(dog),             //
      DESCRIBED(lee),             //
      DESCRIBED(kuan),            //
      DESCRIBED(frost),           //
      DESCRIBED(bilateral),       //
      DESCRIBED(program),         //
      DESCRIBED(add),             //
      DESCRIBED(multiply),        //
      DESCRIBED(divide),          //
      DESCRIBED(matmul),          //
      DESCRIBED(abs),             //
      DESCRIBED(sqrt),            //
      DESCRIBED(threshold),       //
      DESCRIBED(rescale),         //
      DESCRIBED(calc),            //
      DESCRIBED(crop),            //
      DESCRIBED(measure),         //
      // These have no option of the command's, and are not among operations().
      DESCRIBED(keep_as),  //
      DESCRIBED(take),     //
      DESCRIBED(nodata),   //
  };
  return all;
}

const Descriptor& descriptor_named(std::string_view name) {
  for (const Descriptor& descriptor : descriptors()) {
    if (descriptor.operation.name == name) return descriptor;
  }
  throw InvalidArgument(cat("there is no operation ", in_quotes(name)));
}

}  // namespace detail

std::span<const Operation* const> operations() {
  static const std::vector<const Operation*> all = [] {
    std::vector<const Operation*> list;
    for (const detail::Descriptor& descriptor : detail::descriptors()) {
      if (!descriptor.operation.option.empty()) list.push_back(&descriptor.operation);
    }
    return list;
  }();
  return all;
}

}  // namespace clfilter
