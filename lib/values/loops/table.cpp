// The loops of one level of vectors. lib/CMakeLists.txt compiles this file for each level.

#include "values/loops/conversions.hpp"
#include "values/loops/diffusion.hpp"
#include "values/loops/distances.hpp"
#include "values/loops/equalising.hpp"
#include "values/loops/functions.hpp"
#include "values/loops/patches.hpp"
#include "values/loops/ranks.hpp"
#include "values/loops/resampling.hpp"
#include "values/loops/slopes.hpp"
#include "values/loops/sums.hpp"
#include "values/loops/transforms.hpp"
#include "values/loops/warps.hpp"

#define CLFILTER_TABLE_OF(level) level##_loops
#define CLFILTER_NAME_OF(level) #level
#define CLFILTER_EXPANDED(macro, level) macro(level)

namespace clfilter::detail {
namespace device_code::CLFILTER_LEVEL {

template <class Real>
constexpr RealLoops<Real> real_table() {
  return {read_reals<Real>,   write_reals<Real>, sum_taps<Real>,         extreme_sum<Real>,
          add_rows<Real>,     add_fours<Real>,   add_in_turn<Real>,      add_compensated<Real>,
          scale_row<Real>,    operate<Real>,     apply_function<Real>,   after_alpha<Real>,
          diffuse_row<Real>,  transform<Real>,   multiply_spectra<Real>, mix_rows<Real>,
          mix_across<Real>,   warp_row<Real>,    equalise_row<Real>,     compare_patches<Real>,
          distances_of<Real>, slopes_of<Real>};
}

template <class Key>
constexpr KeyLoops<Key> key_table() {
  return {read_keys<Key>, write_keys<Key>, least_of<Key>, run_network<Key>};
}

constexpr HostLoops whole_table{
    CLFILTER_EXPANDED(CLFILTER_NAME_OF, CLFILTER_LEVEL),
    {real_table<float>(), real_table<double>(), key_table<std::uint8_t>(), key_table<std::uint16_t>(),
     key_table<std::int32_t>(), key_table<std::int64_t>()},
    slide_window,
    search_nearby};

}  // namespace device_code::CLFILTER_LEVEL

extern const HostLoops CLFILTER_EXPANDED(CLFILTER_TABLE_OF,
                                         CLFILTER_LEVEL) = device_code::CLFILTER_LEVEL::whole_table;

}  // namespace clfilter::detail
