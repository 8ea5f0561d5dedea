// The sum of each work-group's samples, by halving.
__kernel void reduce(__global const float* in, __global float* sums, __local float* parts, uint count) {
  const size_t own = get_local_id(0);
  parts[own] = get_global_id(0) < count ? in[get_global_id(0)] : 0;
  for (size_t step = get_local_size(0) / 2; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (own < step) parts[own] += parts[own + step];
  }
  if (own == 0) sums[get_group_id(0)] = parts[0];
}
