/* A descriptor, and a buffer's scalar offset, must be the same in all lanes. Where one is
 * divergent, a loop serves the lanes of one value at a time. The code is then structured and
 * classified again. */
#include "ir/emit.h"
#include "ir/intrinsics.h"
#include "ir/subdivide.h"
#include "legalize/passes.h"
#include "opt/passes.h"

/* A bit for each operand that must be uniform and is not. */
static uint64_t divergent_operands(const Function *fn, const Inst *inst) {
  uint64_t divergent = 0;
  if (inst->op != OP_INTRINSIC)
    return 0;
  for (IntrinsicOperand o = {0}; gt_next_intrinsic_operand(fn, inst, &o);) {
    if (!is_descriptor(o.letter) && o.letter != 'o')
      continue;
    assert(o.first + o.count <= 64);
    for (unsigned i = o.first; i < o.first + o.count; i++)
      if (uniformity_of(fn, use_of(inst, i)) == DIVERGENT)
        divergent |= UINT64_C(1) << i;
  }
  return divergent;
}

static bool needs_loop(const Function *fn, const Block *block) {
  FOR_EACH_INST (inst, block->insts)
    if (divergent_operands(fn, inst))
      return true;
  return false;
}

/* Replaces the divergent operands by the first active lane's. Returns whether a lane's own match.
 */
static Value take_first_lane(Emitter *e, Inst *access) {
  Value is_served = boolean(true);
  for (uint64_t left = divergent_operands(e->fn, access); left; left &= left - 1) {
    Operand *operand = &uses_of(access)[count_trailing_zeros(left)];
    Inst *read = new_inst(e->fn, OP_INTRINSIC, 1, 1);
    read->intrinsic = gputd_find_intrinsic(e->fn->module->target->first_lane_intrinsic);
    *uses_of(read) = *operand;
    operand->value = gt_emit_result(e, read, 32);
    is_served = op2(e, OP_AND, is_served, op2(e, OP_IEQ, use_of(read, 0), operand->value));
  }
  return is_served;
}

static void branch(Function *fn, uint32_t from, Value condition, uint32_t taken, uint32_t other) {
  gt_append_branch(fn, from, condition);
  gt_add_successor(fn, LANE, from, taken);
  gt_add_successor(fn, LANE, from, other);
}

/* The access stays inside the loop, where its operands are scalars. Leaves `e` after the loop. */
static void add_loop(Subdivision *parts, Emitter *e, Inst *access) {
  Function *fn = e->fn;
  uint32_t before = e->block, header = gt_add_part(parts, before);
  uint32_t body = gt_add_part(parts, before), latch = gt_add_part(parts, before);
  fn->location = access->location;
  gt_add_successor(fn, LANE, before, header);
  e->block = header;
  Value is_served = take_first_lane(e, access);
  branch(fn, header, is_served, body, latch);
  FOR_EACH_DEF (def, access) {
    Inst *phi = new_inst(fn, OP_PHI, 1, 2);
    *defs_of(phi) = *def;
    uses_of(phi)[0].value = undefined(32);
    uses_of(phi)[1].value = def->value = new_value(fn, 32, UNCLASSIFIED);
    append_inst(fn, latch, phi);
  }
  append_inst(fn, body, access);
  gt_add_successor(fn, LANE, body, latch);
  e->block = gt_add_part(parts, before);
  branch(fn, latch, is_served, e->block, header);
}

static void split_block(Subdivision *parts, Emitter *e, uint32_t b) {
  Function *fn = e->fn;
  InstList insts = take_insts(fn, b);
  block_at(fn, b)->succs[LANE] = (IndexList){0};
  e->block = b;
  FOR_EACH_INST (inst, insts) {
    if (divergent_operands(fn, inst))
      add_loop(parts, e, inst);
    else
      append_inst(fn, e->block, inst);
  }
  block_at(fn, e->block)->succs[LANE] = parts->old[b].succs[LANE];
}

void gt_add_waterfall_loops(Function *fn, Arena *scratch) {
  uint32_t first = 0;
  while (first < fn->blocks.count && !needs_loop(fn, block_at(fn, first)))
    first++;
  if (first == fn->blocks.count)
    return;
  fn->form = FORM_GENERIC;
  Subdivision parts = gt_start_subdividing(fn, scratch);
  Emitter e = {.fn = fn, .scratch = scratch};
  for (uint32_t b = first; b < parts.num_old; b++)
    split_block(&parts, &e, b);
  gt_finish_subdividing(&parts);
  for (Value value = 1; value < fn->values.count; value++)
    info_of(fn, value)->uniformity = UNCLASSIFIED;
  gt_structurize(fn, scratch);
  fn->form = FORM_STRUCTURED;
  gt_find_uniformity(fn, scratch);
}
