// Sharpens an image object through a sampler. Its bytes are fractions, because only this comment names
// read_imageui.
__constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;

__kernel void sharpen(__read_only image2d_t in, __write_only image2d_t out) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  const float4 beside =
      read_imagef(in, nearest, at + (int2)(1, 0)) + read_imagef(in, nearest, at - (int2)(1, 0));
  write_imagef(out, at, 3 * read_imagef(in, nearest, at) - beside);
}
