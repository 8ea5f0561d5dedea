// Each kernel has one fault that `clfilter check --source` is to find. They take a list of 4096 floats.
#define KERNEL_WITH(fault) __kernel void fault(__global float* in, __global float* out)
#define OWN get_global_id(0)

KERNEL_WITH(writes_after) { out[OWN] = out[OWN + 1] = 1; }
KERNEL_WITH(writes_before) { out[OWN] = in[OWN], out[-3] = 0; }
KERNEL_WITH(reads_after) { out[OWN] = in[OWN + 2]; }
KERNEL_WITH(leaves_some) {
  if (OWN < 4000) out[OWN] = in[OWN];
}
KERNEL_WITH(adds_to_output) { out[OWN] += in[OWN]; }
KERNEL_WITH(changes_input) { out[OWN] = in[OWN]++; }
KERNEL_WITH(crashes) { out[OWN * 0x10000000000] = 1; }
KERNEL_WITH(hangs) {
  while (((volatile __global float*)in)[0] >= 0) out[OWN] = 1;
}
// The order in which the work-groups run shows in the result.
KERNEL_WITH(races) {
  float busy = in[OWN];
  for (int k = 0; k < 4000; k++) busy = busy * 0.5f + 1;
  out[OWN] = atomic_inc((volatile __global int*)in) * busy;
}
