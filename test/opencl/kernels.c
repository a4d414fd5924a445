/* Arguments, sizes, and each extension that the device claims.
 *
 * RUN: gputd exec --target gfx803 -- opencl-kernels | FileCheck %s
 * RUN: gputd exec --target gfx942 -- opencl-kernels | FileCheck %s
 * RUN: gputd exec --target gfx1201 --mattr=+wavefrontsize64 -- opencl-kernels | FileCheck %s
 * CHECK: 2.50 from the device
 * CHECK-NEXT: text 5, a\"b 6, 12345678| 7
 * END. */
#include "Inputs/host.h"

static const char source[] =
    "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
    "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n"
    "typedef struct { char c; long l; } Pair;\n"
    "kernel __attribute__((reqd_work_group_size(4, 1, 1), vec_type_hint(uint4)))\n"
    "void mixed(global int *restrict out, local int *shared, Pair pair, int3 v, constant int *p) "
    "{\n"
    "  shared[get_local_id(0)] = get_global_id(0);\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  out[get_local_id(0)] = shared[3 - get_local_id(0)] + pair.c + pair.l + v.z + !p;\n"
    "}\n"
    "kernel void sizes(global int *out) { out[0] = get_local_size(0); out[1] = get_local_size(1); "
    "}\n"
    "kernel void extended(global long *out, float x) {\n"
    "  local int most;\n"
    "  most = 0;\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  atom_max(&most, atom_inc((global int *)out));\n"
    "  barrier(CLK_LOCAL_MEM_FENCE);\n"
    "  atom_add(out + 1, most);\n"
    "  atom_max(out + 2, (long)(sqrt((double)x * x) * (float)floor((half)x) * 0x1p32));\n"
    "  if (!get_global_id(0)) printf(\"%.2f from the %s\\n\", x, \"device\");\n"
    "  constant char *digits = \"12345678\";\n"
    "  if (!get_global_id(0))\n"
    "    printf(\"%s %d, %s %d, %s|%s %d\\n\", \"text\", 5, \"a\\\\\\\"b\", 6, digits, \"\", 7);\n"
    "}\n";

static cl_program program;

static cl_int launch(cl_kernel kernel, cl_uint dimensions, const size_t *global,
                     const size_t *local) {
  return clEnqueueNDRangeKernel(queue, kernel, dimensions, XYZ(100), global, local, ALONE);
}

static void test_arguments(void) {
  cl_mem out = new_buffer(4 * sizeof(cl_int), NULL);
  cl_kernel kernel = new_kernel(program, "mixed", out);
  struct {
    cl_char c;
    cl_long l;
  } pair = {10, 20};
  CHECK_EQUAL(clSetKernelArg(kernel, 0, sizeof(cl_mem), (void *)&queue), CL_INVALID_MEM_OBJECT);
  CHECK_EQUAL(clSetKernelArg(kernel, 2, 9, &pair), CL_INVALID_ARG_SIZE);
  OK(clSetKernelArg(kernel, 1, 1 << 20, NULL));
  OK(clSetKernelArg(kernel, 2, sizeof pair, &pair));
  OK(clSetKernelArg(kernel, 3, sizeof(cl_int3), &(cl_int3){{1, 2, 3000}}));
  CHECK_EQUAL(launch(kernel, 1, XYZ(4), XYZ(4)), CL_INVALID_KERNEL_ARGS);
  set_object(kernel, 4, NULL);
  CHECK_EQUAL(launch(kernel, 1, XYZ(4), XYZ(4)), CL_OUT_OF_RESOURCES);
  OK(clSetKernelArg(kernel, 1, 16, NULL));
  CHECK_EQUAL(launch(kernel, 1, XYZ(4), XYZ(2)), CL_INVALID_WORK_GROUP_SIZE);
  CHECK_EQUAL(launch(kernel, 1, XYZ(6), XYZ(4)), CL_INVALID_WORK_GROUP_SIZE);
  OK(launch(kernel, 1, XYZ(4), XYZ(4)));
  CHECK_EQUAL(int_at(out, 0), 103 + 10 + 20 + 3000 + 1);
  CHECK_EQUAL(clBuildProgram(program, 0, NULL, "", NULL, NULL), CL_INVALID_OPERATION);
}

static cl_ulong argument_number(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name) {
  cl_ulong number = 0;
  OK(clGetKernelArgInfo(kernel, index, name, sizeof number, &number, NULL));
  return number;
}

static void test_queries(void) {
  char text[100];
  cl_kernel kernel = new_kernel(program, "mixed", NULL);
  OK(clGetProgramInfo(program, CL_PROGRAM_KERNEL_NAMES, sizeof text, text, NULL));
  CHECK_STRING(text, "extended;mixed;sizes");
  OK(clGetKernelInfo(kernel, CL_KERNEL_ATTRIBUTES, sizeof text, text, NULL));
  CHECK_STRING(text, "vec_type_hint(uint4) reqd_work_group_size(4,1,1)");
  OK(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_NAME, sizeof text, text, NULL));
  CHECK_STRING(text, "shared");
  OK(clGetKernelArgInfo(kernel, 1, CL_KERNEL_ARG_TYPE_NAME, sizeof text, text, NULL));
  CHECK_STRING(text, "int*");
  CHECK_EQUAL(argument_number(kernel, 0, CL_KERNEL_ARG_TYPE_QUALIFIER),
              CL_KERNEL_ARG_TYPE_RESTRICT);
  CHECK_EQUAL(argument_number(kernel, 4, CL_KERNEL_ARG_TYPE_QUALIFIER), CL_KERNEL_ARG_TYPE_CONST);
  CHECK_EQUAL(argument_number(kernel, 4, CL_KERNEL_ARG_ADDRESS_QUALIFIER),
              CL_KERNEL_ARG_ADDRESS_CONSTANT);
}

static void test_chosen_size(void) {
  cl_mem out = new_buffer(2 * sizeof(cl_int), NULL);
  cl_kernel kernel = new_kernel(program, "sizes", out);
  OK(launch(kernel, 2, XYZ(60, 9), NULL));
  CHECK_EQUAL(int_at(out, 0), 60);
  CHECK_EQUAL(int_at(out, 1), 3);
  CHECK_EQUAL(launch(kernel, 2, XYZ(32, 32), XYZ(32, 32)), CL_INVALID_WORK_GROUP_SIZE);
  CHECK_EQUAL(launch(kernel, 1, XYZ(0), NULL), CL_INVALID_GLOBAL_WORK_SIZE);
}

static void test_extensions(void) {
  cl_mem out = new_buffer(sizeof(cl_long[3]), (cl_long[3]){0});
  cl_kernel kernel = new_kernel(program, "extended", out);
  OK(clSetKernelArg(kernel, 1, sizeof(float), &(float){2.5F}));
  run(kernel, 10);
  CHECK_EQUAL(int_at(out, 0), 10);
  CHECK_EQUAL(int_at(out, 2), 90);
  CHECK_EQUAL(int_at(out, 5), 5);
}

int main(void) {
  open_device();
  program = built(source, "-cl-kernel-arg-info");
  test_arguments();
  test_queries();
  test_chosen_size();
  test_extensions();
  return 0;
}
