/* Converts between lowered instructions and the encoder's McInst. */
#include "backend/amdgcn/machine.h"
#include "ir/assembly.h"
#include "isa/amdgcn/encoding/encode.h"
#include "isa/amdgcn/encoding/format.h"

_Static_assert((int)OPERAND_HIGH == (int)MOD_HIGH && (int)OPERAND_LOW == (int)MOD_LOW,
               "an operand's modifiers are the encoder's");

/* `mc` starts as zeros. */
static inline void to_mc_operand(const Function *fn, Operand operand, unsigned type,
                                 McOperand *mc) {
  mc->dwords = operand.dwords;
  mc->mods = operand.flags & OPERAND_MODIFIERS;
  if (!is_constant(operand.value)) {
    mc->kind = is_absent(operand) ? MC_NONE : MC_REG;
    mc->reg = operand.reg;
    return;
  }
  mc->kind = MC_IMM;
  if (is_symbol(operand.value))
    mc->mods = MOD_LITERAL;
  else
    mc->imm = operand_bits(fn, operand, type);
}

static void add_payload(const Payload *payload, const InstDesc *desc, McInst *mc) {
  mc->extension = payload->extension;
  if (desc->imm_syntax) {
    mc->imm = payload->immediate;
  } else if (payload->extension == EXTENSION_DPP) {
    mc->dpp.control = payload->dpp.control;
    mc->dpp.row_mask = payload->dpp.row_mask;
    mc->dpp.bank_mask = payload->dpp.bank_mask;
  } else if (payload->extension == EXTENSION_SDWA) {
    for (unsigned i = 0; i < 2; i++) {
      mc->uses[i].part = payload->sdwa.parts[i];
      mc->uses[i].mods |= payload->sdwa.signs >> i & 1 ? MOD_SEXT : 0;
    }
  } else if (payload->extension) {
    mc->dpp.control = payload->dpp8_lanes;
  } else if (desc->space == SPACE_IMAGE) {
    mc->image.dmask = payload->image.dmask;
    mc->image.dim = payload->image.dim;
  } else if (desc->kind == KIND_TYPED) {
    mc->buffer_format = (uint8_t)payload->immediate;
  } else if (desc->kind == KIND_MFMA) {
    mc->matrix.cbsz = payload->matrix.cbsz;
    mc->matrix.abid = payload->matrix.abid;
    mc->matrix.blgp = payload->matrix.blgp;
  } else if (desc->kind == KIND_WMMA) {
    mc->defs[0].mods |= payload->sums_in_high_halves ? MOD_HIGH : 0;
  }
}

/* An Operand has too few flags, so two stand for modifiers that these instructions lack: ABS for
 * another sign in the upper side of a pair, and LOW for a half among singles. */
static uint8_t two_sided_modifiers(unsigned kind, unsigned mods) {
  if (kind == KIND_MIXED)
    return (uint8_t)(mods & MOD_LOW ? mods ^ (MOD_LOW | MOD_HALF) : mods);
  bool negates_high = !(mods & MOD_NEG) != !(mods & MOD_ABS);
  return (uint8_t)((mods & ~(unsigned)MOD_ABS) | (negates_high ? MOD_NEG_HIGH : 0));
}

/* Coordinates that happen to be in a row take the shorter form. */
static void add_scattered(const Inst *inst, McInst *mc) {
  unsigned count = inst->num_uses - FIRST_SCATTERED_USE;
  bool are_in_a_row = true;
  for (unsigned i = 0; i < count; i++) {
    unsigned reg = uses_of(inst)[FIRST_SCATTERED_USE + i].reg;
    mc->image.scattered[i] = (uint8_t)(reg - REG_VGPR0);
    are_in_a_row &= reg == mc->uses[0].reg + i + 1;
  }
  if (are_in_a_row)
    mc->uses[0].dwords += count;
  else
    mc->num_scattered = (uint8_t)count;
}

static void add_special_fields(const Inst *inst, const InstDesc *desc, McInst *mc) {
  for (unsigned i = 0; (desc->kind == KIND_PACKED || desc->kind == KIND_MIXED) && i < mc->num_uses;
       i++)
    mc->uses[i].mods = two_sided_modifiers(desc->kind, mc->uses[i].mods);
  if (mc->num_uses < inst->num_uses)
    add_scattered(inst, mc);
  if (payload_of(inst)->immediate || payload_of(inst)->extension)
    add_payload(payload_of(inst), desc, mc);
  if (desc->kind == KIND_GDS)
    add_flags(mc, MC_GDS);
}

void gt_to_mc(const Function *fn, const Inst *inst, McInst *mc) {
  assert(is_machine_op(inst->op) && inst->num_defs <= MAX_DEFS);
  if (inst->flags & HAS_ASSEMBLY) {
    *mc = *inst->assembly->line;
    mc->issues_with_next = inst->flags & ISSUES_WITH_NEXT;
    return;
  }
  const InstDesc *desc = &gt_inst_descs[opcode_of(inst->op)];
  const Payload *payload = payload_of(inst);
  unsigned num_defs = inst->num_defs, num_uses = inst->num_uses;
  if (desc->space == SPACE_IMAGE)
    num_uses = MIN(num_uses, FIRST_SCATTERED_USE);
  zero_in_pieces(mc, sizeof *mc);
  mc->opcode = (uint16_t)opcode_of(inst->op);
  mc->num_defs = (uint8_t)num_defs;
  mc->num_uses = (uint8_t)num_uses;
  mc->flags = payload->modifiers;
  mc->issues_with_next = inst->flags & ISSUES_WITH_NEXT;
  mc->imm = inst->offset;
  for (unsigned i = 0; i < num_defs; i++)
    to_mc_operand(fn, inst->operands[i], desc->defs[i], &mc->defs[i]);
  for (unsigned i = 0; i < num_uses; i++)
    to_mc_operand(fn, inst->operands[num_defs + i], desc->uses[i], &mc->uses[i]);
  if (desc->kind != KIND_PLAIN || desc->space || payload->immediate || payload->extension)
    add_special_fields(inst, desc, mc);
  gt_mc_guess_format(fn->st, mc);
}

void gt_trim_image_address(const Function *fn, Inst *inst) {
  McInst mc;
  gt_to_mc(fn, inst, &mc);
  uses_of(inst)->dwords = gt_mc_image_coordinates(&mc);
}

static Operand from_mc_operand(Function *fn, const McOperand *mc) {
  if (mc->kind == MC_IMM)
    return immediate(fn, MAX(mc->dwords, 1), mc->imm);
  return mc->kind == MC_REG ? physical(mc->reg, mc->dwords) : (Operand){0};
}

Inst *gt_from_mc(Function *fn, const McInst *mc) {
  Inst *inst = new_inst(fn, machine_op(mc->opcode), mc->num_defs, mc->num_uses);
  payload_of(inst)->modifiers = mc->flags;
  if (desc_of(mc)->imm_syntax)
    payload_of(inst)->immediate = mc->imm;
  else
    inst->offset = mc->imm;
  for (unsigned i = 0; i < mc->num_defs; i++)
    defs_of(inst)[i] = from_mc_operand(fn, &mc->defs[i]);
  for (unsigned i = 0; i < mc->num_uses; i++)
    uses_of(inst)[i] = from_mc_operand(fn, &mc->uses[i]);
  return inst;
}
