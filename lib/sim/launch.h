/* A loaded program, and one of its kernels with its arguments. */
#ifndef GPUTD_SIM_LAUNCH_H
#define GPUTD_SIM_LAUNCH_H

#include "object/amdgcn/loader.h"
#include "sim/memory.h"
#include "sim/site_map.h"
#include "target/subtarget.h"

struct gputd_sim_program {
  Trap trap;
  Arena arena;
  gputd_subtarget st;
  LoadedObject object;
  /* Of a modelled target, or NULL. Its kernels are in the order of the object's. */
  const struct Listing *listing;
  bool is_initialized;      /* Its constructors have run. */
  gputd_sim_device *device; /* Or NULL. */
  LIST(gputd_sim_allocation *) sections;
  gputd_sim_device *own_device; /* Has the memory of services/ if there is no other, or is NULL. */
};

/* What one thread has worked out about a kernel's code. It lasts from one run to the next. */
typedef struct CodeCache {
  Arena arena;
  SiteMap nodes; /* Of dataflow.c. */
  void *decoded; /* The executor's own, or NULL. */
} CodeCache;

typedef struct Argument {
  ArgKind kind;
  const void *bytes; /* What the kernel finds in its place. NULL for a local pointer. */
  uint32_t size;     /* Of those bytes, or of the local memory. */
  Region *region;
} Argument;

/* What gputd_sim_map has given a listing, whose kernels know it by an address of 32 bits. */
typedef struct Alias {
  const Region *region;
  uint64_t address;
} Alias;

enum { NUM_LAUNCH_OPTIONS = GPUTD_SIM_ALLOW_UNDEFINED_REGISTERS + 1 };

typedef struct Findings Findings;
typedef struct Services Services;
typedef struct Timing Timing;

struct gputd_sim_launch {
  Trap trap;
  Arena arena;
  Arena argument_arena;
  Arena run_arena; /* For what lasts only one run. */
  CodeCache *code;
  LIST(CodeCache *) caches; /* One for each thread. The first is `code`. */
  bool needs_one_thread;    /* An earlier run has shown so. */
  gputd_subtarget st;
  gputd_sim_program *program;
  const LoadedObject *object;
  const LoadedKernel *kernel;
  /* The instruction set and the kernel of a listing. NULL for machine code. */
  const struct Isa *isa;
  const struct McKernel *listed;
  Memory memory;
  uint32_t program_windows; /* Arguments come after these, */
  uint32_t own_windows;     /* and a run maps more after these. */
  LIST(Argument) arguments;
  LIST(Alias) aliases; /* In the order of their addresses. */
  uint64_t options[NUM_LAUNCH_OPTIONS];
  gputd_sim_tracer *tracer;
  void *tracer_context;
  gputd_sim_watcher *watcher;
  void *watcher_context;
  gputd_sim_symbolizer *symbolizer;
  void *symbolizer_context;
  gputd_sim_printer *printer;
  void *printer_context;
  Services *services;
  Findings *findings;      /* NULL if the first ends the run. */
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

Region gt_region_of_range(const LoadedObject *object, const LoadedRange *range);

/* A thread's run_arena, whose memory the device keeps from one run to the next. */
void gt_borrow_run_arena(gputd_sim_launch *launch, unsigned thread);
void gt_return_run_arena(gputd_sim_launch *launch, unsigned thread);

/* These fail through the launch's trap. */

CodeCache *gt_code_cache(gputd_sim_launch *launch, unsigned thread);
void gt_check_lds_request(gputd_sim_launch *launch, const char *what, uint64_t bytes);
_Noreturn void gt_fail_argument_count(gputd_sim_launch *launch, const char *given);
/* Checks that the next argument is of this kind, and returns its name: "argument 2 (out)". */
const char *gt_launch_expect(gputd_sim_launch *launch, ArgKind kind);
/* What the kernel can follow to the region, other than as an argument. */
uint64_t gt_address_for_kernel(gputd_sim_launch *launch, const Region *region);
/* Adds the next argument: the address of `region`, or null. */
void gt_launch_add_pointer(gputd_sim_launch *launch, ArgKind kind, Region *region);

#endif
