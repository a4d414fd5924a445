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

typedef struct FirstLane {
  Value is_served;
  Value own, first;        /* The latest value that was taken from that lane. */
  const Inst *load, *copy; /* The latest load that was done again. */
} FirstLane;

static Value follow(Emitter *e, FirstLane *lane, Value own) {
  if (own != lane->own) {
    lane->own = own;
    lane->first = gt_emit_first_lane(e, own);
    lane->is_served = op2(e, OP_AND, lane->is_served, op2(e, OP_IEQ, own, lane->first));
  }
  return lane->first;
}

/* A descriptor has up to eight dwords to compare, and its address only two. */
static Value load_again(Emitter *e, FirstLane *lane, const Inst *load, Value result) {
  if (load != lane->load) {
    Inst *copy = gt_new_inst_like(e->fn, load, load->num_defs, 1);
    uses_of(copy)->value = follow(e, lane, use_of(load, 0));
    FOR_EACH_DEF (def, copy)
      def->value = new_value(e->fn, 32, UNCLASSIFIED);
    append_inst(e->fn, e->block, copy);
    lane->load = load;
    lane->copy = copy;
  }
  unsigned index = 0;
  while (defs_of(load)[index].value != result)
    index++;
  return defs_of(lane->copy)[index].value;
}

/* Replaces the uses by the first active lane's. Returns whether a lane's own match. */
static Value take_first_lane(Emitter *e, const Inst *inst, uint64_t uses) {
  FirstLane lane = {.is_served = boolean(true)};
  bool has_many = count_ones(uses) > 2;
  for (; uses; uses &= uses - 1) {
    Operand *use = &uses_of(inst)[count_trailing_zeros(uses)];
    const Inst *load = has_many ? defined_by(e->fn, use->value, OP_LOAD) : NULL;
    bool reloads = load && (load->flags & GPUTD_INVARIANT) && load->bytes == 4 &&
                   load->space != GPUTD_SPACE_FLAT && address_bits(load->space) == 64;
    use->value = reloads ? load_again(e, &lane, load, use->value) : follow(e, &lane, use->value);
  }
  return lane.is_served;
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
