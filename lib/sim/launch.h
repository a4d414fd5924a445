/* A loaded program, and one of its kernels with its arguments. */
#ifndef GPUTD_SIM_LAUNCH_H
#define GPUTD_SIM_LAUNCH_H

#include "object/amdgcn/loader.h"
#include "sim/memory.h"
#include "target/subtarget.h"

struct gputd_sim_program {
  Trap trap;
  Arena arena;
  gputd_subtarget st;
  LoadedObject object;
  /* Of a modelled target, or NULL. Its kernels are in the order of the object's. */
  const struct Listing *listing;
  bool is_initialized; /* Its constructors have run. */
};

typedef struct Argument {
  ArgKind kind;
  const void *bytes; /* What the kernel finds in its place. NULL for a local pointer. */
  uint32_t size;     /* Of those bytes, or of the local memory. */
  Region *region;
} Argument;

enum { NUM_LAUNCH_OPTIONS = GPUTD_SIM_ALLOW_LLVM_22_HAZARDS + 1 };

typedef struct Timing Timing;

struct gputd_sim_launch {
  Trap trap;
  Arena arena;
  Arena run_arena; /* For what lasts only one run. */
  gputd_subtarget st;
  gputd_sim_program *program;
  const LoadedObject *object;
  const LoadedKernel *kernel;
  /* The instruction set and the kernel of a listing. NULL for machine code. */
  const struct Isa *isa;
  const struct McKernel *listed;
  Memory memory;
  uint32_t own_windows; /* A run maps more after these. */
  LIST(Argument) arguments;
  uint64_t options[NUM_LAUNCH_OPTIONS];
  gputd_sim_tracer *tracer;
  void *tracer_context;
  gputd_sim_watcher *watcher;
  void *watcher_context;
  gputd_sim_symbolizer *symbolizer;
  void *symbolizer_context;
  uint64_t fault_address;  /* Of the instruction that stopped the run, or 0. */
  bool takes_no_shortcuts; /* For the test that they change nothing. */
  uint64_t waves, instructions;
  Arena timing_arena;
  const Timing *timing; /* Of the last run, if it was timed and succeeded. */
};

/* Runs the program's constructors, unless they have run. */
gputd_status gt_initialize_program(const gputd_sim_launch *launch, gputd_diagnostic *diagnostic);

/* Hand-written assembly may have none. Its arguments are then laid out by their own sizes. */
static inline bool has_metadata(const LoadedKernel *kernel) {
  return kernel->max_workgroup_size != 0;
}

/* What the symbolizer says of the instruction at `address`, until it is next asked; or NULL. */
const char *gt_source_at(const gputd_sim_launch *launch, uint64_t address);

/* These fail through the launch's trap. */

/* Checks that the next argument is of this kind, and returns its name: "argument 2 (out)". */
const char *gt_launch_expect(gputd_sim_launch *launch, ArgKind kind);
/* Adds the next argument: the address of `region`, or null. */
void gt_launch_add_pointer(gputd_sim_launch *launch, ArgKind kind, Region *region);

#endif
