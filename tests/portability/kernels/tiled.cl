// The mean of 5 x 5 bytes, from a tile in local memory.
__kernel void tiled_mean(__global const uchar* in, __global uchar* out, __local int* tile, int width,
                         int height) {
  const int pitch = get_local_size(0) + 4, rows = get_local_size(1) + 4;
  const int left = get_group_id(0) * get_local_size(0) - 2, top = get_group_id(1) * get_local_size(1) - 2;
  for (int j = get_local_id(1); j < rows; j += get_local_size(1)) {
    for (int i = get_local_id(0); i < pitch; i += get_local_size(0))
      tile[j * pitch + i] = in[clamp(top + j, 0, height - 1) * width + clamp(left + i, 0, width - 1)];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (int k = 0; k < 25; k++) sum += tile[(get_local_id(1) + k / 5) * pitch + get_local_id(0) + k % 5];
  const int x = get_global_id(0), y = get_global_id(1);
  if (x < width && y < height) out[y * width + x] = (sum + 12) / 25;
}
