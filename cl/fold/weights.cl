// How a fold's weights reach its program: in a buffer, or as an argument, which a GPU reads at no cost.
//
// PASSED_WEIGHTS  how many the argument holds; 0 if they are in the buffer.

typedef struct {
  real at[LARGER(PASSED_WEIGHTS, 1)];
} PassedWeights;

#if PASSED_WEIGHTS > 0
typedef const real* Weights;
#define WEIGHTS_IN(buffer, passed) (passed).at
#else
typedef const __global real* Weights;
#define WEIGHTS_IN(buffer, passed) (buffer)
#endif
