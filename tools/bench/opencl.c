/* Runs a kernel of simulated.cl on the first OpenCL device, and prints the seconds that it took.
 * A short launch comes first, so that compiling is not counted.
 * usage: bench-opencl SOURCE KERNEL WORK-ITEMS N INPUT OUTPUT */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MAX_FILE_BYTES = 1 << 22, WORKGROUP_SIZE = 256 };

static _Noreturn void fail(const char *what) {
  fprintf(stderr, "bench-opencl: error: cannot %s\n", what);
  exit(1);
}

#define REQUIRE(condition, what) ((condition) ? (void)0 : fail(what))

static size_t read_file(const char *path, char *data) {
  FILE *file = fopen(path, "rb");
  REQUIRE(file != NULL, "open an input");
  size_t size = fread(data, 1, MAX_FILE_BYTES - 1, file);
  fclose(file);
  return size;
}

static double time_launch(cl_command_queue queue, cl_kernel kernel, size_t work_items, cl_int n) {
  size_t local = WORKGROUP_SIZE;
  struct timespec start, end;
  clSetKernelArg(kernel, 2, sizeof n, &n);
  clock_gettime(CLOCK_MONOTONIC, &start);
  REQUIRE(!clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &work_items, &local, 0, NULL, NULL) &&
              !clFinish(queue),
          "run the kernel");
  clock_gettime(CLOCK_MONOTONIC, &end);
  return (double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec);
}

int main(int argc, char **argv) {
  static char source[MAX_FILE_BYTES], data[MAX_FILE_BYTES];
  REQUIRE(argc == 7, "do without SOURCE KERNEL WORK-ITEMS N INPUT OUTPUT");
  size_t work_items = strtoul(argv[3], NULL, 10), out_bytes = work_items * sizeof(cl_float);
  REQUIRE(out_bytes <= MAX_FILE_BYTES, "have that many work-items");
  cl_platform_id platform;
  cl_device_id device;
  REQUIRE(!clGetPlatformIDs(1, &platform, NULL) &&
              !clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL),
          "find an OpenCL device");
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  size_t length = read_file(argv[1], source);
  cl_program program =
      clCreateProgramWithSource(context, 1, &(const char *){source}, &length, NULL);
  REQUIRE(!clBuildProgram(program, 1, &device, "", NULL, NULL), "build the program");
  cl_kernel kernel = clCreateKernel(program, argv[2], NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, read_file(argv[5], data), data, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, out_bytes, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&in);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), (const void *)&out);

  time_launch(queue, kernel, work_items, 0);
  printf("%.9f\n", time_launch(queue, kernel, work_items, (cl_int)strtol(argv[4], NULL, 10)));
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, out_bytes, data, 0, NULL, NULL);
  FILE *file = fopen(argv[6], "wb");
  REQUIRE(file, "create the output");
  size_t written = fwrite(data, out_bytes, 1, file);
  REQUIRE(!fclose(file) && written, "write the output");
  return 0;
}
