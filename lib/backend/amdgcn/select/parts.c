/* Lets an instruction fetch by itself what another has only fetched for it: a byte or a word of a
 * register, or another lane's value. */
#include "backend/amdgcn/select/select.h"
#include "isa/amdgcn/encoding/format.h"

#include "td/amdgcn/selection.def"

typedef struct Portion {
  Operand whole; /* Absent if the value is no part of another. */
  unsigned which;
  bool is_signed;
} Portion;

static unsigned part_at(uint64_t offset, uint64_t bits) {
  if (bits == 8 && offset % 8 == 0 && offset < 32)
    return PART_BYTE0 + (unsigned)offset / 8;
  return bits == 16 && (offset == 0 || offset == 16) ? PART_WORD0 + (unsigned)offset / 16
                                                     : PART_DWORD;
}

static uint64_t constant_use(const Function *fn, const Inst *inst, unsigned index) {
  return is_constant(use_of(inst, index)) ? constant_value(fn, use_of(inst, index)) : UINT32_MAX;
}

static Portion describe_part(const Function *fn, const Inst *def) {
  const Operand *use = uses_of(def);
  switch (opcode_of(def->op)) {
  case AMD_v_lshrrev_b32:
  case AMD_v_ashrrev_i32:
    return (Portion){use[1], part_at(constant_use(fn, def, 0), 32 - constant_use(fn, def, 0)),
                     is_opcode(def, AMD_v_ashrrev_i32)};
  case AMD_v_and_b32: {
    uint64_t mask = constant_use(fn, def, 0);
    return (Portion){use[1],
                     part_at(0, mask == UINT8_MAX    ? 8
                                : mask == UINT16_MAX ? 16
                                                     : 0),
                     false};
  }
  case AMD_v_bfe_u32:
  case AMD_v_bfe_i32:
    return (Portion){use[0], part_at(constant_use(fn, def, 1), constant_use(fn, def, 2)),
                     is_opcode(def, AMD_v_bfe_i32)};
  default:
    return (Portion){0};
  }
}

/* A value from another block stays, since it may have been taken out of a loop. */
static const Inst *local_def(const Selector *s, Operand source) {
  const ValueInfo *info = is_variable(source.value) ? info_of(s->fn, source.value) : NULL;
  return info && info->block == s->block && !s->has_whole_wave_code ? info->def : NULL;
}

static Portion part_of(const Selector *s, Operand source) {
  const Inst *def = local_def(s, source);
  Portion part = def ? describe_part(s->fn, def) : (Portion){0};
  return part.which && !payload_of(def)->extension && is_vector(s, part.whole) ? part
                                                                               : (Portion){0};
}

static void read_instead(Operand *source, Operand other) {
  other.flags = source->flags;
  *source = other;
}

/* Whether it has the short form's room for SDWA or DPP. */
static bool takes_extension(const Selector *s, const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  if (inst->num_uses > 2 || inst->num_defs > 1 || desc->kind != KIND_PLAIN || desc->imm_syntax ||
      payload_of(inst)->modifiers || (desc->flags & (INST_SCALAR_RESULT | INST_ACCUMULATES)) ||
      (defs_of(inst)->dwords > 1 && desc->defs[0] != TYPE_MASK) ||
      !gt_mc_has_short_form(s->fn->st, opcode_of(inst->op)))
    return false;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (uses_of(inst)[i].dwords > 1 ||
        immediate_kind(s->fn, uses_of(inst)[i], desc->uses[i]) != IMMEDIATE_INLINE)
      return false;
  return true;
}

static void read_part(const Selector *s, Inst *inst, unsigned index, Portion part) {
  const gputd_subtarget *st = s->fn->st;
  unsigned type = inst_desc(inst)->uses[index];
  Operand *source = &uses_of(inst)[index];
  Payload *payload = payload_of(inst);
  if (is_16_bit_type(type) && part.which == PART_WORD1 && inst_desc(inst)->kind == KIND_PLAIN &&
      gt_mc_has_op_sel(st, opcode_of(inst->op))) {
    read_instead(source, part.whole);
    source->flags |= OPERAND_HIGH;
  } else if (gt_has_feature(st, FEATURE_SDWA_SCALAR) && takes_extension(s, inst) &&
             (!is_float_type(type) || (type == TYPE_F16 && part.which == PART_WORD1))) {
    read_instead(source, part.whole);
    payload->extension = EXTENSION_SDWA;
    payload->sdwa.parts[index] = (uint8_t)part.which;
    payload->sdwa.signs |= part.is_signed && !is_float_type(type) ? 1U << index : 0;
  }
}

/* A move that writes every lane: with 0 where it has no source, or with anything. */
static bool is_plain_dpp_move(const Selector *s, const Inst *move) {
  if (!move || move->op != PSEUDO_DPP_MOVE || payload_of(move)->extension != EXTENSION_DPP ||
      payload_of(move)->dpp.row_mask != 15 || payload_of(move)->dpp.bank_mask != 15)
    return false;
  Value old = use_of(move, 1);
  for (const Inst *copy; (copy = defined_by(s->fn, old, OP_COPY));)
    old = use_of(copy, 0);
  return (payload_of(move)->modifiers & MC_BOUND_CTRL) || is_number(s->fn, old, 0);
}

/* Reversed subtractions and shifts permute the wrong source, so only those that commute do. */
static void read_other_lane(const Selector *s, Inst *inst, unsigned index, const Inst *move) {
  const InstDesc *desc = inst_desc(inst);
  if (payload_of(inst)->extension || (inst->num_uses > 1 && desc->swapped != opcode_of(inst->op)) ||
      !takes_extension(s, inst) || desc->defs[0] == TYPE_MASK ||
      desc->sched_class == SCHED_VALU_QUARTER || is_16_bit_type(desc->uses[0]) ||
      (desc->flags & INST_NO_DPP) ||
      (inst->num_uses == 2 && !is_vector(s, uses_of(inst)[1 - index])))
    return;
  if (index)
    swap_operands(&uses_of(inst)[0], &uses_of(inst)[1]);
  read_instead(uses_of(inst), *uses_of(move));
  *payload_of(inst) = *payload_of(move);
  payload_of(inst)->modifiers |= MC_BOUND_CTRL;
}

void gt_absorb_fetches(const Selector *s, Inst *inst) {
  for (unsigned i = 0; i < inst->num_uses && payload_of(inst)->extension != EXTENSION_DPP; i++) {
    const Inst *def = local_def(s, uses_of(inst)[i]);
    Portion part = def && def->op != PSEUDO_DPP_MOVE ? part_of(s, uses_of(inst)[i]) : (Portion){0};
    if (part.which)
      read_part(s, inst, i, part);
    else if (is_plain_dpp_move(s, def))
      read_other_lane(s, inst, i, def);
  }
}

#define AS_CASE(store, high)                                                                       \
  case AMD_##store:                                                                                \
    return AMD_##high;

static unsigned high_half_store(const Inst *store) {
  switch (opcode_of(store->op)) {
    HIGH_HALF_STORES(AS_CASE)
  default:
    return AMD_INVALID;
  }
}

void gt_store_high_half(const Selector *s, Inst *store) {
  unsigned opcode = high_half_store(store);
  if (!opcode || !s->fn->module->optimize || !has_opcode(s->fn, opcode))
    return;
  Operand *data = &uses_of(store)[data_use(inst_desc(store))];
  Portion part = part_of(s, *data);
  if (part.which == PART_WORD1 || (part.which == PART_BYTE2 && inst_desc(store)->bytes == 1)) {
    store->op = (uint16_t)machine_op(opcode);
    *data = part.whole;
  }
}
