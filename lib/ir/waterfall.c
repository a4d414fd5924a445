#include "ir/waterfall.h"

Value gt_emit_first_lane(Emitter *e, Value value) {
  if (bits_of(e->fn, value) == 64) {
    Value low = gt_emit_first_lane(e, low_half(e, value));
    return pack(e, low, gt_emit_first_lane(e, high_half(e, value)));
  }
  if (is_constant(value))
    return value;
  Inst *read = new_inst(e->fn, OP_INTRINSIC, 1, 1);
  read->intrinsic = gputd_find_intrinsic(e->fn->module->target->first_lane_intrinsic);
  uses_of(read)->value = value;
  return gt_emit_result(e, read, 32);
}

/* Replaces the uses by the first active lane's. Returns whether a lane's own match. */
static Value take_first_lane(Emitter *e, const Inst *inst, uint64_t uses) {
  Value is_served = boolean(true);
  for (; uses; uses &= uses - 1) {
    Operand *use = &uses_of(inst)[count_trailing_zeros(uses)];
    Value own = use->value;
    use->value = gt_emit_first_lane(e, own);
    is_served = op2(e, OP_AND, is_served, op2(e, OP_IEQ, own, use->value));
  }
  return is_served;
}

void gt_append_waterfall(Subdivision *parts, Emitter *e, Inst *inst, uint64_t uses) {
  Function *fn = e->fn;
  uint32_t before = e->block, header = gt_add_part(parts, before);
  uint32_t body = gt_add_part(parts, before), latch = gt_add_part(parts, before);
  uint32_t after = gt_split_after(parts, before);
  gt_add_successor(fn, LANE, before, header);
  e->block = header;
  Value is_served = take_first_lane(e, inst, uses);
  gt_branch_to(fn, header, is_served, body, latch);
  FOR_EACH_DEF (def, inst) {
    Inst *phi = new_inst(fn, OP_PHI, 1, 2);
    *defs_of(phi) = *def;
    uses_of(phi)[0].value = undefined(32);
    uses_of(phi)[1].value = def->value = new_value(fn, 32, UNCLASSIFIED);
    append_inst(fn, latch, phi);
  }
  append_inst(fn, body, inst);
  gt_add_successor(fn, LANE, body, latch);
  gt_branch_to(fn, latch, is_served, after, header);
  e->block = after;
}
