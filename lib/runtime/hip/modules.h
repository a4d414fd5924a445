/* Code objects, with their kernels and variables. */
#ifndef GPUTD_RUNTIME_HIP_MODULES_H
#define GPUTD_RUNTIME_HIP_MODULES_H

#include "runtime/hip/memory.h"

typedef struct Module {
  Object object;
  const void *image; /* Of a registered fat binary, which is loaded when it is first needed. */
  bool is_in_executable;
  SessionProgram *program;
} Module;

typedef struct Parameter {
  uint32_t offset, size;
  bool is_pointer;
} Parameter;

/* The handle of a registered one is the address of its stub on the host. */
typedef struct Function {
  Object object;
  Module *module;
  SessionKernel *kernel; /* This and what follows are set once it is loaded. */
  Parameter *parameters;
  size_t num_parameters;
  gputd_launch resources;
  uint32_t scratch_bytes, max_dynamic_lds;
  char name[];
} Function;

/* The handle of a registered one is the address that the host knows it by. */
typedef struct Variable {
  Object object;
  Module *module;
  void *address; /* On the device. NULL until it is looked up, unless it is managed. */
  size_t size;
  bool is_managed;
  char name[];
} Variable;

/* ---- modules.c ---- */

/* `handle` is as gt_hip_create takes it. */
Function *gt_hip_add_function(Module *module, const char *name, const void *handle);
Variable *gt_hip_add_variable(Module *module, const char *name, const void *handle);
/* With its functions and variables. */
void gt_hip_unload(Module *module);
/* These load what they find. The first fails with `error` if there is no such function. */
Function *gt_hip_function(const void *handle, hipError_t error);
Variable *gt_hip_variable(const void *symbol);
/* As gt_kernel_launch. */
gputd_sim_launch *gt_hip_launch_of(const Function *function);

/* ---- registration.c ---- */

/* Opens the session. Unless the user has chosen, its device is one that the program has code for.
 */
gputd_status gt_hip_open_for_program(void);
/* Gives the device the managed variables that were registered since this was last called. */
void gt_hip_share_managed_variables(void);

/* ---- kernels.c ---- */

/* How many workgroups of this size one multiprocessor holds. */
unsigned gt_hip_occupancy(const Function *function, unsigned workgroup_size, size_t dynamic_lds);

#endif
