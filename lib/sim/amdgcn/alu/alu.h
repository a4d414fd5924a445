/* One vector operation on its way from registers, through a row of the table, to registers. */
#ifndef GPUTD_SIM_AMDGCN_ALU_ALU_H
#define GPUTD_SIM_AMDGCN_ALU_ALU_H

#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/wave.h"

enum { MAX_ALU_SOURCES = 4 };

typedef struct Alu {
  LaneInputs in;
  uint64_t lanes;                         /* The lanes that get a result. */
  uint64_t mask;                          /* The source of TYPE_MASK. */
  uint64_t undefined[MAX_ALU_SOURCES][2]; /* Lanes, for each source and dword. */
  uint32_t copies[MAX_ALU_SOURCES][2 * MAX_LANES];
  uint32_t results[2 * MAX_LANES];
  uint32_t flags[MAX_LANES];
} Alu;

/* A source that is about to change gets a copy of its own. Read the old lanes first. */
static inline uint32_t *own_copy(Alu *alu, unsigned source) {
  alu->in.sources[source] = alu->copies[source];
  return alu->copies[source];
}

static inline unsigned lane_count(const Alu *alu) {
  return alu->in.count & -(unsigned)LANE_BLOCK;
}

static inline unsigned row_of(const Op *op) {
  return op->desc->base ? op->desc->base : op->inst.opcode;
}

/* Starts an operation on these lanes: reads its sources, with their modifiers and DPP. */
void gt_fetch_sources(Wave *wave, const Op *op, uint64_t lanes, Alu *alu);
/* Applies the clamp and the output modifier to `results`. */
void gt_modify_results(const Wave *wave, const McInst *inst, unsigned type, const Alu *alu,
                       uint32_t *results);
/* What a row does with denormals of this type, under the wave's modes. */
unsigned gt_denormal_mode(const Wave *wave, const InstDesc *row, unsigned type);
/* Computes alu->results and alu->flags by the row of `opcode`, under the wave's float modes and the
 * output modifiers of `inst`. */
void gt_evaluate(const Wave *wave, const McInst *inst, unsigned opcode, Alu *alu);
/* Whether the row is a sine or a cosine that fails on large angles. */
bool gt_has_short_range(const Wave *wave, unsigned opcode);
/* Turns the FP32 results of a row into FP16. */
void gt_narrow_results(const Wave *wave, const InstDesc *row, Alu *alu);
/* Turns an FP16 source into FP32. */
void gt_widen_source(const Wave *wave, const InstDesc *row, Alu *alu, unsigned source);

/* DPP: permutes source 0, and takes the lanes that get no result out of alu->lanes. */
void gt_apply_dpp(const Wave *wave, const Op *op, Alu *alu);

#endif
