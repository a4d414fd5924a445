/* The kinds are those of LLVM's clause pass. */
#include "isa/amdgcn/clauses.h"

#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

enum {
  CLAUSE_NONE,
  CLAUSE_VALU,
  CLAUSE_SMEM,
  CLAUSE_LDS,
  CLAUSE_VMEM, /* Buffer, global and scratch. */
  CLAUSE_FLAT,
  CLAUSE_IMAGE,
  CLAUSE_SAMPLE,
  /* Added to the last four, where the chip keeps them apart from loads. */
  CLAUSE_STORES = 8,
  CLAUSE_ATOMICS = 16
};

enum { CLAUSE_LENGTH_MASK = 63 };

static unsigned vector_memory_kind(const gputd_subtarget *st, const InstDesc *desc) {
  unsigned kind = desc->space == SPACE_FLAT ? CLAUSE_FLAT : CLAUSE_VMEM;
  if (clauses_mix_accesses(st))
    return kind;
  if (desc->space == SPACE_IMAGE)
    kind = desc->kind == KIND_SAMPLE ? CLAUSE_SAMPLE : CLAUSE_IMAGE;
  if (desc->atomic)
    return kind | CLAUSE_ATOMICS;
  return desc->flags & INST_STORES ? kind | CLAUSE_STORES : kind;
}

unsigned gt_mc_clause_kind(const gputd_subtarget *st, const InstDesc *desc) {
  if (desc->kind == KIND_CACHE || desc->kind == KIND_EXPORT)
    return CLAUSE_NONE;
  switch (desc->unit) {
  case UNIT_VALU:
    return CLAUSE_VALU;
  case UNIT_SMEM:
    return CLAUSE_SMEM;
  case UNIT_LDS:
    return CLAUSE_LDS;
  case UNIT_VMEM:
    return vector_memory_kind(st, desc);
  default:
    return CLAUSE_NONE;
  }
}

unsigned gt_mc_longest_clause(const gputd_subtarget *st) {
  return gt_has_feature(st, FEATURE_MAX_HARD_CLAUSE_LENGTH_63) ? 63 : 32;
}

/* A filler counts as a member of a clause of any kind. llc cures hazards after it has formed its
 * clauses, so it can also put a wait before the first real member. */
static bool is_filler(const Clause *clause, const McInst *inst) {
  unsigned kind = desc_of(inst)->kind;
  return kind == KIND_NOP || kind == KIND_ALU_WAIT || inst->opcode == AMD_s_delay_alu ||
         inst->opcode == AMD_s_sleep || (kind == KIND_WAIT && !clause->kind);
}

static const char *join_clause(const gputd_subtarget *st, Clause *clause, const McInst *inst) {
  unsigned kind = gt_mc_clause_kind(st, desc_of(inst));
  if (!kind)
    return "an instruction that can be in no clause is in one";
  if (clause->kind && clause->kind != kind)
    return "a clause has instructions of two kinds";
  if (inst->format == FORMAT_IMAGE && inst->num_scattered &&
      gt_has_feature(st, FEATURE_NSA_CLAUSE_BUG))
    return "an image access with scattered coordinates is in a clause";
  clause->kind = (uint8_t)kind;
  return NULL;
}

const char *gt_mc_follow_clause(const gputd_subtarget *st, Clause *clause, const McInst *inst) {
  if (clause->left) {
    const char *broken = is_filler(clause, inst) ? NULL : join_clause(st, clause, inst);
    if (--clause->left == 0)
      clause->kind = CLAUSE_NONE;
    return broken;
  }
  if (inst->opcode != AMD_s_clause)
    return NULL;
  clause->left = (uint8_t)((inst->imm & CLAUSE_LENGTH_MASK) + 1);
  return clause->left > gt_mc_longest_clause(st) ? "a clause is longer than the chip allows" : NULL;
}
