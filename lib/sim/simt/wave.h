/* The state of a modelled wave, and the parts of the executor that work on it. They trust the
 * listing's checker for whatever can be known before the run. */
#ifndef GPUTD_SIM_SIMT_WAVE_H
#define GPUTD_SIM_SIMT_WAVE_H

#include "sim/images/image.h"
#include "sim/simt/executor.h"

/* A dword for each lane. */
typedef struct Lanes {
  uint32_t of[MAX_LANES];
} Lanes;

/* Some 32-bit addresses, and where the simulator's memory has them. */
typedef struct Mapping {
  uint64_t begin, end;
  uint64_t distance;
} Mapping;

/* What all the waves of a launch share. */
typedef struct Dispatch {
  Executor executor;
  gputd_sim_launch *launch;
  const Isa *isa;
  const McKernel *listed;
  unsigned num_lanes, num_dwords;
  const uint8_t *arguments;
  uint8_t *slots; /* For each line of a bundle. */
  Text trace;
  LIST(Mapping) mappings; /* Ascending. */
  LIST(Image) images;     /* A kernel names one by its index, plus 1. */
} Dispatch;

/* Lanes that are set aside, and the line where they go on, if the family keeps that. */
typedef struct Waiting {
  uint64_t lanes;
  uint32_t line;
} Waiting;

typedef struct Wave {
  WaveState state;
  Dispatch *dispatch;
  uint32_t line, next_line; /* The first of this group, and of the next. */
  uint32_t culprit;         /* The line to blame for a fault. */
  uint64_t active, predicates[MAX_PREDICATES], carries;
  LIST(Waiting) stack;
  Lanes *registers;
  uint8_t *private_memory; /* Each lane's bytes lie together. */
  /* Only TeraScale has the rest. */
  uint64_t clause_mask; /* The lanes that stay on when the clause ends. */
  Lanes forwarded[MAX_SLOTS];
  LIST(Lanes) queue;
  uint32_t queue_head;
} Wave;

/* A line's operands, and what it gives. Each source has as many dwords as its row reads. */
typedef struct Operands {
  const Lanes *sources[MAX_SOURCES];
  Lanes *result;
  uint64_t carries; /* In and out. */
} Operands;

static inline bool is_atomic_operation(Operation operation) {
  return gt_operations[operation].traits & UPDATES_MEMORY;
}

/* entry.c */
void gt_read_id(const Wave *wave, unsigned id, Lanes *out);

/* addresses.c */

/* Every family's memory lies below 4 GiB. `address` gets `bytes` of them from `first` on. */
void gt_map_addresses(Dispatch *dispatch, uint64_t first, uint64_t bytes, uint64_t address);
/* Spreads these regions over the addresses that are left, and gives each one's there. */
void gt_map_regions(Dispatch *dispatch, const Region *const *regions, unsigned count,
                    uint64_t *addresses);
/* 0 if nothing is near. */
uint64_t gt_translate(const Dispatch *dispatch, uint64_t address);

/* lanes.c: computes every lane, active or not. */
void gt_compute_lanes(const Dispatch *dispatch, const InstDesc *row, Operands *operands);

/* access.c and images.c: these work on the active lanes. */
void gt_access_memory(Wave *wave, const McInst *line, const Operands *operands);
void gt_access_image(Wave *wave, const McInst *line, const Operands *operands);

/* control.c */
void gt_control_lanes(Wave *wave, const McInst *line);
/* Lets in the lanes that wait at the next line. */
void gt_reconverge(Wave *wave);

/* sites.c */
uint32_t gt_count_timed_registers(const Dispatch *dispatch);
void gt_describe_group(const Executor *executor, uint32_t number, Arena *arena, Site *site);

/* flow_nodes.c */
void gt_find_line_node(const Executor *executor, uint32_t site, FlowNode *node);

/* step.c */
uint64_t gt_run_listing(WaveState *state, uint64_t steps);
uint64_t gt_locate_line(const WaveState *state, Text *out);

#endif
