/* An ordinary OpenCL program. Its kernel trusts that the count is a multiple of 64.
 *
 *   cc squares.c -lOpenCL -o squares
 *   gputd exec --target gfx942 -- ./squares 128    # Silent.
 *   gputd exec --target gfx942 -- ./squares 100    # The right answer, and a finding.
 */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static const char *source = "kernel void squares(global int *out) {\n"
                            "  int i = get_global_id(0);\n"
                            "  out[i] = i * i;\n"
                            "}\n";

static void check(cl_int error) {
  if (error == CL_SUCCESS)
    return;
  fprintf(stderr, "OpenCL error %d\n", error);
  exit(2);
}

int main(int argc, char **argv) {
  size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 128, local = 64;
  size_t global = (count + local - 1) / local * local;
  cl_platform_id platform;
  cl_device_id device;
  cl_int error, last;
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
  check(error);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, &error);
  check(error);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
  check(error);
  check(clBuildProgram(program, 1, &device, "", NULL, NULL));
  cl_kernel kernel = clCreateKernel(program, "squares", &error);
  check(error);
  cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, count * sizeof last, NULL, &error);
  check(error);

  check(clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&out));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
  check(clEnqueueReadBuffer(queue, out, CL_TRUE, (count - 1) * sizeof last, sizeof last, &last, 0,
                            NULL, NULL));
  printf("The square of %zu is %d\n", count - 1, last);

  clReleaseMemObject(out);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
