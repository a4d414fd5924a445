/* Images and samplers. A kernel reads what the host has put there, and the other way round.
 *
 * RUN: gputd exec --target gfx900 -- opencl-images
 * RUN: gputd exec --target gfx1100 -- opencl-images
 * RUN: not gputd exec --target gfx942 -- opencl-images 2>&1 | grep 'the device has no images'
 * END. */
#include "Inputs/host.h"

#include <math.h>

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable\n"
    "kernel void sample(global float4 *out, image2d_t image, sampler_t sampler, float2 at) {\n"
    "  *out = read_imagef(image, sampler, at);\n"
    "}\n"
    "kernel void gather(write_only image3d_t out, image1d_array_t rows, image1d_buffer_t line) {\n"
    "  int x = get_global_id(0), z = get_global_id(1);\n"
    "  int4 sum = read_imagei(rows, (int2)(x, z)) + read_imagei(line, x);\n"
    "  write_imagei(out, (int4)(x, 0, z, 0), sum * get_image_depth(out));\n"
    "}\n";

static cl_program program;

static cl_mem new_image(cl_mem_flags flags, cl_image_format format, cl_image_desc description,
                        void *data) {
  return clCreateImage(context, flags, &format, &description, data, &error);
}

static cl_float4 sample(cl_mem image, cl_sampler sampler, cl_float2 at) {
  cl_float4 color;
  cl_mem out = new_buffer(sizeof color, NULL);
  cl_kernel kernel = new_kernel(program, "sample", out);
  set_object(kernel, 1, image);
  set_object(kernel, 2, sampler);
  OK(clSetKernelArg(kernel, 3, sizeof at, &at));
  run(kernel, 1);
  OK(clEnqueueReadBuffer(queue, out, true, 0, sizeof color, &color, ALONE));
  return color;
}

/* The host's rows have padding, and a mapping must be of the host's own memory. */
static void test_host_pointer(void) {
  float texels[2][3] = {{1, 2, -1}, {3, 4, -1}};
  cl_mem image = clCreateImage2D(context, CL_MEM_USE_HOST_PTR, &(cl_image_format){CL_R, CL_FLOAT},
                                 2, 2, sizeof texels[0], texels, &error);
  cl_sampler sampler = clCreateSampler(context, true, CL_ADDRESS_REPEAT, CL_FILTER_LINEAR, &error);
  CHECK(sample(image, sampler, (cl_float2){{1.5F, 0.75F}}).s[0] == 3.5F);
  OK(clEnqueueWriteImage(queue, image, true, XYZ(0, 1), XYZ(1, 1, 1), 0, 0, &(float){5}, ALONE));
  size_t pitch;
  float *mapped = clEnqueueMapImage(queue, image, true, CL_MAP_READ | CL_MAP_WRITE, XYZ(0, 1),
                                    XYZ(2, 1, 1), &pitch, NULL, ALONE, &error);
  CHECK(mapped == texels[1] && pitch == sizeof texels[0] && mapped[0] == 5);
  mapped[1] = 9;
  OK(clEnqueueUnmapMemObject(queue, image, mapped, ALONE));
  CHECK(sample(image, sampler, (cl_float2){{0.5F, 0.75F}}).s[0] == 7);
}

/* The driver packs the colour, and the simulator unpacks it. */
static void test_fills(void) {
  cl_image_format formats[200];
  cl_uint count, tried = 0;
  OK(clGetSupportedImageFormats(context, 0, CL_MEM_OBJECT_IMAGE2D, 200, formats, &count));
  cl_sampler sampler = clCreateSampler(context, false, CL_ADDRESS_NONE, CL_FILTER_NEAREST, &error);
  const float color[] = {0.2F, 0.4F, 0.6F, 0.8F};
  for (cl_uint i = 0; i < count; i++) {
    cl_channel_type type = formats[i].image_channel_data_type;
    cl_channel_order order = formats[i].image_channel_order;
    cl_mem image = clCreateImage2D(context, 0, &formats[i], 4, 4, 0, NULL, &error);
    OK(error);
    if (type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32)
      continue;
    OK(clEnqueueFillImage(queue, image, color, XYZ(1, 2), XYZ(3, 2, 1), ALONE));
    cl_float4 seen = sample(image, sampler, (cl_float2){{3, 3}});
    bool has_alpha =
        order == CL_A || order == CL_RA || order == CL_RGBA || order == CL_BGRA || order == CL_ARGB;
    CHECK(order == CL_A || fabsf(seen.s[0] - color[0]) < 0.005F);
    CHECK(!has_alpha || fabsf(seen.s[3] - color[3]) < 0.005F);
    tried++;
  }
  CHECK(tried >= 20);
}

static void test_shapes(void) {
  const cl_image_format format = {CL_R, CL_SIGNED_INT32};
  cl_int layers[2][3] = {{1, 2, -1}, {3, 4, -1}}, seen[2];
  cl_mem buffer = new_buffer(sizeof seen, (cl_int[]){10, 20});
  cl_image_desc array = {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2, .image_array_size = 2,
                         .image_slice_pitch = sizeof layers[0]};
  cl_image_desc view = {.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 2};
  view.buffer = buffer;
  cl_mem rows = new_image(CL_MEM_COPY_HOST_PTR | CL_MEM_READ_ONLY, format, array, layers);
  cl_mem out = clCreateImage3D(context, 0, &format, 2, 1, 2, 0, 0, NULL, &error);
  cl_kernel kernel = new_kernel(program, "gather", out);
  CHECK_EQUAL(clSetKernelArg(kernel, 1, sizeof(cl_mem), (void *)&out), CL_INVALID_MEM_OBJECT);
  set_object(kernel, 1, rows);
  set_object(kernel, 2, new_image(0, format, view, NULL));
  OK(clEnqueueNDRangeKernel(queue, kernel, 2, NULL, XYZ(2, 2), NULL, ALONE));
  OK(clEnqueueReadImage(queue, out, true, XYZ(1), XYZ(1, 1, 2), 0, 0, seen, ALONE));
  CHECK(seen[0] == 44 && seen[1] == 48);

  OK(clEnqueueCopyBufferToImage(queue, buffer, rows, 0, XYZ(1), XYZ(1, 2, 1), ALONE));
  OK(clEnqueueCopyImage(queue, rows, out, XYZ(0, 1), XYZ(0, 0, 1), XYZ(2, 1, 1), ALONE));
  OK(clEnqueueCopyImageToBuffer(queue, out, buffer, XYZ(0, 0, 1), XYZ(2, 1, 1), 0, ALONE));
  CHECK(int_at(buffer, 0) == 3 && int_at(buffer, 1) == 20);

  CHECK_REFUSED(new_image(0, format, array, NULL), CL_INVALID_IMAGE_DESCRIPTOR);
  CHECK_REFUSED(new_image(0, (cl_image_format){CL_BGRA, CL_FLOAT}, view, NULL),
                CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  CHECK_REFUSED(new_image(0, (cl_image_format){CL_RGB, CL_UNORM_SHORT_565}, view, NULL),
                CL_IMAGE_FORMAT_NOT_SUPPORTED);
  CHECK_REFUSED(clCreateImage2D(context, 0, &format, 1 << 20, 1, 0, NULL, &error),
                CL_INVALID_IMAGE_SIZE);
}

int main(void) {
  open_device();
  cl_bool has_images;
  OK(clGetDeviceInfo(device, CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL));
  CHECK_THAT(has_images, "the device has no images");
  program = built(source, "");
  test_host_pointer();
  test_fills();
  test_shapes();
  return 0;
}
