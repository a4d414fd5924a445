/* Planted mistakes are reported with their lines, and what cannot be done is named.
 *
 * RUN: %status 1 gputd exec -- opencl-findings 2>&1 | FileCheck %s --check-prefixes=CHECK,EXEC
 * RUN: %status 1 gputd exec --compiler llc -- opencl-findings 2>&1 | FileCheck %s
 *
 * It also works with the loader alone.
 * RUN: env OCL_ICD_VENDORS=%icd GPUTD_TARGET=gfx906 opencl-findings 2>&1 | FileCheck %s
 *
 * CHECK: gputd: out of bounds in overrun
 * CHECK-NEXT: at source-{{[0-9a-f]+}}.cl:2:26 in overrun{{$}}
 * CHECK-NEXT: buffer 1
 * CHECK: gputd: {{uninitiali.*}} in follow
 * CHECK-NEXT: at source-{{.*}}.cl:5:
 * CHECK: gputd: race in collide
 * CHECK-NEXT: at source-{{.*}}.cl:8:
 * CHECK: gputd: use after free in overrun
 * CHECK: gputd: fault in stop
 * CHECK: gputd: unsupported: clCreateCommandQueueWithProperties is not part of OpenCL 1.2
 * CHECK: gputd: unsupported: clSVMAlloc is not
 * CHECK: the host went on
 * EXEC: gputd exec: 7 findings
 *
 * RUN: not env ROCM_PATH=%t gputd exec -- opencl-findings 2>&1 \
 * RUN:   | grep 'gputd: unsupported: cannot build a program: ROCM_PATH is .*, which has no device'
 * RUN: not env OCL_ICD_VENDORS=%icd GPUTD_COMPILER=gcc opencl-findings 2>&1 \
 * RUN:   | grep "must be gputd or llc, not 'gcc'"
 * END. */
#include "Inputs/host.h"

static const char source[] = "kernel void overrun(global int *data) {\n"
                             "  data[get_global_id(0)] = 1;\n"
                             "}\n"
                             "kernel void follow(global int *data) {\n"
                             "  if (data[get_global_id(0)] > 3) data[1] = 1;\n"
                             "}\n"
                             "kernel void collide(global int *data) {\n"
                             "  *data = get_global_id(0) / 64;\n"
                             "}\n"
                             "kernel void stop(global int *data) { __builtin_trap(); }\n";

int main(void) {
  open_device();
  cl_program program = built(source, "");
  cl_mem data = new_buffer(4 * sizeof(cl_int), NULL);
  cl_kernel overrun = new_kernel(program, "overrun", data);
  run(overrun, 5);
  CHECK_EQUAL(int_at(data, 3), 1);
  run(new_kernel(program, "follow", new_buffer(4 * sizeof(cl_int), NULL)), 1);
  run(new_kernel(program, "collide", data), 128);
  OK(clReleaseMemObject(data));
  run(overrun, 1);
  CHECK_EQUAL(clEnqueueTask(queue, new_kernel(program, "stop", NULL), ALONE), CL_OUT_OF_RESOURCES);

  CHECK_REFUSED(clCreateCommandQueueWithProperties(context, device, NULL, &error),
                CL_INVALID_OPERATION);
  CHECK(!clSVMAlloc(context, 0, 4, 0));
  fputs("the host went on\n", stderr);
  return 0;
}
