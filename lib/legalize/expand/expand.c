/* Rewrites widened code into the operations that the target's legality table keeps. On the way it
 * drops the work on bits that nothing reads (demanded_bits.c). */
#include "legalize/expand/emulate.h"

#include "ir/structure.h"
#include "opt/passes.h"

Value gt_expand_operation(Emitter *e, const Expr *x) {
  switch (x->op) {
  case OP_UDIV:
  case OP_SDIV:
  case OP_UREM:
  case OP_SREM:
    return gt_expand_division(e, x);
  case OP_FEXP2:
  case OP_FEXP:
  case OP_FEXP10:
  case OP_FLOG2:
  case OP_FLOG:
  case OP_FLOG10:
    return gt_expand_exp_log(e, x);
  default:
    break;
  }
  if (has_trait(x->op, SATURATES))
    return gt_expand_saturating(e, x);
  if (is_conversion(x->op))
    return gt_expand_conversion(e, x);
  if (has_trait(x->op, FLOAT))
    return gt_expand_float(e, x);
  if (x->bits == 64 || bits_of(e->fn, x->use[0]) == 64)
    return gt_expand_64_bits(e, x);
  return gt_expand_32_bits(e, x);
}

static Value emulate(Emitter *e, const Expr *x) {
  bool is_float = has_trait(x->op, FLOAT) || x->op == OP_HALF_FMA;
  Value result = is_float ? gt_emulate_float(e, x) : gt_emulate_integer(e, x);
  if (!result)
    result = gt_expand_operation(e, x);
  return !result && !is_float && bits_of(e->fn, x->use[0]) == 64 ? gt_split_64_bits(e, x) : result;
}

static Value legalize(Emitter *e, const Expr *x) {
  const Function *fn = e->fn;
  Value custom = fn->module->target->expand ? fn->module->target->expand(e, x) : 0;
  if (custom)
    return custom;
  if (op_info(x->op)->signature == SIGNATURE_SHIFT && bits_of(fn, x->use[1]) == 64)
    return op2(e, x->op, x->use[0], low_half(e, x->use[1]));
  Action action = action_for(fn, x->op, widths_of(bits_of(fn, x->use[0]), x->bits));
  if (action == ACTION_KEEP)
    return 0;
  return action == ACTION_EXPAND ? gt_expand_operation(e, x) : emulate(e, x);
}

typedef struct Expander {
  const uint8_t *demanded;
  uint32_t last_header; /* Of the last loop; 0 if there is none. */
  unsigned room;        /* For more of the program's own values to leave the current loops. */
} Expander;

/* An integer that is made from a float before a loop is often its bound. As a scalar, it keeps the
 * counters out of the vector registers. */
static bool may_bound_loop(const Emitter *e, const Inst *inst) {
  const Expander *expander = e->pass;
  return (inst->op == OP_FPTOSI || inst->op == OP_FPTOUI) && e->block < expander->last_header &&
         !e->preheaders[e->block] && bits_of(e->fn, result_of(inst)) == 32;
}

/* Work on a vector stays in a loop if any element varies, so its scalars are not all hoisted yet.
 * Each that leaves holds a register throughout. */
static bool hoist(Emitter *e, const Inst *inst) {
  enum { MOST_HOISTED = 64, INTEGER_COST = 4 }; /* Integers often need the scarcer scalars. */
  Expander *expander = e->pass;
  uint32_t header = e->preheaders ? e->preheaders[e->block] : 0;
  if (!header)
    expander->room = MOST_HOISTED;
  unsigned cost = has_trait(inst->op, FLOAT) ? 1 : INTEGER_COST;
  if (!header || expander->room < cost || !is_pure(inst->op) ||
      bits_of(e->fn, result_of(inst)) == 1)
    return false;
  Expr x = expr_of(e->fn, inst);
  for (unsigned i = 0; i < inst->num_uses; i++) {
    x.use[i] = rewritten(e, x.use[i]);
    if (is_variable(x.use[i]) && info_of(e->fn, x.use[i])->block >= header)
      return false;
  }
  expander->room -= cost;
  replace_value(e, result_of(inst), gt_emit(e, x));
  return true;
}

static void visit(Emitter *e, Inst *inst) {
  const uint8_t *demanded = ((const Expander *)e->pass)->demanded;
  if (is_pure(inst->op) || inst->op == OP_PHI) {
    Value result = result_of(inst);
    unsigned wanted = demanded[result];
    if (!wanted)
      return;
    bool may_narrow =
        wanted < bits_of(e->fn, result) && inst->op != OP_PHI && e->fn->module->optimize;
    Value narrowed = may_narrow ? gt_narrow(e, inst, wanted) : 0;
    if (narrowed) {
      replace_value(e, result, narrowed);
      return;
    }
  }
  Value bound = may_bound_loop(e, inst) ? result_of(inst) : 0;
  if (!hoist(e, inst))
    gt_keep(e, inst);
  if (bound)
    replace_value(e, bound, op1(e, OP_PREFER_SCALAR, rewritten(e, bound)));
}

static bool needs_doubles(const Function *fn, const Inst *inst) {
  if (!is_pure(inst->op) || inst->op == OP_FNEG || inst->op == OP_FABS || inst->op == OP_FCOPYSIGN)
    return false;
  return (has_trait(inst->op, READS_FLOAT) && bits_of(fn, use_of(inst, 0)) == 64) ||
         (has_trait(inst->op, MAKES_FLOAT) && bits_of(fn, result_of(inst)) == 64);
}

/* Runs first, so that the error can name the user's operation rather than part of an expansion. */
static void refuse_doubles(Function *fn, Arena *scratch) {
  gt_remove_dead_code(fn, scratch);
  FOR_EACH_BLOCK (block, fn) {
    FOR_EACH_INST (inst, block->insts) {
      if (!needs_doubles(fn, inst))
        continue;
      fn->location = inst->location;
      gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "%s has no FP64, which its '%s' of doubles needs",
                 fn->st->name, op_info(inst->op)->name);
    }
  }
}

void gt_expand(Function *fn, Arena *scratch) {
  if (action_for(fn, OP_FADD, WIDE) == ACTION_EMULATE)
    refuse_doubles(fn, scratch);
  Expander expander = {.demanded = gt_find_demanded_bits(fn, scratch)};
  Emitter e = {.fn = fn, .scratch = scratch, .lower = legalize, .pass = &expander};
  if (fn->module->optimize)
    e.preheaders = gt_find_preheaders(fn, scratch);
  for (uint32_t b = 0; e.preheaders && b < fn->blocks.count; b++)
    expander.last_header = MAX(expander.last_header, e.preheaders[b]);
  gt_rewrite(&e, visit);
}
