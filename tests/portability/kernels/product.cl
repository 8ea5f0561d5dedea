// The product of two square matrices, in tiles of TILE x TILE.
__kernel void product(const int side, __global const float* a, __global const float* b, __global float* c) {
  __local float of_a[TILE][TILE], of_b[TILE][TILE];
  const int i = get_local_id(0), j = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (int first = 0; first < side; first += TILE) {
    of_a[j][i] = a[row * side + first + i];
    of_b[j][i] = b[(first + j) * side + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++) sum += of_a[j][k] * of_b[k][i];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  c[row * side + column] = sum;
}
