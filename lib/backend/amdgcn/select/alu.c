/* Selects pure operations: by td/amdgcn/selection.def where one instruction does the job. */
#include "backend/amdgcn/select/select.h"

#include "td/amdgcn/selection.def"

typedef struct OpcodeChoice {
  uint16_t scalar, vector, fallback;
} OpcodeChoice;

#define AS_ROW(op, from, to, scalar, vector, fallback)                                             \
  [OP_##op][WIDTHS_OF(from, to)] = {AMD_##scalar, AMD_##vector, AMD_##fallback},
static const OpcodeChoice rows[NUM_IR_OPS][NUM_WIDTHS] = {ONE_TO_ONE(AS_ROW)};

static const OpcodeChoice *row_of(const Function *fn, const Inst *inst, unsigned op) {
  return &rows[op][widths_of(bits_of(fn, use_of(inst, 0)), bits_of(fn, result_of(inst)))];
}

bool gt_has_scalar_form(const Function *fn, const Inst *inst) {
  switch (inst->op) {
  case OP_IADD:
  case OP_ISUB:
  case OP_SELECT:
  case OP_FNEG:
  case OP_FABS:
  case OP_PACK:
  case OP_LOW:
  case OP_HIGH:
  case OP_GLOBAL:
    return true;
  case OP_UMUL_WIDE:
  case OP_SMUL_WIDE:
    return has_opcode(fn, AMD_s_mul_hi_u32);
  case OP_FMA:
  case OP_FMULADD:
    return bits_of(fn, result_of(inst)) == 32 && has_opcode(fn, AMD_s_fmac_f32);
  default:
    return has_opcode(fn, row_of(fn, inst, inst->op)->scalar);
  }
}

static unsigned vector_opcode(const Selector *s, const OpcodeChoice *row) {
  return row->fallback && !has_opcode(s->fn, row->vector) ? row->fallback : row->vector;
}

/* Conditions and lane masks */

static ScalarTest compare_scalars(Selector *s, unsigned opcode, Operand a, Operand b) {
  gt_scalar_pair(s, &a, &b);
  return (ScalarTest){opcode, a, b};
}

Operand gt_active_mask(Selector *s, Value condition) {
  Operand mask = gt_source(s, condition);
  /* A vector comparison leaves zeros for the lanes that are off. */
  if (is_comparison(op_of(s->in, condition)) && uniformity_of(s->in, condition) != SCALAR &&
      info_of(s->in, condition)->block == s->generic_block && !s->has_whole_wave_code)
    return mask;
  return ALU(s, BY_WAVE(s->fn, s_and), exec_mask(s->fn), mask);
}

static ScalarTest test_mask(Selector *s, Value uniform) {
  Function *fn = s->fn;
  Operand mask = gt_active_mask(s, uniform);
  if (mask.dwords == 2 && has_opcode(fn, AMD_s_cmp_lg_u64))
    return (ScalarTest){AMD_s_cmp_lg_u64, mask, immediate(fn, 2, 0)};
  if (mask.dwords == 2)
    mask = ALU(s, AMD_s_or_b32, gt_slice(fn, mask, 0, 1), gt_slice(fn, mask, 1, 1));
  return (ScalarTest){AMD_s_cmp_lg_u32, mask, number(s, 0)};
}

/* The AND with one bit that `comparison` tests against 0, or NULL. */
static const Inst *tested_bit(const Selector *s, const Inst *comparison) {
  const Inst *masked = defined_with_constant(s->in, use_of(comparison, 0), OP_AND);
  return masked && is_equality(comparison->op) && is_number(s->in, use_of(comparison, 1), 0) &&
                 is_power_of_two(constant_value(s->in, use_of(masked, 1)))
             ? masked
             : NULL;
}

ScalarTest gt_condition(Selector *s, Value uniform) {
  assert(bits_of(s->in, uniform) == 1 && uniformity_of(s->in, uniform) != DIVERGENT);
  if (uniformity_of(s->in, uniform) != SCALAR)
    return test_mask(s, uniform);
  /* A scalar condition is true in every lane of its mask, or in none. */
  if (!is_comparison(op_of(s->in, uniform)))
    return (ScalarTest){AMD_s_cmp_lg_u32, gt_slice(s->fn, gt_source(s, uniform), 0, 1),
                        number(s, 0)};
  const Inst *def = info_of(s->in, uniform)->def, *masked = tested_bit(s, def);
  if (masked)
    return (ScalarTest){def->op == OP_IEQ ? AMD_s_bitcmp0_b32 : AMD_s_bitcmp1_b32,
                        gt_source(s, use_of(masked, 0)),
                        number(s, count_trailing_zeros(constant_value(s->in, use_of(masked, 1))))};
  return compare_scalars(s, row_of(s->in, def, def->op)->scalar, gt_source(s, use_of(def, 0)),
                         gt_source(s, use_of(def, 1)));
}

static Operand select_scalars(Selector *s, Value condition, Operand if_true, Operand if_false) {
  ScalarTest test = gt_condition(s, condition);
  gt_scalar_pair(s, &if_true, &if_false);
  Inst *inst = append(s, PSEUDO_SCALAR_SELECT, new_register(s->fn, CLASS_SGPR, if_true.dwords),
                      OPERANDS(test.a, test.b, if_true, if_false));
  payload_of(inst)->test = machine_op(test.opcode);
  return *defs_of(inst);
}

static Operand select_choice(Selector *s, const Inst *inst) {
  Value condition = use_of(inst, 0), a = use_of(inst, 1), b = use_of(inst, 2);
  if (class_for(s, result_of(inst)) == CLASS_VGPR) {
    Operand sum = gt_select_sum(s, inst);
    return is_absent(sum) ? ALU(s, AMD_v_cndmask_b32, gt_float_source(s, b), gt_float_source(s, a),
                                gt_source(s, condition))
                          : sum;
  }
  if (uniformity_of(s->in, condition) == SCALAR)
    return select_scalars(s, condition, gt_source(s, a), gt_source(s, b));
  return gt_merge_masks(s, gt_source(s, condition), gt_source(s, a), gt_source(s, b));
}

Operand gt_merge_masks(Selector *s, Operand condition, Operand if_true, Operand if_false) {
  const Function *fn = s->fn;
  if (is_number(fn, if_true.value, 0))
    return ALU(s, BY_WAVE(fn, s_and_not1), if_false, condition);
  if (is_number(fn, if_false.value, 0))
    return is_constant(if_true.value) ? condition : ALU(s, BY_WAVE(fn, s_and), condition, if_true);
  if (is_constant(if_true.value))
    return ALU(s, BY_WAVE(fn, s_or), condition, if_false);
  if (is_constant(if_false.value))
    return ALU(s, BY_WAVE(fn, s_or_not1), if_true, condition);
  Operand chosen = ALU(s, BY_WAVE(fn, s_and), condition, if_true);
  Operand rest = ALU(s, BY_WAVE(fn, s_and_not1), if_false, condition);
  return ALU(s, BY_WAVE(fn, s_or), chosen, rest);
}

static Operand select_mask_logic(Selector *s, const Inst *inst) {
  const Function *fn = s->fn;
  for (unsigned i = 0; i < 2 && inst->op != OP_XOR; i++) {
    Value inverted = uninverted(s->in, use_of(inst, i));
    if (inverted)
      return ALU(s, inst->op == OP_AND ? BY_WAVE(fn, s_and_not1) : BY_WAVE(fn, s_or_not1),
                 gt_source(s, other_use(inst, i)), gt_source(s, inverted));
  }
  unsigned opcode = BY_WAVE(fn, s_xor);
  if (inst->op != OP_XOR)
    opcode = inst->op == OP_AND ? BY_WAVE(fn, s_and) : BY_WAVE(fn, s_or);
  return ALU(s, opcode, gt_source(s, use_of(inst, 0)), gt_source(s, use_of(inst, 1)));
}

/* 64-bit arithmetic */

/* `halves` holds both low halves, then both high ones. */
static Operand add_halves(Selector *s, bool subtracts, Operand halves[4]) {
  if (!is_vector(s, halves[0]) && !is_vector(s, halves[1]) && !is_vector(s, halves[2]) &&
      !is_vector(s, halves[3])) {
    gt_scalar_pair(s, &halves[0], &halves[1]);
    gt_scalar_pair(s, &halves[2], &halves[3]);
    unsigned op = subtracts ? PSEUDO_SCALAR_SUB64 : PSEUDO_SCALAR_ADD64;
    return *defs_of(append(s, op, new_register(s->fn, CLASS_SGPR, 2), halves, 4));
  }
  const Inst *low = gt_alu_inst(s, subtracts ? AMD_v_sub_co_u32 : AMD_v_add_co_u32, halves, 2, 0);
  Operand high = ALU(s, subtracts ? AMD_v_sub_co_ci_u32 : AMD_v_add_co_ci_u32, halves[2], halves[3],
                     defs_of(low)[1]);
  return gt_collect(s, CLASS_VGPR, OPERANDS(*defs_of(low), high));
}

Operand gt_add(Selector *s, Operand a, Operand b) {
  Function *fn = s->fn;
  if (a.dwords == 2)
    return add_halves(s, false,
                      (Operand[]){gt_slice(fn, a, 0, 1), gt_slice(fn, b, 0, 1),
                                  gt_slice(fn, a, 1, 1), gt_slice(fn, b, 1, 1)});
  const OpcodeChoice *row = &rows[OP_IADD][NARROW];
  return ALU(s, is_vector(s, a) || is_vector(s, b) ? vector_opcode(s, row) : row->scalar, a, b);
}

/* A tuple is busy until its upper half is read, so the lower half of its next value would have to
 * go elsewhere, and be copied back. Apart, each half is replaced in its own register. */
static void take_apart(Selector *s, Operand counter, Operand *low, Operand *high) {
  Inst *split = new_inst(s->fn, OP_SPLIT, 2, 1);
  *uses_of(split) = counter;
  *low = defs_of(split)[0] = new_register(s->fn, CLASS_VGPR, 1);
  *high = defs_of(split)[1] = new_register(s->fn, CLASS_VGPR, 1);
  append_inst(s->fn, s->block, split);
}

static Operand select_sum_64(Selector *s, const Inst *inst) {
  Value a = use_of(inst, 0), b = use_of(inst, 1);
  unsigned whole = inst->op == OP_ISUB ? AMD_s_sub_nc_u64 : AMD_s_add_nc_u64;
  if (class_for(s, result_of(inst)) == CLASS_SGPR && has_opcode(s->fn, whole))
    return ALU(s, whole, gt_source(s, a), gt_source(s, b));
  Operand halves[] = {gt_half(s, a, 0), gt_half(s, b, 0), gt_half(s, a, 1), gt_half(s, b, 1)};
  for (unsigned i = 0; s->fn->module->optimize && i < 2; i++)
    if (is_vector(s, halves[i]) && is_next_value(s->in, result_of(inst), use_of(inst, i)))
      take_apart(s, gt_source(s, use_of(inst, i)), &halves[i], &halves[i + 2]);
  return add_halves(s, inst->op == OP_ISUB, halves);
}

static Operand select_wide_product(Selector *s, const Inst *inst) {
  RegClassId rc = class_for(s, result_of(inst));
  bool is_signed = inst->op == OP_SMUL_WIDE;
  Operand a = gt_source(s, use_of(inst, 0)), b = gt_source(s, use_of(inst, 1));
  unsigned fused = is_signed ? AMD_v_mad_i64_i32 : AMD_v_mad_u64_u32;
  if (rc == CLASS_VGPR && has_opcode(s->fn, fused))
    return ALU(s, fused, a, b, immediate(s->fn, 2, 0));
  const OpcodeChoice *low = &rows[OP_IMUL][NARROW],
                     *high = &rows[is_signed ? OP_SMULH : OP_UMULH][NARROW];
  Operand halves[2];
  halves[1] = ALU(s, rc == CLASS_SGPR ? high->scalar : high->vector, a, b);
  halves[0] = ALU(s, rc == CLASS_SGPR ? low->scalar : low->vector, a, b);
  return gt_collect(s, rc, halves, 2);
}

static Operand select_pack(Selector *s, const Inst *inst, RegClassId rc) {
  Operand product = rc == CLASS_SGPR ? gt_select_long_product(s, inst) : (Operand){0};
  return is_absent(product)
             ? gt_collect(s, rc,
                          OPERANDS(gt_source(s, use_of(inst, 0)), gt_source(s, use_of(inst, 1))))
             : product;
}

/* The rest */

static Operand select_by_row(Selector *s, const Inst *inst) {
  const Function *in = s->in;
  bool is_scalar = uniformity_of(in, result_of(inst)) == SCALAR;
  if (is_scalar && is_comparison(inst->op))
    return select_scalars(s, result_of(inst), gt_source(s, boolean(true)),
                          gt_source(s, boolean(false)));
  unsigned op = gt_effective_op(s, inst);
  const OpcodeChoice *row = row_of(in, inst, op);
  unsigned opcode = is_scalar ? row->scalar : vector_opcode(s, row), count = inst->num_uses;
  if (!opcode || bits_of(in, use_of(inst, 0)) % 32)
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no %s on %u bits", s->fn->st->name,
               op_info(inst->op)->name, bits_of(in, use_of(inst, 0)));
  const uint8_t *types = gt_inst_descs[opcode].uses;
  Operand sources[3];
  assert(count <= COUNT_OF(sources));
  for (unsigned i = 0; i < count; i++)
    sources[i] = !is_scalar && (types[i] == TYPE_F32 || types[i] == TYPE_F64)
                     ? gt_float_source(s, use_of(inst, i))
                     : gt_operand_of(s, inst, op, i);
  if (opcode == AMD_v_bcnt_u32_b32)
    sources[count++] = number(s, 0);
  bool saturates = has_trait(inst->op, SATURATES);
  return *defs_of(gt_alu_inst(s, opcode, sources, count, saturates ? MC_CLAMP : 0));
}

/* A global that may be preempted has its address in the global offset table. */
static Operand select_global_address(Selector *s, const Inst *inst) {
  uint32_t global = (uint32_t)constant_value(s->in, use_of(inst, 0));
  Operand symbol = {.value = gt_global_reference(s->fn, global, 0), .dwords = 2};
  Inst *address = append(s, PSEUDO_ADDRESS_OF, new_register(s->fn, CLASS_SGPR, 2), &symbol, 1);
  if (!uses_got(&s->fn->module->globals.items[global].data))
    return *defs_of(address);
  return gt_load_constant(s, *defs_of(address), 2);
}

static Operand select_arithmetic(Selector *s, const Inst *inst) {
  unsigned op = inst->op, bits = bits_of(s->in, result_of(inst));
  if (bits == 1 && has_trait(op, IS_BITWISE))
    return select_mask_logic(s, inst);
  if (has_trait(op, IS_PACKED))
    return gt_select_packed(s, inst);
  Operand result = {0};
  s->widens_halves |= op == OP_FROM_HALF;
  if (has_trait(op, FLOAT) && s->fn->module->optimize &&
      uniformity_of(s->in, result_of(inst)) != SCALAR) {
    result = gt_select_half(s, inst);
    result = is_absent(result) ? gt_select_mixed(s, inst) : result;
  }
  if (has_trait(op, FLOAT) && is_absent(result))
    result = gt_select_float(s, inst);
  if (is_absent(result) && s->fn->module->optimize)
    result = gt_select_pattern(s, inst);
  if (!is_absent(result))
    return result;
  return bits == 64 && (op == OP_IADD || op == OP_ISUB) ? select_sum_64(s, inst)
                                                        : select_by_row(s, inst);
}

Operand gt_select_pure(Selector *s, const Inst *inst) {
  Value a = use_of(inst, 0);
  RegClassId rc = class_for(s, result_of(inst));
  switch (inst->op) {
  case OP_BUILTIN:
    return gt_select_builtin(s, (gputd_builtin)constant_value(s->in, a));
  case OP_GLOBAL:
    return select_global_address(s, inst);
  case OP_SCALAR_INPUT:
  case OP_VECTOR_INPUT:
    return gt_select_input(s, inst);
  case OP_FRAME:
    return gt_select_frame(s);
  case OP_LOW:
  case OP_HIGH:
    return gt_half(s, a, half_taken_by(inst->op));
  case OP_PACK:
    return select_pack(s, inst, rc);
  case OP_PREFER_SCALAR:
    if (rc == CLASS_VGPR || !is_vector(s, gt_source(s, a)))
      return gt_source(s, a);
    return ALU(s, AMD_v_readfirstlane_b32, gt_source(s, a));
  case OP_SELECT:
    return select_choice(s, inst);
  case OP_UMUL_WIDE:
  case OP_SMUL_WIDE:
    return select_wide_product(s, inst);
  default:
    return select_arithmetic(s, inst);
  }
}
