/* Programs, how they are built, and their kernels. */
#ifndef GPUTD_RUNTIME_OPENCL_PROGRAM_H
#define GPUTD_RUNTIME_OPENCL_PROGRAM_H

#include "runtime/clang/job.h"
#include "runtime/opencl/icd.h"

/* An executable is a code object. The other types are a line that names the type and the chip, and
 * then bitcode. */
typedef struct Binary {
  cl_program_binary_type type;
  char *bytes;
  size_t size;
} Binary;

struct _cl_program {
  Object base;
  char *source; /* NULL if it comes from a binary or a link. */
  bool is_from_link;
  bool shows_argument_info; /* It was compiled with -cl-kernel-arg-info. */
  Binary binary;
  cl_build_status status;
  char *options, *log;
  size_t num_users; /* Kernels and links. With any, it cannot be built again. */
  SessionProgram *loaded;
  SessionKernel **functions; /* One for each of its kernels, or NULL until it is asked for. */
  size_t num_functions;
};

/* ---- program.c ---- */

cl_program icd_create_program(cl_context context);
/* Copies the binary, and loads an executable. On failure the program has none. */
gputd_status icd_set_binary(cl_program program, Binary binary, bool is_ours,
                            gputd_diagnostic *diagnostic);
void icd_clear_binary(cl_program program);
/* With its first line. */
Binary icd_wrap_bitcode(Job *job, cl_program_binary_type type, Text bitcode);
Text icd_bitcode_of(Binary binary);

static inline bool is_executable(cl_program program) {
  return program->status == CL_BUILD_SUCCESS && program->loaded;
}

/* ---- Building, which needs no lock ---- */

typedef enum { STEP_COMPILE = 1, STEP_LINK = 2, STEP_BUILD = STEP_COMPILE | STEP_LINK } Steps;

typedef struct BuildOptions {
  Words for_clang;
  const char *standard; /* What follows -cl-std=, or NULL. */
  bool makes_library, keeps_argument_info;
} BuildOptions;

/* options.c. Fails with GPUTD_ERROR_INVALID for an option that these steps do not take. */
BuildOptions icd_read_options(Job *job, const char *text, Steps steps);

typedef struct Build {
  Job job;
  Steps steps;
  const char *options;
  const char *source; /* NULL if the inputs are only linked. */
  /* The headers of a source, or else what is linked. */
  const cl_program *inputs;
  const char **header_names;
  size_t num_inputs;
  bool has_valid_options, shows_argument_info;
  Binary result; /* In the job's arena. Of no type if there was nothing to do. */
} Build;

/* compiler.c. Fails through the job's trap. */
void icd_run_compilers(Build *build);

/* ---- Kernels ---- */

typedef struct Parameter {
  gputd_parameter_kind kind;
  uint32_t offset, size;
  const char *type_name, *access;
} Parameter;

typedef struct GivenArgument {
  bool is_set;
  void *object;    /* Not held, so it may have ended. */
  uint64_t number; /* The address that the kernel gets, or the bytes of local memory. */
} GivenArgument;

struct _cl_kernel {
  Object base;
  cl_program program;
  const char *name;
  SessionKernel *function;
  Parameter *parameters;
  size_t num_parameters;
  uint32_t required_size[3], max_workgroup, local_bytes, private_bytes;
  /* One block, for a command to copy: a GivenArgument each, and then the values at their offsets.
   */
  GivenArgument *arguments;
  size_t argument_bytes;
};

static inline char *value_of(cl_kernel kernel, const GivenArgument *arguments, size_t index) {
  return (char *)(arguments + kernel->num_parameters) + kernel->parameters[index].offset;
}

/* kernel.c. What a launch would take now, with its arguments. */
uint64_t icd_local_bytes(cl_kernel kernel);

#endif
