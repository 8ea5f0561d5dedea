#include "operations/pointwise/filters.hpp"

#include "methods/common/pointwise.hpp"
#include "methods/pointwise/chain.hpp"

namespace clfilter::detail {
namespace {

class Conversion final : public Filter {
 public:
  Conversion(SampleType real, double gain) : Filter({.name = "convert"}), real_(real), gain_(gain) {}

  void run(const FilterCall& call) const override {
    convert(call.lowering, real_, call.in(), call.out, gain_);
  }

 private:
  SampleType real_;
  double gain_;
};

class Pointwise final : public Filter {
 public:
  Pointwise(const char* name, SampleType real, Formulas formulas)
      : Filter({.name = name}), real_(real), formulas_(std::move(formulas)) {}

  void run(const FilterCall& call) const override {
    emit_chain(call.lowering, real_, chain_for(call, formulas_), call.in(), call.out);
  }

  std::shared_ptr<const Filter> followed_by(const Formulas& more) const override {
    return make_pointwise(properties.name, real_, concatenated(formulas_, more));
  }

 private:
  SampleType real_;
  Formulas formulas_;
};

}  // namespace

std::shared_ptr<const Filter> make_pointwise(const char* name, SampleType real, const Formulas& formulas) {
  return formulas.size() <= most_formulas ? std::make_shared<Pointwise>(name, real, formulas) : nullptr;
}

std::shared_ptr<const Filter> make_conversion(SampleType real, double gain) {
  return std::make_shared<Conversion>(real, gain);
}

}  // namespace clfilter::detail
