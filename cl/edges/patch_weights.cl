// The weight of a pixel in non-local means. The host compiles this file too.

// `squares` is the sum over two patches of their squared differences, and `pairs` is how many of those there
// are. Without gaps that is the same for all, and the gain has been divided by it.
FUNCTION lanes weight_of_patch(lanes squares, lanes pairs, lanes gain, bool has_gaps) {
  if (!has_gaps) return halved(squares * gain);
  return pairs > ALL(0) ? halved(quotient(squares, pairs > ALL(1) ? pairs : ALL(1)) * gain) : ALL(0);
}

FUNCTION lanes mean_of_patches(lanes sum, lanes weights, lanes centre, bool fills) {
  const lanes mean = weights > ALL(0) ? divide(sum, weights) : centre;
  return fills ? mean : centre == centre ? mean : centre;
}
