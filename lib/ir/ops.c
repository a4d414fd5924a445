#include "ir/ops.h"

#define INFO(name, text, signature, traits) [OP_##name] = {text, traits, SIGNATURE_##signature},
#define AS_PUBLIC(name, text, signature, traits) INFO(name, text, signature, (traits) | IS_PUBLIC)
#define AS_PSEUDO(name, text, signature, traits) INFO(name, text, signature, (traits) | IS_PSEUDO)
const OpInfo gt_op_infos[NUM_IR_OPS] = {INFO(NONE, "none", SPECIAL, 0) PUBLIC_OPS(AS_PUBLIC)
                                            PRIVATE_OPS(INFO) PSEUDO_OPS(AS_PSEUDO)};

#define SPACE(id, name) [GPUTD_SPACE_##id] = name
#define SCOPE(id, name) [GPUTD_SCOPE_##id] = name
#define FENCE(id, name) [GPUTD_FENCE_##id] = name
#define ATOMIC(id, name) [GPUTD_ATOMIC_##id] = name

const char *const gt_space_names[] = {SPACE(GLOBAL, "global"), SPACE(CONSTANT, "constant"),
                                      SPACE(LOCAL, "local"), SPACE(PRIVATE, "private"),
                                      SPACE(FLAT, "flat")};
const char *const gt_scope_names[] = {SCOPE(WAVE, "wave"), SCOPE(WORKGROUP, "workgroup"),
                                      SCOPE(DEVICE, "device"), SCOPE(SYSTEM, "system")};
const char *const gt_fence_names[] = {FENCE(ACQUIRE, "acquire"), FENCE(RELEASE, "release"),
                                      FENCE(ACQUIRE_RELEASE, "acquire_release")};
const char *const gt_atomic_names[] = {ATOMIC(LOAD, "load"),
                                       ATOMIC(STORE, "store"),
                                       ATOMIC(EXCHANGE, "exchange"),
                                       ATOMIC(COMPARE_EXCHANGE, "compare_exchange"),
                                       ATOMIC(ADD, "add"),
                                       ATOMIC(SUB, "sub"),
                                       ATOMIC(AND, "and"),
                                       ATOMIC(OR, "or"),
                                       ATOMIC(XOR, "xor"),
                                       ATOMIC(UMIN, "umin"),
                                       ATOMIC(UMAX, "umax"),
                                       ATOMIC(SMIN, "smin"),
                                       ATOMIC(SMAX, "smax"),
                                       ATOMIC(INC_WRAP, "inc_wrap"),
                                       ATOMIC(DEC_WRAP, "dec_wrap"),
                                       ATOMIC(FADD, "fadd"),
                                       ATOMIC(FMIN, "fmin"),
                                       ATOMIC(FMAX, "fmax"),
                                       ATOMIC(NATIVE_FADD, "native_fadd"),
                                       ATOMIC(NATIVE_FMIN, "native_fmin"),
                                       ATOMIC(NATIVE_FMAX, "native_fmax"),
                                       ATOMIC(NATIVE_ADD_HALVES, "native_add_halves"),
                                       ATOMIC(NATIVE_ADD_BFLOATS, "native_add_bfloats")};

Op gt_atomic_operation(gputd_atomic atomic) {
#define AS_ENTRY(atomic, op) [GPUTD_ATOMIC_##atomic] = OP_##op
  static const uint8_t operations[COUNT_OF(gt_atomic_names)] = {
      AS_ENTRY(ADD, IADD),         AS_ENTRY(SUB, ISUB),
      AS_ENTRY(AND, AND),          AS_ENTRY(OR, OR),
      AS_ENTRY(XOR, XOR),          AS_ENTRY(UMIN, UMIN),
      AS_ENTRY(UMAX, UMAX),        AS_ENTRY(SMIN, SMIN),
      AS_ENTRY(SMAX, SMAX),        AS_ENTRY(FADD, FADD),
      AS_ENTRY(FMIN, FMIN),        AS_ENTRY(FMAX, FMAX),
      AS_ENTRY(NATIVE_FADD, FADD), AS_ENTRY(NATIVE_FMIN, FMIN),
      AS_ENTRY(NATIVE_FMAX, FMAX)};
  return (Op)operations[atomic];
}

uint64_t gt_identity_of(unsigned op, unsigned bits) {
  uint64_t largest = low_mask(bits) >> 1;
  switch (op) {
  case OP_AND:
  case OP_UMIN:
    return UINT64_MAX;
  case OP_SMIN:
  case OP_FMIN: /* As a float it is a quiet NaN. */
  case OP_FMAX:
    return largest;
  case OP_SMAX:
  case OP_FADD: /* As a float it is -0. */
    return largest + 1;
  default:
    return 0;
  }
}

BuiltinInfo gt_builtin_info(uint64_t builtin) {
  static const BuiltinInfo infos[] = {
      [GPUTD_BUILTIN_LOCAL_ID_X] = {.bits = 32, .is_local_id = true, .axis = 0},
      [GPUTD_BUILTIN_LOCAL_ID_Y] = {.bits = 32, .is_local_id = true, .axis = 1},
      [GPUTD_BUILTIN_LOCAL_ID_Z] = {.bits = 32, .is_local_id = true, .axis = 2},
      [GPUTD_BUILTIN_GROUP_ID_X] = {.bits = 32, .is_group_id = true, .axis = 0},
      [GPUTD_BUILTIN_GROUP_ID_Y] = {.bits = 32, .is_group_id = true, .axis = 1},
      [GPUTD_BUILTIN_GROUP_ID_Z] = {.bits = 32, .is_group_id = true, .axis = 2},
      [GPUTD_BUILTIN_ARGUMENTS] = {.bits = 64},
      [GPUTD_BUILTIN_HIDDEN_ARGUMENTS] = {.bits = 64},
      [GPUTD_BUILTIN_DISPATCH_PACKET] = {.bits = 64},
      [GPUTD_BUILTIN_DYNAMIC_LOCAL] = {.bits = 32},
      [GPUTD_BUILTIN_LOCAL_APERTURE] = {.bits = 32},
      [GPUTD_BUILTIN_PRIVATE_APERTURE] = {.bits = 32},
      [GPUTD_BUILTIN_QUEUE] = {.bits = 64, .needs_calls = true},
      [GPUTD_BUILTIN_DISPATCH_ID] = {.bits = 64, .needs_calls = true},
      [GPUTD_BUILTIN_KERNEL_ID] = {.bits = 32, .needs_calls = true}};
  return builtin < COUNT_OF(infos) ? infos[builtin] : (BuiltinInfo){0};
}

unsigned gt_op_arity(unsigned op) {
  assert(is_pure(op));
  switch (gt_op_infos[op].signature) {
  case SIGNATURE_TERNARY:
  case SIGNATURE_SELECT:
    return 3;
  case SIGNATURE_BINARY:
  case SIGNATURE_BINARY_32:
  case SIGNATURE_SHIFT:
  case SIGNATURE_COMPARE:
  case SIGNATURE_WITH_32:
  case SIGNATURE_TEST_WITH_32:
  case SIGNATURE_PACK:
    return 2;
  default:
    return 1;
  }
}

static unsigned signature_bits(Signature signature, const unsigned bits[3], unsigned wanted) {
  unsigned a = bits[0], b = bits[1], c = bits[2];
  switch (signature) {
  case SIGNATURE_UNARY:
  case SIGNATURE_SHIFT:
    return a;
  case SIGNATURE_BINARY:
    return a == b ? a : 0;
  case SIGNATURE_TERNARY:
    return a == b && a == c ? a : 0;
  case SIGNATURE_BINARY_32:
    return a == 32 && b == 32 ? 32 : 0;
  case SIGNATURE_SELECT:
    return a == 1 && b == c ? b : 0;
  case SIGNATURE_COMPARE:
    return a == b ? 1 : 0;
  case SIGNATURE_WITH_32:
    return b == 32 ? a : 0;
  case SIGNATURE_TEST_WITH_32:
    return b == 32 ? 1 : 0;
  case SIGNATURE_TO_32:
    return 32;
  case SIGNATURE_WIDEN:
    return wanted >= a ? wanted : 0;
  case SIGNATURE_NARROW:
    return wanted <= a ? wanted : 0;
  case SIGNATURE_CONVERT:
  case SIGNATURE_INPUT:
    return wanted;
  case SIGNATURE_PACK:
    return a == 32 && b == 32 ? 64 : 0;
  case SIGNATURE_HALF_OF:
    return a == 64 ? 32 : 0;
  default:
    return 0;
  }
}

static bool is_float_width(unsigned op, unsigned bits) {
  if (bits == 64)
    return !has_trait(op, NO_DOUBLES);
  return (bits == 16 || bits == 32) && op != OP_NATIVE_TRIG_PREOP;
}

unsigned gt_op_result_bits(unsigned op, const unsigned operand_bits[3], unsigned wanted) {
  unsigned arity = gt_op_arity(op);
  for (unsigned i = 0; i < 3; i++)
    if ((operand_bits[i] != 0) != (i < arity) || operand_bits[i] > 64)
      return 0;
  unsigned bits = signature_bits(gt_op_infos[op].signature, operand_bits, wanted);
  if (has_trait(op, READS_FLOAT) && !is_float_width(op, operand_bits[0]))
    return 0;
  if (has_trait(op, MAKES_FLOAT) && !is_float_width(op, bits))
    return 0;
  if ((op == OP_BSWAP && bits % 16) || (has_trait(op, IS_PACKED) && bits % 32))
    return 0;
  return bits <= 64 ? bits : 0;
}
