// The bin of a histogram that a sample falls in. The host compiles this file too.

// A rule is three numbers: half the lowest sample, twice the bins for a unit, and the last bin. The halves
// keep the widest range finite. The value is finite.
FUNCTION int bin_of(lanes value, const lanes* rule) {
  const lanes place = fma(value, ALL(0.5f), -rule[0]) * rule[1];
  return (int)(place > rule[2] ? rule[2] : place > ALL(0) ? place : ALL(0));
}
