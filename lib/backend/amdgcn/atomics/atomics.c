/* Memory serves the atomic operations on one address one after another. So where all lanes have one
 * address, one lane acts for the wave (wave.c). And a float operation that the chip may not do by
 * itself becomes a loop around a compare-exchange. The code is then structured again. */
#include "backend/amdgcn/atomics/atomics.h"
#include "backend/amdgcn/passes.h"
#include "ir/structure.h"
#include "legalize/passes.h"
#include "opt/passes.h"

typedef enum { BY_EACH_LANE, BY_WAVE_UNUSED, BY_WAVE_USED } AtomicPlan;

static Value append_like(Emitter *e, const Inst *model, gputd_atomic atomic, Value value,
                         Value expected) {
  Inst *inst = gt_new_inst_like(e->fn, model, 1, 1 + atomic_operands(atomic));
  Value uses[] = {use_of(model, 0), value, expected};
  inst->atomic = atomic;
  for (unsigned i = 0; i < inst->num_uses; i++)
    uses_of(inst)[i].value = uses[i];
  return gt_emit_result(e, inst, 8U * model->bytes);
}

Value gt_append_atomic(Subdivision *parts, Emitter *e, Inst *atomic) {
  if (!gt_needs_exchange_loop(e->fn, atomic))
    return gt_emit_result(e, atomic, 8U * atomic->bytes);
  Value first = append_like(e, atomic, GPUTD_ATOMIC_LOAD, 0, 0);
  enter_new_part(parts, e);
  Inst *phi = append_phi(e, first, 0);
  Value expected = result_of(phi);
  Value wanted = op2(e, gt_atomic_operation(atomic->atomic), expected, use_of(atomic, 1));
  Value found = append_like(e, atomic, GPUTD_ATOMIC_COMPARE_EXCHANGE, wanted, expected);
  uses_of(phi)[1].value = found;
  repeat_while(parts, e, op2(e, OP_INE, found, expected));
  return found;
}

static bool is_arithmetic(const Function *fn, const Inst *inst) {
  (void)fn;
  return inst->op == OP_ATOMIC && gt_atomic_operation(inst->atomic) && inst->bytes >= 4;
}

/* A work-item's number, or some of its bits. */
static bool names_lane(const Function *fn, Value value) {
  const Inst *masked = defined_with_constant(fn, value, OP_AND);
  const Inst *builtin = defined_by(fn, masked ? use_of(masked, 0) : value, OP_BUILTIN);
  return builtin && is_number(fn, use_of(builtin, 0), GPUTD_BUILTIN_LOCAL_ID_X);
}

/* Whether a fork sends only the program's chosen work-item into the arm that starts at `b`. */
static bool admits_one_lane(const Function *fn, uint32_t b) {
  if (block_at(fn, b)->preds[LANE].count != 1 || !is_fork(fn, pred_of(fn, b, 0)))
    return false;
  uint32_t fork = pred_of(fn, b, 0);
  const Inst *test =
      defined_with_constant(fn, condition_of(fn, fork), b == fork + 1 ? OP_IEQ : OP_INE);
  return test && names_lane(fn, use_of(test, 0));
}

/* A flat address may be each lane's own. LDS takes turns faster than a wave can add up. */
static bool gains_from_wave(const Function *fn, const Inst *atomic) {
  if (uniformity_of(fn, use_of(atomic, 0)) == DIVERGENT)
    return false;
  return atomic->space == GPUTD_SPACE_GLOBAL ||
         (atomic->space == GPUTD_SPACE_LOCAL &&
          (gt_needs_exchange_loop(fn, atomic) ||
           uniformity_of(fn, use_of(atomic, 1)) != DIVERGENT));
}

/* Fills in `plans`, by result. Returns whether anything changes. */
static bool plan(Function *fn, Arena *scratch, uint8_t *plans) {
  const uint8_t *num_uses = gt_count_uses(fn, scratch);
  bool changes = false;
  if (fn->module->optimize)
    gt_find_uniformity(fn, scratch);
  for (uint32_t b = 0, lone_end = 0; b < fn->blocks.count; b++) {
    if (b >= lone_end && admits_one_lane(fn, b))
      lone_end = block_at(fn, b)->scope_end;
    FOR_EACH_INST (inst, block_at(fn, b)->insts) {
      if (!is_arithmetic(fn, inst))
        continue;
      if (fn->module->optimize && b >= lone_end && gains_from_wave(fn, inst))
        plans[result_of(inst)] = num_uses[result_of(inst)] ? BY_WAVE_USED : BY_WAVE_UNUSED;
      changes |= plans[result_of(inst)] || gt_needs_exchange_loop(fn, inst);
    }
  }
  return changes;
}

/* The old result stays, as a freeze of the new one. */
static void expand(Subdivision *parts, Emitter *e, Inst *atomic) {
  Value result = result_of(atomic);
  AtomicPlan chosen = ((const uint8_t *)e->pass)[result];
  Value old = chosen ? gt_append_wave_atomic(parts, e, atomic, chosen == BY_WAVE_USED)
                     : gt_append_atomic(parts, e, atomic);
  Inst *copy = new_inst(e->fn, OP_UMAX, 1, 2);
  defs_of(copy)->value = result;
  uses_of(copy)[0].value = old;
  uses_of(copy)[1].value = like(e, old, 0);
  append_inst(e->fn, e->block, copy);
}

void gt_lower_atomics(Function *fn, Arena *scratch) {
  Expansion expansion = {.applies = is_arithmetic, .expand = expand};
  uint32_t first = first_block_to_expand(fn, expansion);
  if (first == fn->blocks.count)
    return;
  expansion.pass = NEW_ARRAY(scratch, uint8_t, fn->values.count);
  if (!plan(fn, scratch, expansion.pass)) {
    gt_forget_uniformity(fn);
    return;
  }
  gt_expand_into_blocks(fn, scratch, first, expansion);
  gt_structurize(fn, scratch);
}
