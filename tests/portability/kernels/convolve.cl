// A 2-D convolution with its weights in constant memory. The border repeats.
__kernel void convolve(__global const float* in, __global float* out, __constant float* weights, int width,
                       int height, int side) {
  const int x = get_global_id(0), y = get_global_id(1);
  if (x >= width || y >= height) return;
  float sum = 0;
  for (int j = 0; j < side; j++) {
    for (int i = 0; i < side; i++) {
      const int column = clamp(x + i - side / 2, 0, width - 1), row = clamp(y + j - side / 2, 0, height - 1);
      sum += weights[j * side + i] * in[row * width + column];
    }
  }
  out[y * width + x] = sum;
}
