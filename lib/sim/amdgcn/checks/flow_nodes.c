/* Describes instructions to dataflow.c, whether they have run or not. */
#include "sim/amdgcn/wave.h"
#include "sim/dataflow.h"

/* After the machine's registers: one for all private memory that flat addresses reach, and then
 * the dwords of scratch, which share them if there are many. */
enum { FLAT_PRIVATE = NUM_REGS, FIRST_SLOT, NUM_SLOTS = MAX_FOLLOWED_REGISTERS - FIRST_SLOT };

static bool is_followed(const McOperand *operand) {
  return operand->kind == MC_REG && operand->reg != REG_NULL && (operand->reg & ~1) != REG_EXEC;
}

static bool copies(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  return inst->opcode == AMD_v_mov_b32 || inst->opcode == AMD_s_mov_b32 ||
         inst->opcode == AMD_s_mov_b64 || desc->space || desc->kind == KIND_READ_LANE;
}

static void add_operands(const Dispatch *dispatch, const McInst *inst, FlowNode *node) {
  const InstDesc *desc = desc_of(inst);
  bool merges = desc->kind == KIND_WRITE_LANE || (desc->space && (desc->flags & INST_ACCUMULATES));
  for (unsigned i = 0; i < inst->num_uses; i++) {
    const McOperand *use = &inst->uses[i];
    if (is_followed(use) && !(merges && i >= data_use(desc)))
      node_reads(node, use->reg == REG_VCCZ ? REG_VCC : use->reg, use->dwords);
    if (desc->space && i < data_use(desc))
      node->num_address_reads = node->num_reads;
    node->narrows |= use->part || is_16_bit_type(desc->uses[i]) || desc->uses[i] == TYPE_V2B16 ||
                     desc->uses[i] == TYPE_V2F16;
  }
  for (unsigned i = 0; i < inst->num_defs; i++) {
    if (is_followed(&inst->defs[i]))
      node_writes(node, inst->defs[i].reg, inst->defs[i].dwords);
    node->decides |= (inst->defs[i].reg & ~1) == REG_EXEC;
  }
  if (desc->flags & INST_READS_VCC)
    node_reads(node, REG_VCC, dispatch->launch->st.wave_size / 32);
  if (desc->flags & INST_READS_M0)
    node_reads(node, REG_M0, 1);
  if (desc->flags & INST_READS_SCC)
    node_reads(node, REG_SCC, 1);
  if (desc->flags & INST_WRITES_SCC)
    node_writes(node, REG_SCC, 1);
  node->decides |= (desc->flags & (INST_WRITES_EXEC | INST_HAS_TARGET)) != 0;
  node->copies = copies(inst);
  node->is_partial = merges;
  node->is_masked = desc->unit == UNIT_VALU;
  node->joins_masks = desc->unit == UNIT_SALU && (desc->flags & (INST_BITWISE | INST_WRITES_EXEC));
  node->narrows |= (desc->flags & INST_MERGES_BITS) || (desc->space && desc->bytes < 4);
}

/* A slot is told by its offset alone. */
static void access_scratch(const McInst *inst, FlowNode *node) {
  const InstDesc *desc = desc_of(inst);
  unsigned slot = FIRST_SLOT + (uint32_t)inst->imm / 4 % (NUM_SLOTS - 4);
  unsigned dwords = (unsigned)divide_up(desc->bytes, 4);
  if (desc->flags & INST_STORES)
    node_writes(node, slot, dwords);
  else
    node_reads(node, slot, dwords);
  node->is_partial |= inst->uses[0].kind == MC_REG && (desc->flags & INST_STORES);
}

static Effect effect_of_access(const Dispatch *dispatch, const McInst *inst, FlowNode *node) {
  const InstDesc *desc = desc_of(inst);
  if (desc->atomic)
    return is_compare_and_swap(desc) ? EFFECT_COMPARE_EXCHANGE : EFFECT_ATOMIC;
  bool is_buffer = desc->space == SPACE_BUFFER && !(inst->flags & (MC_ADDR64 | MC_IDXEN)) &&
                   !gt_has_feature(&dispatch->launch->st, FEATURE_ARCHITECTED_FLAT_SCRATCH);
  if (dispatch->scratch_bytes && (desc->space == SPACE_SCRATCH || is_buffer)) {
    access_scratch(inst, node);
    return EFFECT_NONE;
  }
  /* Unoptimized code keeps its variables behind flat pointers. */
  bool may_be_private = dispatch->scratch_bytes && desc->space == SPACE_FLAT;
  if (may_be_private && (desc->flags & INST_STORES)) {
    node_writes(node, FLAT_PRIVATE, 1);
    node->is_partial = true;
    return EFFECT_NONE;
  }
  if (may_be_private)
    node_reads(node, FLAT_PRIVATE, 1);
  return desc->flags & INST_STORES ? EFFECT_STORE : EFFECT_LOAD;
}

static Effect effect_of(const Dispatch *dispatch, const McInst *inst, FlowNode *node) {
  const InstDesc *desc = desc_of(inst);
  if (desc->kind == KIND_CACHE)
    return gt_invalidates(&dispatch->launch->st, inst) ? EFFECT_FENCE : EFFECT_NONE;
  if (desc->space)
    return effect_of_access(dispatch, inst, node);
  if (gt_semantics_of(inst->opcode) == gt_sim_set_pc || inst->opcode == AMD_s_call_b64)
    return inst->num_defs ? EFFECT_UNKNOWN : EFFECT_RETURN;
  return desc->sched_class == SCHED_BARRIER ? EFFECT_BARRIER : EFFECT_NONE;
}

/* The halves of a pair count as one instruction. */
void gt_find_node(const Executor *executor, uint32_t site, FlowNode *node) {
  const Dispatch *dispatch = (const Dispatch *)executor;
  DecodedInst decoded;
  if (gt_decode_at(dispatch, dispatch->code_address + 4 * (uint64_t)site, &decoded) != DECODE_OK) {
    node->effect = EFFECT_UNKNOWN;
    return;
  }
  const McInst *inst = decoded.insts;
  for (unsigned i = 0; i < decoded.num_insts; i++)
    add_operands(dispatch, &inst[i], node);
  node->effect = effect_of(dispatch, inst, node);
  if (inst->opcode != AMD_s_branch && inst->opcode != AMD_s_endpgm)
    node_leads_to(node, site + decoded.dwords);
  if (desc_of(inst)->flags & INST_HAS_TARGET)
    node_leads_to(node, site + decoded.dwords + (uint32_t)inst->imm);
}
