/* Building, compiling and linking, with each back end.
 *
 * RUN: rm -rf %t && mkdir -p '%t/two words' && cd %t
 * RUN: echo '#define FROM_FILE 5' > 'two words/five.h'
 * RUN: gputd exec --target gfx90a:xnack+ -- opencl-programs \
 * RUN:   | FileCheck %s --check-prefixes=CHECK,OURS
 * RUN: gputd exec --compiler llc -- opencl-programs | FileCheck %s --check-prefixes=CHECK,LLC
 * RUN: ls | count 1
 *
 * CHECK: source-{{[0-9a-f]+}}.cl:2:8: error: use of undeclared identifier 'missing'
 * CHECK: error: the compiler has no option '-fplugin=x'
 * CHECK: warning: "take care"
 * OURS: gputd-llc: error: {{.*}} 'twice' is not defined
 * LLC: ld.lld: error: undefined {{.*}} twice
 * CHECK: the kernel has 21
 * CHECK-NEXT: the library has 21.0
 * END. */
#include "Inputs/host.h"

#include <signal.h>

static cl_int result_of(cl_program program) {
  cl_mem out = new_buffer(sizeof(cl_int), NULL);
  cl_kernel kernel = new_kernel(program, "k", out);
  run(kernel, 1);
  OK(clReleaseKernel(kernel));
  return int_at(out, 0);
}

static void test_logs(void) {
  cl_program program = new_program("kernel void k(global int *o) {\n  *o = missing;\n}\n"
                                   "#warning \"take care\"\n");
  CHECK_EQUAL(clBuildProgram(program, 0, NULL, "-w", NULL, NULL), CL_BUILD_PROGRAM_FAILURE);
  puts(log_of(program));
  CHECK_REFUSED(clCreateKernel(program, "k", &error), CL_INVALID_PROGRAM_EXECUTABLE);
  CHECK_EQUAL(clBuildProgram(program, 0, NULL, "-fplugin=x", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
  puts(log_of(program));
  CHECK_EQUAL(clBuildProgram(program, 0, NULL, "-D\"a", NULL, NULL), CL_INVALID_BUILD_OPTIONS);
  OK(clBuildProgram(program, 0, NULL, "-D missing=3 -cl-opt-disable", NULL, NULL));
  puts(log_of(program));
  CHECK_EQUAL(result_of(program), 3);
}

/* A shell would make a file of the text. The host has also given away its children's statuses. */
static void test_options(void) {
  void (*usual)(int) = signal(SIGCHLD, SIG_IGN);
  cl_program program =
      built("#include <five.h>\n"
            "kernel void k(global int *o) { *o = FROM_FILE * (SUM) + sizeof TEXT + LETTER; }",
            "-I \"two words\" -DSUM=\"10 + 10\" -D LETTER='a' -DTEXT=\\\"$(:>x);`:>y`\\\"");
  signal(SIGCHLD, usual);
  CHECK_STRING(log_of(program), "");
  CHECK_EQUAL(result_of(program), 100 + sizeof "$(:>x);`:>y`" + 'a');
}

static cl_program through_binary(cl_program program, cl_program_binary_type expected) {
  size_t size, half;
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
  const unsigned char *bytes = malloc(size);
  OK(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof bytes, (void *)&bytes, NULL));
  half = MIN(size / 2, 16);
  CHECK_REFUSED(clCreateProgramWithBinary(context, 1, &device, &half, &bytes, NULL, &error),
                CL_INVALID_BINARY);
  cl_program copy = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, NULL, &error);
  free((void *)bytes);
  cl_program_binary_type type;
  OK(clGetProgramBuildInfo(copy, device, CL_PROGRAM_BINARY_TYPE, sizeof type, &type, NULL));
  CHECK_EQUAL(type, expected);
  return copy;
}

static cl_program linked(const char *options, cl_uint count, const cl_program *inputs) {
  return clLinkProgram(context, 0, NULL, options, count, inputs, NULL, NULL, &error);
}

static void test_linking(void) {
  cl_program headers[] = {new_program("#include \"../it's.h\"\nint twice(int);"),
                          new_program("#define START 21"), new_program("#error not the first")};
  const char *names[] = {"sub/twice.h", "it's.h", "it's.h"};
  cl_program user = new_program("#include \"sub/twice.h\"\n"
                                "kernel void k(global int *o) {\n"
                                "  printf(\"the kernel has %d\\n\", START);\n"
                                "  *o = twice(START);\n"
                                "}");
  cl_program part = new_program("int twice(int x) {\n"
                                "  printf(\"the library has %.1f\\n\", sqrt((float)x * x));\n"
                                "  return 2 * x + get_global_id(0);\n"
                                "}");
  CHECK_THAT(!clCompileProgram(user, 0, NULL, "", 3, headers, names, NULL, NULL), "%s",
             log_of(user));
  OK(clCompileProgram(part, 0, NULL, NULL, 0, NULL, NULL, NULL, NULL));
  cl_program failed = linked("", 1, &user);
  CHECK_EQUAL(error, CL_LINK_PROGRAM_FAILURE);
  puts(log_of(failed));

  cl_program inputs[] = {
      through_binary(user, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT),
      through_binary(linked("-create-library", 1, &part), CL_PROGRAM_BINARY_TYPE_LIBRARY)};
  CHECK_REFUSED(linked("-DX", 2, inputs), CL_INVALID_LINKER_OPTIONS);
  cl_program whole = through_binary(linked("", 2, inputs), CL_PROGRAM_BINARY_TYPE_EXECUTABLE);
  OK(clBuildProgram(whole, 0, NULL, NULL, NULL, NULL));
  CHECK_EQUAL(result_of(whole), 42);
}

int main(void) {
  open_device();
  test_logs();
  test_options();
  test_linking();
  return 0;
}
