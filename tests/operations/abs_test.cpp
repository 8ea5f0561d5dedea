#include "support/support.hpp"

namespace clfilter::test {

TEST_CASE("abs drops the sign, also of what an earlier step made negative") {
  CHECK(result(Pipeline().abs(), row_of(f32, {-2.5, 0, 3, -INFINITY})) == Values{2.5, 0, 3, INFINITY});
  CHECK(result(Pipeline().correlate({{-1, 1}}).abs(), row_of(u8, {10, 250, 40})) == Values{0, 240, 210});
}

}  // namespace clfilter::test
