/* The counters of outstanding memory accesses: one model for the compiler and the simulator. */
#ifndef GPUTD_ISA_AMDGCN_WAITS_H
#define GPUTD_ISA_AMDGCN_WAITS_H

#include "isa/amdgcn/inst.h"
#include "mc/counters.h"

enum { QUEUE_NONE, QUEUE_VECTOR, QUEUE_LDS, QUEUE_SAMPLE, NUM_QUEUES };
enum { RETURN_UNORDERED, RETURN_CACHE, RETURN_SAMPLER, RETURN_LDS };
typedef struct MemoryEvent {
  uint8_t counters;        /* A bit for each Counter it raises on this chip; 0 if it is no event. */
  uint8_t source_counters; /* The subset that guards its data registers (gfx6 stores). */
  /* Events on one counter finish in order only if they have the same queue, and it is not
   * QUEUE_NONE (scalar loads, flat accesses). */
  uint8_t queue;
  /* A counter may drop in order while the registers are written out of order. Results arrive in
   * order only by the same route, and not by RETURN_UNORDERED. */
  uint8_t route;
} MemoryEvent;

MemoryEvent gt_mc_memory_event(const gputd_subtarget *st, const McInst *inst);
/* The event of a flat access whose lanes all turn out to be in LDS, or all outside it. */
MemoryEvent gt_mc_flat_event(const gputd_subtarget *st, const McInst *inst, bool in_lds);
/* 0 for a counter that the chip lacks. */
unsigned gt_mc_counter_max(const gputd_subtarget *st, Counter counter);

enum { MAX_WAIT_INSTS = NUM_COUNTERS };
/* The instructions, formats chosen, that wait for `wait`. Returns how many. A count for a counter
 * that the chip lacks applies to the counter that does its work. */
unsigned gt_mc_build_wait(const gputd_subtarget *st, Wait wait, McInst insts[MAX_WAIT_INSTS]);
/* The bits of s_waitcnt's immediate that hold this counter's count, lowest first. */
uint32_t gt_mc_waitcnt_mask(const gputd_subtarget *st, Counter counter);
/* What an instruction of KIND_WAIT waits for. */
Wait gt_mc_wait_of(const gputd_subtarget *st, const McInst *inst);

/* s_waitcnt_depctr waits for the ALUs instead: a field for each kind of register access. */
typedef enum {
  DEPENDENCY_HOLD,
  DEPENDENCY_SALU_WRITES,
  DEPENDENCY_VALU_WRITES_VGPR,
  DEPENDENCY_VALU_WRITES_SGPR,
  DEPENDENCY_VALU_READS_SGPR,
  DEPENDENCY_VALU_WRITES_VCC,
  DEPENDENCY_MEMORY_READS,
  NUM_DEPENDENCY_FIELDS
} DependencyField;
typedef struct DependencyBits {
  char name[9];
  uint8_t position, bits;
} DependencyBits;
extern const DependencyBits gt_dependency_fields[NUM_DEPENDENCY_FIELDS];

static inline uint32_t dependency_mask(const DependencyBits *field) {
  return (uint32_t)low_mask(field->bits) << field->position;
}

/* The instruction, format chosen, that waits until the fields in this bit set are zero. */
McInst gt_mc_build_dependency_wait(const gputd_subtarget *st, unsigned fields);
/* The bit set of the fields that such an instruction waits to be zero. */
unsigned gt_mc_dependency_wait_of(const McInst *inst);

#endif
