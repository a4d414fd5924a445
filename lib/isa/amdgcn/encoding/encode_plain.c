/* A short way for most instructions: those of the ALUs whose operands are whole registers and
 * constants, with no modifier. It gives the words that the general way does, or nothing. */
#include <assert.h>

#include "isa/amdgcn/encoding/format.h"

enum { NUM_PLAIN_FIELDS = F_IMM + 1 };

typedef struct PlainFields {
  uint32_t value[NUM_PLAIN_FIELDS];
  uint32_t literal;
  unsigned literals, scalars;
} PlainFields;

static inline uint32_t scalar_code(const gputd_subtarget *st, const McOperand *operand,
                                   unsigned dwords) {
  unsigned reg = operand->reg;
  bool is_ordinary = reg + dwords <= encoding_of(st)->num_sgprs || (reg & ~1U) == REG_VCC ||
                     (reg & ~1U) == REG_EXEC;
  return is_ordinary && !(reg & (dwords - 1)) ? reg : CODE_INVALID;
}

/* 0 for a type that has rules of its own. */
static inline unsigned dwords_of_type(const gputd_subtarget *st, unsigned type) {
  if (type == TYPE_B32 || type == TYPE_F32)
    return 1;
  return type == TYPE_MASK ? st->wave_size / 32U : type == TYPE_B64 ? 2 : 0;
}

static inline uint32_t register_code(const gputd_subtarget *st, const McOperand *operand,
                                     unsigned type) {
  unsigned dwords = dwords_of_type(st, type), reg = operand->reg;
  if (operand->kind != MC_REG || operand->mods || operand->dwords != dwords || !dwords)
    return CODE_INVALID;
  if (reg < REG_VGPR0)
    return scalar_code(st, operand, dwords);
  bool is_aligned = dwords == 1 || !(reg & (st->vgpr_tuple_align - 1));
  return reg + dwords <= REG_AGPR0 && is_aligned && type != TYPE_MASK ? reg : CODE_INVALID;
}

static inline uint32_t source_code(const gputd_subtarget *st, const McOperand *operand,
                                   unsigned type, PlainFields *fields) {
  if (operand->kind != MC_IMM) {
    fields->scalars += operand->reg < REG_VGPR0;
    return register_code(st, operand, type);
  }
  if (operand->mods || !dwords_of_type(st, type) || type == TYPE_MASK)
    return CODE_INVALID;
  if (operand->imm <= LARGEST_INLINE_INTEGER)
    return CODE_ZERO + (uint32_t)operand->imm;
  unsigned code = gt_mc_constant_code(st, type, operand->imm);
  if (code != CODE_LITERAL)
    return code;
  fields->literals++;
  fields->literal = (uint32_t)operand->imm;
  return type == TYPE_B64 ? CODE_INVALID : code;
}

/* Returns the number of dwords, or 0 if a value has no room. */
static unsigned pack(const Layout *layout, PlainFields *fields, uint32_t *words) {
  uint64_t bits = layout->fixed[0] | (uint64_t)layout->fixed[1] << 32;
  for (const BitField *part = layout->fields; part->field; part++) {
    if (part->field >= NUM_PLAIN_FIELDS)
      continue;
    assert(!part->shift && "these formats split none of these fields");
    uint64_t value = fields->value[part->field];
    if (value >> part->bits)
      return 0;
    bits |= value << part->position;
  }
  words[0] = (uint32_t)bits;
  words[1] = (uint32_t)(bits >> 32);
  words[layout->dwords] = fields->literal;
  return layout->dwords + fields->literals;
}

static bool lower_scalar(const gputd_subtarget *st, const McInst *inst, PlainFields *fields) {
  const InstDesc *desc = desc_of(inst);
  if (inst->format == FORMAT_SOPP) {
    fields->value[F_IMM] = desc->imm_syntax ? (uint16_t)inst->imm : 0;
    return desc->imm_syntax != IMM_INDEX_MODE && inst->imm >= INT16_MIN && inst->imm <= UINT16_MAX;
  }
  if (desc->defs[0])
    fields->value[F_DST] = register_code(st, &inst->defs[0], desc->defs[0]);
  return desc->unit == UNIT_SALU && inst->format != FORMAT_SOPK && !desc->imm_syntax &&
         desc->sched_class == SCHED_SALU;
}

/* A short form has no field for a mask, which must then be VCC. */
static bool lower_vector(const gputd_subtarget *st, const McInst *inst, PlainFields *fields) {
  const InstDesc *desc = desc_of(inst);
  uint32_t *value = fields->value, result = register_code(st, &inst->defs[0], desc->defs[0]);
  value[F_DST] = desc->defs[0] == TYPE_MASK ? result : result - REG_VGPR0;
  if (desc->defs[1])
    value[F_CARRY] = register_code(st, &inst->defs[1], desc->defs[1]);
  if (desc->imm_syntax || (desc->flags & INST_WRITES_EXEC) ||
      fields->scalars + fields->literals > st->constant_bus_limit)
    return false;
  if (!is_short_format(inst->format))
    return (inst->format == FORMAT_VOP3 || inst->format == FORMAT_VOP3B) &&
           (!fields->literals || gt_has_feature(st, FEATURE_VOP3_LITERAL));
  value[F_SRC1] -= desc->uses[1] ? REG_VGPR0 : 0;
  return (desc->defs[0] != TYPE_MASK || result == REG_VCC) &&
         (!desc->defs[1] || value[F_CARRY] == REG_VCC) &&
         (!desc->uses[2] || (desc->uses[2] == TYPE_MASK && value[F_SRC2] == REG_VCC));
}

static bool is_plain(const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (inst->flags || inst->extension || inst->omod || inst->rare_flags || desc->uses[3] ||
      (desc->flags & (INST_ACCUMULATES | INST_SCALAR_RESULT | INST_NEEDS_LITERAL)))
    return false;
  if (inst->format == FORMAT_SOPP)
    return !desc->uses[0] && !desc->defs[0];
  return has_ordinary_operands(desc) && !desc->uses[inst->num_uses < 3 ? inst->num_uses : 3] &&
         inst->num_defs == (desc->defs[0] != 0) + (desc->defs[1] != 0);
}

unsigned gt_encode_plain(const gputd_subtarget *st, const McInst *inst,
                         uint32_t words[MAX_INST_DWORDS]) {
  const InstDesc *desc = desc_of(inst);
  if (is_memory_format(inst->format) || !is_plain(inst))
    return 0;
  PlainFields fields = {.value[F_OP] = gt_mc_number(st, inst->opcode, inst->format)};
  for (unsigned i = 0; i < 3 && desc->uses[i]; i++)
    fields.value[F_SRC0 + i] = source_code(st, &inst->uses[i], desc->uses[i], &fields);
  bool fits = is_scalar_format(inst->format) ? lower_scalar(st, inst, &fields)
                                             : lower_vector(st, inst, &fields);
  return fits && fields.literals <= 1 ? pack(encoding_of(st)->layouts[inst->format], &fields, words)
                                      : 0;
}
