// How warp_taps.cl reads the input on a device.

#define READ_TAP(at) read_sample(at, IN_TYPE)
#define HAS_FLOATS (!IS_INTEGER(IN_TYPE))
