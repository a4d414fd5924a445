/* images.py launches these with every format and sampler. Work-item i works on element i. */
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable

#define ID get_global_id(0)

#define TRANSFERS(shape, part, suffix, type) \
  kernel void load_##shape##_##suffix(global type *values, global const int4 *at,                  \
                                      read_only image##shape##_t image) {                          \
    values[ID] = read_image##suffix(image, at[ID].part);                                           \
  }                                                                                                \
  kernel void store_##shape##_##suffix(global type *values, global const int4 *at,                 \
                                       write_only image##shape##_t image) {                        \
    write_image##suffix(image, at[ID].part, values[ID]);                                           \
  }

#define ACCESSES(shape, part, suffix, type)                                                        \
  kernel void sample_##shape##_##suffix(global type *values, global const float4 *at,              \
                                        read_only image##shape##_t image, sampler_t sampler) {     \
    values[ID] = read_image##suffix(image, sampler, at[ID].part);                                  \
  }                                                                                                \
  TRANSFERS(shape, part, suffix, type)

ACCESSES(2d, xy, f, float4)
ACCESSES(2d, xy, h, half4)
ACCESSES(2d, xy, i, int4)
ACCESSES(2d, xy, ui, uint4)
ACCESSES(1d, x, f, float4)
ACCESSES(3d, xyzw, f, float4)
ACCESSES(1d_array, xy, f, float4)
ACCESSES(2d_array, xyzw, f, float4)
TRANSFERS(1d_buffer, x, f, float4)

/* The sampler's descriptor is the device library's, and only two channels are fetched. */
kernel void sample_part(global float4 *values, global const float4 *at, read_only image2d_t image) {
  const sampler_t sampler =
      CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_MIRRORED_REPEAT | CLK_FILTER_LINEAR;
  values[ID] = read_imagef(image, sampler, at[ID].xy).ywyw;
}

/* LLVM leaves out the components that the chip fills in: zeros, or copies of the first. */
kernel void store_zeros(global float4 *values, global const int4 *at, write_only image2d_t image) {
  write_imagef(image, at[ID].xy, (float4)(values[ID].x, 0, 0, 0));
}

kernel void store_copies(global float4 *values, global const int4 *at, write_only image2d_t image) {
  write_imagef(image, at[ID].xy, (float4)(values[ID].x));
}

kernel void query(global int *out, read_only image3d_t volume, read_only image2d_array_t layers) {
  out[0] = get_image_width(volume);
  out[1] = get_image_height(volume);
  out[2] = get_image_depth(volume);
  out[3] = get_image_array_size(layers);
  out[4] = get_image_channel_order(volume) == CLK_BGRA;
  out[5] = get_image_channel_data_type(volume) == CLK_UNORM_INT8;
  out[6] = get_image_channel_order(layers) == CLK_RG;
  out[7] = get_image_channel_data_type(layers) == CLK_HALF_FLOAT;
}
