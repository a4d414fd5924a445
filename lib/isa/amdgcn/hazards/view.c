/* An instruction as the hazard rules see it: its traits, and the registers it touches. */
#include "isa/amdgcn/encoding/format.h"
#include "isa/amdgcn/hazards/table.h"
#include "target/properties.h"

#include <assert.h>

static const uint64_t traits_of_kind[NUM_INST_KINDS] = {[KIND_DIV_FMAS] = T(DIV_FMAS),
                                                        [KIND_DOT] = T(DOT),
                                                        [KIND_WMMA] = T(WMMA),
                                                        [KIND_AGPR_READ] = T(AGPR_READ),
                                                        [KIND_AGPR_WRITE] = T(AGPR_WRITE),
                                                        [KIND_READ_FIRST_LANE] = T(READ_FIRST_LANE),
                                                        [KIND_READ_LANE] = T(READ_LANE),
                                                        [KIND_WRITE_LANE] = T(WRITE_LANE),
                                                        [KIND_PERMLANE] = T(PERMLANE),
                                                        [KIND_SWAP_LANES] = T(PERMLANE),
                                                        [KIND_TO_LDS] = T(INDEXES_BY_M0),
                                                        [KIND_MESSAGE] = T(MESSAGE),
                                                        [KIND_GETREG] = T(GETREG),
                                                        [KIND_SETREG] = T(SETREG),
                                                        [KIND_WAIT] = T(WAIT)};

unsigned gt_hazard_passes(const gputd_subtarget *st, unsigned opcode) {
  if (!opcode)
    return MOST_PASSES;
  const MatrixShape *shape = &gt_inst_descs[opcode].matrix;
  if (needs_cdna4_matrix_waits(st))
    return shape->passes.cdna4;
  return has_cdna3_mfma_passes(st) ? shape->passes.cdna3 : shape->passes.cdna1_and_2;
}

bool gt_takes_half_the_passes(const McInst *inst) {
  return desc_of(inst)->matrix.input == ELEMENT_CHOSEN &&
         gt_mc_input_element(inst, 0) > ELEMENT_BF8 && gt_mc_input_element(inst, 1) > ELEMENT_BF8;
}

unsigned gt_hazard_min_vgprs(const gputd_subtarget *st, const McInst *inst) {
  if (desc_of(inst)->kind != KIND_SHIFT_64 || !misreads_shift_in_last_vgpr(st) ||
      !is_vector_operand(&inst->uses[0]))
    return 0;
  unsigned index = inst->uses[0].reg - REG_VGPR0;
  return (index + 1) % st->reg_granule ? 0 : index + 2;
}

/* A message that returns a value, or a barrier's state, is written as the SALU does. */
static unsigned unit_of(const InstDesc *desc) {
  return (desc->kind == KIND_MESSAGE || desc->kind == KIND_BARRIER_STATE) && desc->defs[0]
             ? UNIT_SALU
             : desc->unit;
}

static void touch(InstView *view, unsigned reg, unsigned dwords, uint32_t roles) {
  assert(view->num_touches < COUNT_OF(view->touches));
  if (reg >= REG_VGPR0)
    roles <<= VECTOR_ROLE_SHIFT;
  view->touches[view->num_touches++] = (Touch){(uint16_t)reg, (uint16_t)dwords, roles};
  view->roles |= roles;
}

static bool is_tracked(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg != REG_NULL &&
         (operand->reg < NUM_SCALAR_REGS || operand->reg >= REG_VGPR0);
}

static void view_scalar_result(const gputd_subtarget *st, const McOperand *def, unsigned unit,
                               InstView *view) {
  if (def->reg == REG_M0 && unit == UNIT_SALU)
    view->traits |= T(WRITES_M0);
  if ((def->reg & ~1U) == REG_VCC)
    view->traits |= def->dwords * 32U >= st->wave_size ? T(WRITES_VCC) : T(WRITES_HALF_OF_VCC);
  if (def->reg >= REG_EXEC && unit == UNIT_SALU)
    view->traits |= T(SALU_WRITES_EXEC);
}

/* A matrix instruction's sums have the third role, and its positions and scales are as factors. */
static uint32_t role_of_use(const InstDesc *desc, unsigned index) {
  if (index >= 2 && desc->matrix.side)
    return index == sum_use(desc) ? ROLE_USE2 : ROLE_USE1;
  return ROLE_USE0 << index;
}

static void view_operands(const gputd_subtarget *st, const McInst *inst, InstView *view) {
  const InstDesc *desc = desc_of(inst);
  /* A conditional move keeps its old value without reading it. */
  bool keeps_last = (desc->flags & INST_ACCUMULATES) && (desc->flags & INST_READS_SCC);
  unsigned num_reads = keeps_last ? inst->num_uses - 1U : inst->num_uses;
  for (unsigned i = 0; i < num_reads; i++) {
    const McOperand *use = &inst->uses[i];
    if (!desc->uses[i] || !is_tracked(use))
      continue;
    uint32_t roles = role_of_use(desc, i) | (desc->uses[i] == TYPE_MASK ? ROLE_MASK_USE : 0);
    touch(view, use->reg, use->dwords,
          roles | (desc->space && i == data_use(desc) ? ROLE_DATA : 0));
  }
  for (unsigned i = 0; desc->space == SPACE_IMAGE && i < inst->num_scattered; i++)
    touch(view, REG_VGPR0 + inst->image.scattered[i], 1, ROLE_USE0);
  for (unsigned i = 0; i < inst->num_defs; i++) {
    const McOperand *def = &inst->defs[i];
    if (!is_tracked(def))
      continue;
    uint32_t roles = ROLE_DEFS;
    if ((def->reg & ~1U) == REG_EXEC && desc->unit == UNIT_VALU)
      roles |= ROLE_EXEC_DEF;
    if (def->reg >= REG_VGPR0 && extends_with_dpp(inst))
      roles |= ROLE_USE3; /* For the lanes that it leaves as they are. */
    touch(view, def->reg, def->dwords, roles);
    if (def->reg < REG_VGPR0)
      view_scalar_result(st, def, unit_of(desc), view);
  }
}

static uint64_t matrix_trait(const gputd_subtarget *st, const InstDesc *desc) {
  if (desc->matrix.input == ELEMENT_F64)
    return T(DGEMM);
  bool in_valu = desc->matrix.input == ELEMENT_F32 && mfma_of_floats_uses_valu(st);
  return in_valu ? T(SGEMM) : T(XDL);
}

static uint64_t result_traits(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  const McOperand *result = &inst->defs[0], *source = &inst->uses[0];
  uint64_t traits = T(VALU_COMPUTES);
  bool writes_part_by_imm =
      desc->imm_syntax >= IMM_RESULT_BYTE &&
      ((desc->conversion.to == ELEMENT_FP4 && desc->conversion.is_stochastic) ||
       gt_mc_conversion_op_sel(st, desc, (unsigned)inst->imm) >> 2);
  if (result->part || (result->mods & MOD_HIGH) || writes_part_by_imm)
    traits |= T(PARTIAL_WRITE);
  if (is_16_bit_type(desc->defs[0]) && gt_has_feature(st, FEATURE_TRUE16))
    traits |= T(WRITES_HALF);
  if (inst->format != FORMAT_VOP3P)
    return traits;
  bool is_packed = is_packed_operand_type(desc->uses[0]);
  if (desc->flags & (INST_LOW_HALF | INST_HIGH_HALF))
    traits |= T(MIXED_WRITE);
  else if ((is_packed && !(source->mods & MOD_LOW)) || (source->mods & MOD_HALF))
    traits |= T(PACKED_WRITE);
  return traits;
}

/* No other comparison takes a float and an integer. */
static bool tests_class(const InstDesc *desc) {
  return is_float_type(desc->uses[0]) && !is_float_type(desc->uses[1]);
}

static uint64_t vector_traits(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  uint64_t traits = inst->num_defs ? result_traits(st, inst) : 0;
  if (desc->sched_class == SCHED_TRANS || desc->sched_class == SCHED_DOUBLE_TRANS)
    traits |= T(TRANS);
  if (inst->opcode == AMD_v_fma_f64 || desc->base == AMD_v_fma_f64)
    traits |= T(FMA64);
  if (desc->kind == KIND_MFMA)
    traits |= matrix_trait(st, desc);
  if (extends_with_dpp(inst))
    traits |= T(DPP);
  if (desc->defs[0] == TYPE_MASK || desc->defs[1] == TYPE_MASK)
    traits |= T(VALU_WRITES_MASK);
  if (desc->defs[0] == TYPE_MASK && (inst->format == FORMAT_VOPC || !tests_class(desc)))
    traits |= T(COMPARE);
  return traits;
}

static bool keeps_sources(const McInst *inst, const InstView *view) {
  const McOperand *result = &inst->defs[0];
  for (const Touch *use = view->touches; use < view->touches + view->num_touches; use++)
    if (inst->num_defs && (use->roles & (SCALAR(USES) | VECTOR(USES))) &&
        ranges_overlap(use->reg, use->dwords, result->reg, result->dwords))
      return false;
  return true;
}

/* A store of over 64 bits reads its data late, but less so if a register gives its offset. */
static uint64_t wide_store_trait(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (!(desc->flags & INST_STORES) || !desc->bytes || inst->uses[data_use(desc)].dwords <= 2)
    return 0;
  bool has_offset = desc->space == SPACE_BUFFER && inst->uses[2].kind == MC_REG;
  return has_offset ? T(WIDE_OFFSET_STORE) : T(WIDE_STORE);
}

static uint64_t memory_traits(const McInst *inst, const InstView *view) {
  const InstDesc *desc = desc_of(inst);
  uint64_t traits = inst->num_defs ? 0 : T(NO_RESULT);
  bool stores = (desc->flags & INST_STORES) || desc->kind == KIND_TO_LDS;
  if (keeps_sources(inst, view))
    traits |= T(KEEPS_SOURCES) | (stores ? 0 : T(REPLAYABLE));
  if (takes_descriptor(desc))
    traits |= desc->unit == UNIT_SMEM ? T(SCALAR_BUFFER) : T(DESCRIPTOR_ACCESS);
  if (gt_mc_is_float_atomic(desc->atomic))
    traits |= T(FLOAT_ATOMIC);
  return traits | wide_store_trait(inst);
}

static uint64_t control_traits(const gputd_subtarget *st, const McInst *inst) {
  unsigned kind = desc_of(inst)->kind;
  if (kind == KIND_ALU_WAIT)
    return (uint64_t)gt_mc_dependency_wait_of(inst) << TRAIT_FIRST_DEPENDENCY;
  if (kind != KIND_WAIT)
    return inst->opcode == AMD_s_denorm_mode ? T(SETS_DENORMALS) : 0;
  Wait wait = gt_mc_wait_of(st, inst);
  bool waits_for_all =
      !wait.count[COUNTER_LOAD] && !wait.count[COUNTER_LDS] && !wait.count[COUNTER_EXPORT];
  return (wait.count[COUNTER_LDS] ? 0 : T(WAITS_FOR_LDS)) |
         (wait.count[COUNTER_STORE] ? 0 : T(WAITS_FOR_STORES)) |
         (waits_for_all ? T(WAITS_FOR_ALL) : 0);
}

static uint64_t m0_traits(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (inst->opcode == AMD_s_ttracedata || (all_flags(inst) & MC_GDS))
    return T(MESSAGE);
  bool indexes =
      desc->kind == KIND_BY_LANE || (desc->kind == KIND_MOVREL && desc->unit != UNIT_VALU);
  return indexes ? T(INDEXES_BY_M0) : 0;
}

static void view_implicit(const gputd_subtarget *st, const McInst *inst, InstView *view) {
  const InstDesc *desc = desc_of(inst);
  bool has_lanes = desc->unit == UNIT_VALU || desc->unit == UNIT_VMEM || desc->unit == UNIT_LDS;
  bool reads_exec =
      desc->kind == KIND_MESSAGE || (desc->flags & (INST_READS_EXEC | INST_WRITES_EXEC));
  uint32_t exec_roles = has_lanes || reads_exec ? ROLE_EXEC_USE : 0;
  if (desc->flags & INST_WRITES_EXEC) {
    exec_roles |= ROLE_EXEC_DEF;
    view->traits |= has_lanes ? 0 : T(SALU_WRITES_EXEC);
  }
  if (exec_roles)
    touch(view, REG_EXEC, st->wave_size / 32, exec_roles);
  if (desc->flags & INST_READS_VCC) {
    touch(view, REG_VCC, st->wave_size / 32, ROLE_IMPLICIT_USE);
    view->traits |= T(BRANCHES_ON_VCC);
  }
  if ((desc->flags & INST_READS_M0) || inst->rare_flags)
    view->traits |= m0_traits(inst);
  if (has_lanes && desc->unit != UNIT_VALU &&
      ((desc->flags & INST_READS_M0) || (all_flags(inst) & MC_GDS)))
    touch(view, REG_M0, 1, ROLE_IMPLICIT_USE);
  if (desc->flags & INST_WRITES_M0)
    view->traits |= T(WRITES_M0);
  if (desc->imm_syntax == IMM_HWREG)
    touch(view, NUM_SCALAR_REGS + hardware_bits_of(inst).id, 1, ROLE_HARDWARE_REGISTER);
  touch(view, REG_NULL, 1, ANYTHING);
}

void gt_hazard_view(const gputd_subtarget *st, const McInst *inst, InstView *view) {
  const InstDesc *desc = desc_of(inst);
  view->traits = UINT64_C(1) << unit_of(desc) | traits_of_kind[desc->kind];
  view->roles = view->num_touches = 0;
  view_operands(st, inst, view);
  view_implicit(st, inst, view);
  if (desc->unit == UNIT_VALU)
    view->traits |= vector_traits(st, inst);
  else if (desc->unit == UNIT_VMEM || desc->unit == UNIT_SMEM)
    view->traits |= memory_traits(inst, view);
  else if (desc->unit == UNIT_CONTROL)
    view->traits |= control_traits(st, inst);
}
