/* The operands and the offsets of memory instructions. */
#include "isa/amdgcn/syntax/fields.h"
#include "target/properties.h"

/* Operands */

static void print_operand(Text *out, const gputd_subtarget *st, const McOperand *operand) {
  if (!operand)
    gt_text_string(out, "off");
  else if (operand->kind == MC_IMM)
    gt_print_constant(out, st, TYPE_B32, operand->imm);
  else
    gt_amdgcn_print_register(out, st, operand->reg, operand->dwords);
}

static bool take_use(const char **at, const Walk *walk, unsigned index, McInst *inst) {
  seen_by(walk)->uses[index] = *at;
  return gt_take_register(at, walk, gt_mc_type_dwords(walk->st, walk->row->uses[index]),
                          &inst->uses[index]);
}

static bool names_use(const Walk *walk) {
  return walk->index < named_sources(walk->row) && walk->row->uses[walk->index];
}

static unsigned use_index(const Walk *walk) {
  if (walk->row->unit != UNIT_LDS || walk->index == 0)
    return walk->index;
  /* The assembly has LDS data in the order of the fields. */
  return lds_data_field(walk->st, walk->row, walk->index - 1) == F_DATA ? 1 : 2;
}

void gt_print_memory_use(Text *out, const Walk *walk, const McInst *inst) {
  const McOperand *use = use_or_null(inst, use_index(walk));
  if (!names_use(walk))
    return;
  if (!use && walk->row->unit == UNIT_SMEM)
    gt_text_string(out, "null");
  else
    print_operand(out, walk->st, use);
}

bool gt_parse_memory_use(const char **at, const Walk *walk, McInst *inst) {
  unsigned index = use_index(walk);
  if (!names_use(walk))
    return true;
  seen_by(walk)->uses[index] = *at;
  if (walk->row->uses[index] == TYPE_CODE)
    return gt_take_constant(at, walk, TYPE_CODE, false, &inst->uses[index]);
  const EncodingDesc *encoding = encoding_of(walk->st);
  bool null_is_off =
      index == 1 && !takes_descriptor(walk->row) && encoding->null == encoding->no_base;
  return (walk->row->unit == UNIT_VMEM &&
          (gt_take_name(at, "off") ||
           (null_is_off && encoding->null && gt_take_name(at, "null")))) ||
         take_use(at, walk, index, inst);
}

void gt_print_loaded(Text *out, const Walk *walk, const McInst *inst) {
  if (inst->num_defs)
    print_operand(out, walk->st, inst->defs);
}

bool gt_parse_loaded(const char **at, const Walk *walk, McInst *inst) {
  const InstDesc *row = walk->row;
  inst->num_defs = row->atomic && row->unit == UNIT_VMEM
                       ? syntax_context(walk)->has_result
                       : (uint8_t)count_types(row->defs, MAX_DEFS);
  if (!inst->num_defs)
    return true;
  seen_by(walk)->defs[0] = *at;
  return gt_take_register(at, walk, gt_mc_type_dwords(walk->st, row->defs[0]), inst->defs);
}

/* Scalar accesses, buffers and images have one operand for what they read or write. */
static bool names_data(const InstDesc *row) {
  return (row->flags & INST_STORES) && row->uses[data_use(row)];
}

void gt_print_data(Text *out, const Walk *walk, const McInst *inst) {
  if (names_data(walk->row))
    print_operand(out, walk->st, use_or_null(inst, data_use(walk->row)));
  else
    gt_print_loaded(out, walk, inst);
}

bool gt_parse_data(const char **at, const Walk *walk, McInst *inst) {
  return names_data(walk->row) ? take_use(at, walk, data_use(walk->row), inst)
                               : gt_parse_loaded(at, walk, inst);
}

static bool has_lds_bit(const Walk *walk, const McInst *inst) {
  return encoding_of(walk->st)->numbers[inst->opcode].number >= WITH_LDS_BIT;
}

void gt_print_lds_bit(Text *out, const Walk *walk, const McInst *inst) {
  gt_text_string(out, has_lds_bit(walk, inst) ? "lds" : "");
}

bool gt_parse_lds_bit(const char **at, const Walk *walk, McInst *inst) {
  seen_by(walk)->has_lds |= has_lds_bit(walk, inst) && gt_take_name(at, "lds");
  return true;
}

/* Offsets */

static bool take_offset(const char **at, const Walk *walk, int32_t unit, McInst *inst) {
  int64_t offset = 0;
  bool is_read =
      gt_take_integer(at, walk->reader, "the offset", INT32_MIN / unit, INT32_MAX / unit, &offset);
  inst->imm = is_read ? (int32_t)offset * unit : 0;
  return is_read;
}

void gt_print_offset(Text *out, const Walk *walk, const McInst *inst) {
  (void)walk;
  print_named(out, "offset", inst->imm);
}

bool gt_parse_offset(const char **at, const Walk *walk, McInst *inst) {
  return !(take_key(at, "offset", ':') || take_key(at, "inst_offset", ':')) ||
         take_offset(at, walk, 1, inst);
}

static int32_t scalar_offset_unit(const gputd_subtarget *st) {
  return encoding_of(st)->layouts[FORMAT_SMEM]->dwords == 1 ? 4 : 1;
}

void gt_print_byte_offset(Text *out, const Walk *walk, const McInst *inst) {
  uint32_t magnitude = inst->imm < 0 ? 0 - (uint32_t)inst->imm : (uint32_t)inst->imm;
  gt_text_format(out, "%s0x%x", inst->imm < 0 ? "-" : "",
                 magnitude / (uint32_t)scalar_offset_unit(walk->st));
}

bool gt_parse_byte_offset(const char **at, const Walk *walk, McInst *inst) {
  return take_offset(at, walk, scalar_offset_unit(walk->st), inst);
}

void gt_print_scalar_offset(Text *out, const Walk *walk, const McInst *inst) {
  if (!walk->row->uses[0])
    return;
  bool has_register = use_or_null(inst, 1) && inst->uses[1].reg != REG_NULL;
  if (has_register)
    print_operand(out, walk->st, &inst->uses[1]);
  if (!has_register || inst->imm || prints_zero_scalar_offset(walk->st)) {
    gt_text_string(out, has_register ? " offset:" : "");
    gt_print_byte_offset(out, walk, inst);
  }
}

bool gt_parse_scalar_offset(const char **at, const Walk *walk, McInst *inst) {
  if (!walk->row->uses[0] || !**at)
    return true;
  if (!gt_is_at_register(*at, walk->st))
    return gt_parse_byte_offset(at, walk, inst);
  return take_use(at, walk, 1, inst) &&
         (!take_key(at, "offset", ':') || gt_parse_byte_offset(at, walk, inst));
}

void gt_print_buffer_offset(Text *out, const Walk *walk, const McInst *inst) {
  const McOperand *offset = use_or_null(inst, 2);
  if (offset && (offset->kind == MC_REG || offset->imm))
    print_operand(out, walk->st, offset);
  else
    gt_text_string(out, gt_has_feature(walk->st, FEATURE_RESTRICTED_SOFFSET) ? "null" : "0");
}

bool gt_parse_buffer_offset(const char **at, const Walk *walk, McInst *inst) {
  /* In older assembly, the format comes first. */
  for (const char *before = NULL; inst->format == FORMAT_TYPED && before != *at;) {
    before = *at;
    if (!gt_parse_format(at, walk, inst))
      return false;
    if (*at != before)
      gt_take_mark(at, ',');
  }
  seen_by(walk)->uses[2] = *at;
  if (gt_is_at_register(*at, walk->st) || gt_has_feature(walk->st, FEATURE_RESTRICTED_SOFFSET))
    return take_use(at, walk, 2, inst);
  return gt_take_constant(at, walk, TYPE_B32, false, &inst->uses[2]);
}

void gt_print_lds_offset(Text *out, const Walk *walk, const McInst *inst) {
  if (walk->row->kind == KIND_TWO_ADDRESSES) {
    print_named(out, "offset0", inst->imm & UINT8_MAX);
    print_named(out, inst->imm & UINT8_MAX ? " offset1" : "offset1", inst->imm >> 8);
  } else if (walk->row->imm_syntax == IMM_SWIZZLE) {
    gt_print_swizzle(out, (unsigned)inst->imm);
  } else {
    gt_print_offset(out, walk, inst);
  }
}

bool gt_parse_lds_offset(const char **at, const Walk *walk, McInst *inst) {
  uint32_t low = 0, high = 0;
  const char *next = *at;
  bool is_read;
  if (walk->row->kind == KIND_TWO_ADDRESSES) {
    is_read = take_named(at, walk, "offset0", UINT8_MAX, &low) &&
              take_named(at, walk, "offset1", UINT8_MAX, &high);
  } else if (walk->row->imm_syntax == IMM_SWIZZLE && take_key(&next, "offset", ':') &&
             take_key(&next, "swizzle", '(')) {
    *at = next;
    is_read = gt_take_swizzle(at, walk, &low) && gt_expect_mark(at, walk->reader, ')');
  } else {
    is_read = take_named(at, walk, "offset", UINT16_MAX, &low);
  }
  inst->imm |= (int32_t)(low | high << 8);
  return is_read;
}
