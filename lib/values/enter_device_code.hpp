// Comes before .cl files that the host compiles. As in cl/common/dialect.cl and lanes.cl.

#define FUNCTION         \
  template <class lanes> \
  [[gnu::always_inline]] inline
#define UNROLL
#define BY_SIZE(for_float, for_double) by_size<lanes>(for_float, for_double)
#define ALL(value) in_all_lanes<lanes>(value)
#define EXACTLY(literal) ALL(BY_SIZE(literal##f, literal))
#define ROUNDER BY_SIZE(0x1.8p23f, 0x1.8p52)
#define AS_LANES(bits) std::bit_cast<lanes>(static_cast<IntegerOf<lanes>>(bits))
#define AS_INTEGERS(value) std::bit_cast<IntegerOf<lanes>>(value)
#define integers IntegerOf<lanes>
#define INTEGER_FUNCTION [[gnu::always_inline]] inline
#define GLOBAL
