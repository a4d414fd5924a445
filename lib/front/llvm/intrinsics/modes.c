/* The floating-point environment: reading and changing it, and arithmetic that depends on it. */
#include "front/llvm/intrinsics/dwords.h"
#include "td/amdgcn/operands.h"

/* The MODE register starts with two bits for the rounding of FP32, and two for the other widths.
 * The exceptions that have occurred are the first bits of TRAPSTS. */
enum { ROUNDING_BITS = 4, MODE_BITS = 23, EXCEPTION_BITS = 5, HWREG_EXCEPTIONS = 3 };
/* What llvm.get.fpmode gives: rounding, denormals, clamping, IEEE mode and the traps. */
enum { FLOAT_MODES = 0x7f3ff };

static Scalar field_of(Frontend *fe, unsigned id, unsigned count) {
  return imm(fe, 32, id | (count - 1) << HWREG_COUNT_SHIFT);
}

Scalar gt_ll_read_hardware_register(Importer *im, const IntrinsicCall *call, unsigned id,
                                    unsigned count) {
  return build_named(im, call, "s.getreg", field_of(&im->fe, id, count), 0);
}

static void write_hardware_register(Importer *im, const IntrinsicCall *call, unsigned id,
                                    unsigned count, Scalar value) {
  Dwords operands = {{(gputd_value)field_of(&im->fe, id, count), (gputd_value)value}, 2};
  gt_ll_build(im, call, gputd_find_intrinsic("s.setreg"), &operands, 0);
}

/* C numbers the hardware's four modes one higher, modulo 4. From 8 on, LLVM numbers the pairs of
 * two different modes in order. */
enum { FIRST_PAIR = 8 };

static const FrontValue *get_rounding(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  Scalar both = gt_ll_read_hardware_register(im, call, HWREG_MODE, ROUNDING_BITS);
  Scalar single = binary_imm(fe, GPUTD_OP_AND, both, 3),
         other = binary_imm(fe, GPUTD_OP_LSHR, both, 2);
  Scalar is_later = zext_or_trunc(fe, 32, binary(fe, GPUTD_OP_ULT, single, other));
  Scalar pair = binary(fe, GPUTD_OP_IADD, binary_imm(fe, GPUTD_OP_IMUL, single, 3), other);
  pair = binary_imm(fe, GPUTD_OP_IADD, binary(fe, GPUTD_OP_ISUB, pair, is_later), FIRST_PAIR);
  Scalar standard = binary_imm(fe, GPUTD_OP_AND, binary_imm(fe, GPUTD_OP_IADD, single, 1), 3);
  return scalar_result(im, call,
                       select_if(fe, binary(fe, GPUTD_OP_IEQ, single, other), standard, pair));
}

static const FrontValue *set_rounding(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  uint64_t table = 0; /* The bits for each number, with the gap before the pairs closed. */
  for (unsigned mode = 0, next = 4; mode < 16; mode++) {
    uint64_t single = mode / 4, other = mode % 4;
    table |= (single | other << 2) << ROUNDING_BITS * (single == other ? (single + 1) % 4 : next++);
  }
  Scalar number = scalar_operand(im, call->inst, 0);
  Scalar index =
      binary(fe, GPUTD_OP_UMIN, number, binary_imm(fe, GPUTD_OP_ISUB, number, FIRST_PAIR - 4));
  Scalar bits = binary(fe, GPUTD_OP_LSHR, imm(fe, 64, (int64_t)table),
                       binary_imm(fe, GPUTD_OP_SHL, index, 2));
  write_hardware_register(im, call, HWREG_MODE, ROUNDING_BITS, zext_or_trunc(fe, 32, bits));
  return NULL;
}

static const FrontValue *get_modes(Importer *im, const IntrinsicCall *call) {
  Scalar all = gt_ll_read_hardware_register(im, call, HWREG_MODE, bit_length(FLOAT_MODES));
  Scalar modes = binary_imm(&im->fe, GPUTD_OP_AND, all, FLOAT_MODES);
  return result_from(im, call, (ScalarSpan){&modes, 1, 32});
}

static const FrontValue *set_modes(Importer *im, const IntrinsicCall *call) {
  Frontend *fe = &im->fe;
  Scalar kept = gt_ll_read_hardware_register(im, call, HWREG_MODE, bit_length(FLOAT_MODES));
  kept = binary_imm(fe, GPUTD_OP_AND, kept, ~FLOAT_MODES);
  Scalar modes = binary_imm(fe, GPUTD_OP_AND, operand_dwords(im, call, 0).scalars[0], FLOAT_MODES);
  write_hardware_register(im, call, HWREG_MODE, bit_length(FLOAT_MODES),
                          binary(fe, GPUTD_OP_OR, kept, modes));
  return NULL;
}

static const FrontValue *get_environment(Importer *im, const IntrinsicCall *call) {
  if (type_of(im, call->inst)->bits != 64)
    refuse_call_type(im, call);
  Scalar halves[2] = {gt_ll_read_hardware_register(im, call, HWREG_MODE, MODE_BITS)};
  halves[1] = gt_ll_read_hardware_register(im, call, HWREG_EXCEPTIONS, EXCEPTION_BITS);
  return result_from(im, call, (ScalarSpan){halves, 2, 32});
}

static const FrontValue *set_environment(Importer *im, const IntrinsicCall *call) {
  ScalarSpan halves = operand_dwords(im, call, 0);
  if (halves.count != 2)
    refuse_call_type(im, call);
  write_hardware_register(im, call, HWREG_MODE, MODE_BITS, halves.scalars[0]);
  write_hardware_register(im, call, HWREG_EXCEPTIONS, EXCEPTION_BITS, halves.scalars[1]);
  return NULL;
}

static bool operand_says(LLVMValueRef call, unsigned index, const char *text) {
  unsigned length = 0;
  const char *found = LLVMGetMDString(LLVMGetOperand(call, index), &length);
  return length == strlen(text) && memcmp(found, text, length) == 0;
}

/* Narrowing in a given direction */

typedef enum { TO_NEAREST, UPWARD, DOWNWARD, TOWARD_ZERO, NUM_DIRECTIONS } Direction;

/* The nearest value is right, or else its neighbour is: one less or one more in its bits. */
static Scalar narrow(Frontend *fe, const FrontType *type, Scalar wide, Direction direction) {
  Scalar nearest =
      type->kind == TYPE_BFLOAT ? gt_fe_to_bfloat(fe, wide) : float_convert(fe, type->bits, wide);
  if (direction == TO_NEAREST)
    return nearest;
  Scalar size = unary(fe, GPUTD_OP_FABS, wide);
  Scalar back =
      unary(fe, GPUTD_OP_FABS, float_convert(fe, width_of(fe, wide), promote(fe, type, nearest)));
  Scalar must_grow = direction == TOWARD_ZERO ? imm(fe, 1, 0) : is_negative(fe, nearest);
  must_grow = direction == UPWARD ? bit_not(fe, must_grow) : must_grow;
  Scalar too_small = zext_or_trunc(fe, type->bits, binary(fe, GPUTD_OP_FOLT, back, size));
  Scalar too_large = zext_or_trunc(fe, type->bits, binary(fe, GPUTD_OP_FOLT, size, back));
  return select_if(fe, must_grow, binary(fe, GPUTD_OP_IADD, nearest, too_small),
                   binary(fe, GPUTD_OP_ISUB, nearest, too_large));
}

static const FrontValue *narrow_in_direction(Importer *im, const IntrinsicCall *call) {
  static const char *const names[] = {"round.tonearest", "round.upward", "round.downward",
                                      "round.towardzero"};
  unsigned direction = 0;
  while (direction < NUM_DIRECTIONS && !operand_says(call->inst, 1, names[direction]))
    direction++;
  if (direction == NUM_DIRECTIONS)
    gt_ll_refuse_call(im, call, "is not supported for that rounding mode");
  const FrontValue *wide = operand(im, call->inst, 0);
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  for (uint64_t i = 0; i < result->type->count; i++)
    result->scalars[i] = narrow(&im->fe, result->type, wide->scalars[i], direction);
  return result;
}

/* Constrained arithmetic. It is the usual one, between a pin of its operands and a pin of its
 * result, so that it is neither folded nor moved past a change of the mode. */

enum { MOST_OPERANDS = 3 };

/* A target without pins has only one mode. */
static const FrontValue *pinned(Importer *im, const IntrinsicCall *call, const FrontValue *value) {
  if (!has_named(&im->fe, "pin"))
    return value;
  ScalarSpan dwords = gt_ll_dwords_of(im, call, value);
  for (uint64_t i = 0; i < dwords.count; i++)
    dwords.scalars[i] = build_named(im, call, "pin", dwords.scalars[i], 0);
  return gt_fe_bit_cast(&im->fe, value->type, dwords);
}

static const FrontValue *compare(Importer *im, const IntrinsicCall *call) {
  static const char *const names[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                      "uno",   "ueq", "ugt", "uge", "ult", "ule", "une"};
  unsigned predicate = 0;
  while (predicate < COUNT_OF(names) && !operand_says(call->inst, 2, names[predicate]))
    predicate++;
  const FrontValue *a = operand(im, call->inst, 0), *b = operand(im, call->inst, 1);
  FrontValue *result = new_value(&im->fe, type_of(im, call->inst));
  for (uint64_t i = 0; i < a->type->count; i++)
    result->scalars[i] = gt_ll_compare(&im->fe, a->type, predicate, a->scalars[i], b->scalars[i]);
  return result;
}

static const FrontValue *import_unconstrained(Importer *im, const IntrinsicCall *call,
                                              unsigned arity) {
  if (call->intrinsic->variant == LLVMFCmp)
    return compare(im, call);
  if (call->intrinsic->variant)
    return gt_ll_import_operation(im, call->inst, call->intrinsic->variant);
  IntrinsicCall plain = {call->inst, gt_ll_arithmetic_intrinsics};
  while (strcmp(plain.intrinsic->name, strrchr(call->intrinsic->name, '.') + 1) != 0)
    plain.intrinsic++;
  return plain.intrinsic->import
             ? plain.intrinsic->import(im, &plain)
             : gt_ll_import_elementwise(im, &plain, plain.intrinsic->lower, arity, 0);
}

static bool is_metadata(LLVMValueRef value) {
  return LLVMGetTypeKind(LLVMTypeOf(value)) == LLVMMetadataTypeKind;
}

/* The variant is the instruction that it stands for, or 0 for the intrinsic of the same name. */
static const FrontValue *constrained(Importer *im, const IntrinsicCall *call) {
  const FrontValue *unpinned[MOST_OPERANDS];
  unsigned arity = 0;
  for (; arity < MOST_OPERANDS && !is_metadata(LLVMGetOperand(call->inst, arity)); arity++) {
    unpinned[arity] = operand(im, call->inst, arity);
    map_put(&im->values, LLVMGetOperand(call->inst, arity), pinned(im, call, unpinned[arity]));
  }
  const FrontValue *result = import_unconstrained(im, call, arity);
  while (arity--)
    map_put(&im->values, LLVMGetOperand(call->inst, arity), unpinned[arity]);
  return pinned(im, call, result);
}

#define INSTRUCTION(name, opcode)                                                                  \
  CUSTOM("experimental.constrained." name, constrained, LLVM##opcode)
#define FUNCTION(name) CUSTOM("experimental.constrained." name, constrained, 0)

const Intrinsic gt_ll_mode_intrinsics[] = {CUSTOM("get.rounding", get_rounding, 0),
                                           CUSTOM("set.rounding", set_rounding, 0),
                                           CUSTOM("get.fpmode", get_modes, 0),
                                           CUSTOM("set.fpmode", set_modes, 0),
                                           CUSTOM("get.fpenv", get_environment, 0),
                                           CUSTOM("set.fpenv", set_environment, 0),
                                           CUSTOM("fptrunc.round", narrow_in_direction, 0),

                                           INSTRUCTION("fadd", FAdd),
                                           INSTRUCTION("fsub", FSub),
                                           INSTRUCTION("fmul", FMul),
                                           INSTRUCTION("fdiv", FDiv),
                                           INSTRUCTION("frem", FRem),
                                           INSTRUCTION("fcmp", FCmp),
                                           INSTRUCTION("fcmps", FCmp),
                                           INSTRUCTION("fpext", FPExt),
                                           INSTRUCTION("fptrunc", FPTrunc),
                                           INSTRUCTION("fptosi", FPToSI),
                                           INSTRUCTION("fptoui", FPToUI),
                                           INSTRUCTION("sitofp", SIToFP),
                                           INSTRUCTION("uitofp", UIToFP),
                                           FUNCTION("fma"),
                                           FUNCTION("fmuladd"),
                                           FUNCTION("sqrt"),
                                           FUNCTION("ldexp"),
                                           FUNCTION("powi"),
                                           FUNCTION("pow"),
                                           FUNCTION("sin"),
                                           FUNCTION("cos"),
                                           FUNCTION("exp"),
                                           FUNCTION("exp2"),
                                           FUNCTION("log"),
                                           FUNCTION("log2"),
                                           FUNCTION("log10"),
                                           FUNCTION("minnum"),
                                           FUNCTION("maxnum"),
                                           FUNCTION("minimum"),
                                           FUNCTION("maximum"),
                                           FUNCTION("ceil"),
                                           FUNCTION("floor"),
                                           FUNCTION("trunc"),
                                           FUNCTION("round"),
                                           FUNCTION("roundeven"),
                                           FUNCTION("rint"),
                                           FUNCTION("nearbyint"),
                                           FUNCTION("lround"),
                                           FUNCTION("llround"),
                                           FUNCTION("lrint"),
                                           FUNCTION("llrint"),
                                           {0}};
