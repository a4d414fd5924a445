/* Creates generic operations, with constant folding and value numbering, and drives the passes that
 * rewrite them. */
#ifndef GPUTD_IR_EMIT_H
#define GPUTD_IR_EMIT_H

#include "ir/ir.h"

/* A pure operation that has no instruction yet. */
struct Expr {
  uint16_t op, flags;
  uint32_t bits;
  Value use[3];
};

struct Emitter {
  Function *fn;
  Arena *scratch;
  uint32_t block;    /* Where new instructions go. */
  HashTable numbers; /* The pure values so far, by expression. */
  Value *forward;    /* In a rewrite: what replaces each old value, or 0. */
  Value num_old;
  /* Optional. Runs in a rewrite before each block's old instructions are visited. */
  void (*enter_block)(Emitter *e, const InstList *insts);
  /* Optional. Sees every expression, its own included; returns a replacement, or 0 to keep it. */
  Value (*lower)(Emitter *e, const Expr *x);
  /* Optional, from gt_find_preheaders. A new instruction is then hoisted out of the loops in which
   * it is invariant. */
  const uint32_t *preheaders;
  /* In a rewrite: what becomes of a pure instruction that is kept, and whose operands are as they
   * were. It has been folded before, so only a pass that must see everything does that again. */
  enum { UNCHANGED_IS_FOLDED, UNCHANGED_IS_NUMBERED, UNCHANGED_STAYS } unchanged;
  void *pass;
};

/* May reorder the expression's operands. */
Value gt_emit_expr(Emitter *e, Expr *x);

static inline Value gt_emit(Emitter *e, Expr x) {
  return gt_emit_expr(e, &x);
}

/* Appends an instruction that is not pure, and gives it a new value for a result. */
Value gt_emit_result(Emitter *e, Inst *inst, unsigned bits);
/* Appends a load of one value, or a store. The address is a multiple of `alignment`. */
Value gt_emit_load(Emitter *e, gputd_space space, Value address, uint32_t alignment, unsigned bits);
void gt_emit_store(Emitter *e, gputd_space space, Value address, uint32_t alignment, Value value);
/* Copies within private memory. */
void gt_emit_copy(Emitter *e, Value to, Value from, uint32_t size, uint32_t alignment);
/* The constant that an operation on constants gives, or 0. It leaves float arithmetic alone. */
Value gt_fold_constants(Function *fn, const Expr *x);
bool gt_compare_numbers(unsigned op, uint64_t a, uint64_t b, unsigned bits);
/* A simpler value that equals the expression, or 0. */
Value gt_fold(Emitter *e, const Expr *x);
/* Whether `value` is a 64-bit value whose upper half repeats the sign of the lower. */
bool gt_is_sign_extended(const Function *fn, Value value);
/* An upper bound on the number of bits in an expression's result, as an unsigned number. */
unsigned gt_active_bits(const Function *fn, const Expr *x);
/* How many of a value's low bits are sure to be 0. It may say more than the width. */
unsigned gt_low_zeros(const Function *fn, Value value);
/* Sets every value's active_bits, which IR text does not carry. */
void gt_find_ranges(Function *fn);
/* Sets a phi's active_bits from its operands. */
void gt_bound_phi(const Function *fn, const Inst *phi);

/* Calls `visit` on every instruction of a structured kernel, in order, with `e` set to emit in its
 * place. `visit` either keeps the instruction or replaces its results; NULL keeps them all. Start
 * `e` with its kernel, its scratch arena, and any hook. */
void gt_rewrite(Emitter *e, void (*visit)(Emitter *e, Inst *inst));
void gt_keep(Emitter *e, Inst *inst);
/* For a new phi with old operands. Returns its result, or the one value that it can have. */
Value gt_keep_phi(Emitter *e, Inst *phi);

static inline void replace_value(Emitter *e, Value old, Value replacement) {
  assert(is_variable(old) && old < e->num_old && replacement);
  e->forward[old] = replacement;
}

/* What has become of a value that existed before the rewrite. */
static inline Value rewritten(const Emitter *e, Value old) {
  return old < e->num_old && e->forward[old] ? e->forward[old] : old;
}

static inline bool in_scope(const Emitter *e, Value value) {
  if (!is_variable(value))
    return true;
  uint32_t home = info_of(e->fn, value)->block;
  return home <= e->block && e->block < block_at(e->fn, home)->scope_end;
}

static inline Expr expr_of(const Function *fn, const Inst *inst) {
  return (Expr){inst->op,
                inst->flags,
                info_of(fn, result_of(inst))->bits,
                {use_of(inst, 0), inst->num_uses > 1 ? use_of(inst, 1) : 0,
                 inst->num_uses > 2 ? use_of(inst, 2) : 0}};
}

/* Front ends spell LLVM's `freeze` as umax(x, 0). Folding leaves that identity alone, so that no
 * pass sees the no-wrap flags of x. */
static inline bool is_freeze(const Function *fn, const Inst *inst) {
  return inst->op == OP_UMAX && is_number(fn, use_of(inst, 1), 0);
}

/* Shorthands, so that an expansion reads like the arithmetic it stands for. */

static inline Value convert(Emitter *e, Op op, unsigned bits, Value a) {
  return gt_emit(e, (Expr){(uint16_t)op, 0, bits, {a}});
}

static inline Value op3(Emitter *e, Op op, Value a, Value b, Value c) {
  return gt_emit(e, (Expr){(uint16_t)op, 0, bits_of(e->fn, op == OP_SELECT ? b : a), {a, b, c}});
}

static inline Value op1(Emitter *e, Op op, Value a) {
  return op3(e, op, a, 0, 0);
}

static inline Value op2(Emitter *e, Op op, Value a, Value b) {
  unsigned bits = bits_of(e->fn, a);
  if (is_test(op))
    bits = 1;
  else if (gt_op_infos[op].signature == SIGNATURE_PACK)
    bits = 64;
  return gt_emit(e, (Expr){(uint16_t)op, 0, bits, {a, b}});
}

static inline Value dword(Emitter *e, uint32_t number) {
  return constant(e->fn, 32, number);
}

/* A constant as wide as `model`. */
static inline Value like(Emitter *e, Value model, uint64_t number) {
  return constant(e->fn, bits_of(e->fn, model), number);
}

/* With a number for the second operand. */
static inline Value op2k(Emitter *e, Op op, Value a, uint64_t number) {
  Signature signature = gt_op_infos[op].signature;
  assert((signature != SIGNATURE_SHIFT || number < bits_of(e->fn, a)) && "it would wrap around");
  bool is_count = signature == SIGNATURE_SHIFT || signature == SIGNATURE_WITH_32 ||
                  signature == SIGNATURE_TEST_WITH_32;
  return op2(e, op, a, is_count ? dword(e, (uint32_t)number) : like(e, a, number));
}

static inline Value choose(Emitter *e, Value condition, Value if_true, Value if_false) {
  return op3(e, OP_SELECT, condition, if_true, if_false);
}

static inline Value invert(Emitter *e, Value a) {
  return op2k(e, OP_XOR, a, UINT64_MAX);
}

static inline Value negate(Emitter *e, Value a) {
  return op2(e, OP_ISUB, like(e, a, 0), a);
}

static inline Value low_half(Emitter *e, Value a) {
  return convert(e, OP_LOW, 32, a);
}

static inline Value high_half(Emitter *e, Value a) {
  return convert(e, OP_HIGH, 32, a);
}

static inline Value pack(Emitter *e, Value low, Value high) {
  return op2(e, OP_PACK, low, high);
}

#endif
