#include "ir/emit.h"

#include "ir/structure.h"

static uint32_t hash_expr(const Expr *x) {
  uint64_t hash = (x->op | (uint64_t)x->bits << 16 | (uint64_t)x->use[0] << 32);
  hash = hash * UINT64_C(0x9e3779b97f4a7c15) + (x->use[1] | (uint64_t)x->use[2] << 32);
  return hash_of_bits(hash);
}

static bool computes(const Function *fn, Value value, const Expr *x) {
  const ValueInfo *info = info_of(fn, value);
  const Inst *inst = info->def;
  if (inst->op != x->op || inst->flags != x->flags || info->bits != x->bits)
    return false;
  for (unsigned i = 0; i < inst->num_uses; i++)
    if (use_of(inst, i) != x->use[i])
      return false;
  return true;
}

/* Constants go right, so that rules need to look on one side only. */
static void order_operands(Expr *x) {
  if (has_trait(x->op, COMMUTES) && x->use[0] > x->use[1]) {
    Value first = x->use[0];
    x->use[0] = x->use[1];
    x->use[1] = first;
  }
}

/* The preheader of the outermost loop in which `x` is invariant, or the current block. */
static uint32_t hoisted_block(const Emitter *e, const Expr *x) {
  enum { MOST_LOOPS = 4 };
  uint32_t block = e->block, latest = 0;
  for (unsigned i = 0; i < 3; i++)
    latest = is_variable(x->use[i]) ? MAX(latest, info_of(e->fn, x->use[i])->block) : latest;
  for (unsigned i = 0; i < MOST_LOOPS && e->preheaders[block] > latest; i++)
    block = e->preheaders[block] - 1;
  return block;
}

/* The slot of a value that computes `x`, or else the empty one for it. */
static inline HashSlot *find_number(Emitter *e, const Expr *x, uint32_t hash) {
  HashSlot *slot = hash_first(&e->numbers, e->scratch, hash);
  while (slot->item && !computes(e->fn, slot->item, x))
    slot = hash_next(&e->numbers, slot);
  return slot;
}

static inline Value simplify(Emitter *e, Expr *x) {
  assert(is_pure(x->op) && x->bits >= 1 && x->bits <= 64);
  order_operands(x);
  Value simpler = gt_fold(e, x);
  return !simpler && e->lower ? e->lower(e, x) : simpler;
}

static inline void append_pure(Function *fn, uint32_t block, Inst *inst) {
  ValueInfo *info = info_of(fn, result_of(inst));
  info->def = inst;
  info->block = block;
  LIST_PUSH(&fn->arena, block_at(fn, block)->insts, inst);
}

static inline void set_operands(const Function *fn, Inst *inst, const Expr *x) {
  for (unsigned i = 0; i < 3 && i < inst->num_uses; i++)
    uses_of(inst)[i].value = x->use[i];
  info_of(fn, result_of(inst))->active_bits = (uint8_t)gt_active_bits(fn, x);
}

Value gt_emit_expr(Emitter *e, Expr *x) {
  Function *fn = e->fn;
  Value simpler = simplify(e, x);
  if (simpler)
    return simpler;
  uint32_t hash = hash_expr(x);
  HashSlot *slot = find_number(e, x, hash);
  if (slot->item && in_scope(e, slot->item))
    return slot->item;

  Inst *inst = new_inst(fn, x->op, 1, x->use[2] ? 3 : x->use[1] ? 2 : 1);
  assert(inst->num_uses == gt_op_arity(x->op));
  inst->flags = x->flags;
  defs_of(inst)->value = new_value(fn, x->bits, UNCLASSIFIED);
  set_operands(fn, inst, x);
  append_pure(fn, e->preheaders && e->preheaders[e->block] ? hoisted_block(e, x) : e->block, inst);
  hash_store(&e->numbers, slot, hash, result_of(inst));
  return result_of(inst);
}

Value gt_emit_result(Emitter *e, Inst *inst, unsigned bits) {
  defs_of(inst)->value = new_value(e->fn, bits, UNCLASSIFIED);
  append_inst(e->fn, e->block, inst);
  return result_of(inst);
}

/* The one value in scope that a phi can have, or 0. */
static Value only_operand(const Emitter *e, const Inst *phi) {
  Value only = 0;
  FOR_EACH_USE (use, phi) {
    if (is_undefined(use->value) || use->value == only)
      continue;
    if (only || !in_scope(e, use->value))
      return 0;
    only = use->value;
  }
  return only ? only : use_of(phi, 0);
}

/* Returns whether any of them has been replaced, if only by itself. */
static inline bool rewrite_uses(const Emitter *e, Inst *inst) {
  bool has_changed = false;
  FOR_EACH_USE (use, inst) {
    if (use->value < e->num_old && e->forward[use->value]) {
      use->value = e->forward[use->value];
      has_changed = true;
    }
  }
  return has_changed;
}

Value gt_keep_phi(Emitter *e, Inst *phi) {
  assert(phi->num_uses == block_at(e->fn, e->block)->preds[LANE].count);
  /* A header's operands are rewritten at the end, when all of them exist. */
  if (!is_loop_header(e->fn, e->block)) {
    rewrite_uses(e, phi);
    Value only = only_operand(e, phi);
    if (only)
      return only;
    gt_bound_phi(e->fn, phi);
  }
  append_inst(e->fn, e->block, phi);
  return result_of(phi);
}

/* Returns a value that replaces the result, or 0 if the instruction has been kept. */
static inline Value keep_pure(Emitter *e, Inst *inst, bool folds) {
  Expr x = expr_of(e->fn, inst);
  Value simpler = folds ? simplify(e, &x) : 0;
  if (simpler)
    return simpler;
  uint32_t hash = hash_expr(&x);
  HashSlot *slot = find_number(e, &x, hash);
  if (slot->item && in_scope(e, slot->item))
    return slot->item;
  if (folds)
    set_operands(e->fn, inst, &x);
  append_pure(e->fn, e->block, inst);
  hash_store(&e->numbers, slot, hash, result_of(inst));
  return 0;
}

/* A value of which more has become known replaces itself, so that its users are folded again. */
static void keep_value(Emitter *e, Inst *inst, bool folds) {
  Value result = result_of(inst);
  unsigned known = active_bits(e->fn, result);
  Value other = inst->op == OP_PHI ? gt_keep_phi(e, inst) : keep_pure(e, inst, folds);
  if (other && other != result)
    replace_value(e, result, other);
  else if (active_bits(e->fn, result) != known)
    replace_value(e, result, result);
}

void gt_keep(Emitter *e, Inst *inst) {
  bool has_changed = inst->op == OP_PHI || rewrite_uses(e, inst);
  if (inst->op != OP_PHI && !is_pure(inst->op))
    append_inst(e->fn, e->block, inst);
  else if (has_changed || e->unchanged != UNCHANGED_STAYS)
    keep_value(e, inst, has_changed || e->unchanged == UNCHANGED_IS_FOLDED);
  else
    append_pure(e->fn, e->block, inst);
}

void gt_rewrite(Emitter *e, void (*visit)(Emitter *e, Inst *inst)) {
  Function *fn = e->fn;
  assert(is_structured(fn) && "definitions must come before their uses");
  e->forward = NEW_ARRAY(e->scratch, Value, fn->values.count);
  e->num_old = fn->values.count;
  /* Many values are dead, or not pure. */
  if (e->unchanged != UNCHANGED_STAYS)
    gt_hash_reserve(&e->numbers, e->scratch, MAX(fn->values.count / 2, 63));
  if (!visit)
    visit = gt_keep;
  for (e->block = 0; e->block < fn->blocks.count; e->block++) {
    InstList insts = take_insts(fn, e->block);
    if (e->enter_block)
      e->enter_block(e, &insts);
    FOR_EACH_INST (inst, insts) {
      fn->location = inst->location;
      visit(e, inst);
    }
    fn->location = 0;
  }
  for (uint32_t b = 0; b < fn->blocks.count; b++)
    if (is_loop_header(fn, b))
      FOR_EACH_PHI (phi, block_at(fn, b))
        rewrite_uses(e, phi);
}
