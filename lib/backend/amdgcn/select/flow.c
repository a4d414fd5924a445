/* Lowers structured control flow onto the exec mask. Uniform branches stay branches. A divergent
 * `if` gains three blocks, which only the wave passes through:
 *
 *   lanes:  fork -> then -> join          fork -> else -> join
 *   wave:   fork -> then -> switch        switch -> else -> join
 *           fork -> skip -> switch        switch -> skip -> join
 *
 * So both arms can share vector registers, while a scalar that the second needs survives the first.
 * A divergent loop goes round until no lane is left, and then restores those that entered. */
#include "backend/amdgcn/select/select.h"
#include "ir/structure.h"

static bool is_divergent(const Selector *s, Value condition) {
  return uniformity_of(s->in, condition) == DIVERGENT;
}

static bool is_divergent_fork(const Selector *s, uint32_t b) {
  return is_fork(s->in, b) && is_divergent(s, condition_of(s->in, b));
}

static bool is_divergent_join(const Selector *s, uint32_t b) {
  return is_join(s->in, b) && is_divergent(s, control_of(s->in, b));
}

static bool starts_divergent_else(const Selector *s, uint32_t b) {
  return block_at(s->in, b)->preds[LANE].count == 1 && pred_of(s->in, b, 0) != b - 1 &&
         is_divergent_fork(s, pred_of(s->in, b, 0));
}

/* The switch block stands right before the else arm, and the first skip block before that. */
static uint32_t switch_block(const Selector *s, uint32_t fork) {
  return s->machine_block[succ_of(s->in, fork, 1)] - 1;
}

/* The wave goes from `start` to `end` through the arm between them, or through the skip block. */
static void link_arm(Function *fn, uint32_t start, uint32_t end) {
  uint32_t skip = end - 1, arm_end = end - 2;
  assert(arm_end > start);
  gt_add_successor(fn, WAVE, start, start + 1);
  gt_add_successor(fn, WAVE, start, skip);
  gt_add_successor(fn, WAVE, arm_end, end);
  gt_add_successor(fn, WAVE, skip, end);
}

static void link_divergent_if(const Selector *s, uint32_t fork) {
  uint32_t first = s->machine_block[fork], middle = switch_block(s, fork);
  uint32_t join = s->machine_block[join_of(s->in, fork)];
  link_arm(s->fn, first, middle);
  link_arm(s->fn, middle, join);
}

void gt_create_blocks(Selector *s) {
  const Function *in = s->in;
  s->machine_block = NEW_ARRAY(s->scratch, uint32_t, in->blocks.count);
  s->saved_lanes = NEW_ARRAY(s->scratch, Operand, in->blocks.count);
  for (uint32_t b = 0; b < in->blocks.count; b++) {
    bool starts_else = starts_divergent_else(s, b);
    if (starts_else || is_divergent_join(s, b))
      gt_add_block(s->fn); /* To skip the arm before. */
    if (starts_else)
      gt_add_block(s->fn); /* To switch arms. */
    s->machine_block[b] = gt_add_block(s->fn);
  }
  for (uint32_t b = 0; b < in->blocks.count; b++) {
    if (is_divergent_fork(s, b))
      link_divergent_if(s, b);
    bool has_wave_edges = block_at(s->fn, s->machine_block[b])->succs[WAVE].count;
    for (uint32_t i = 0; i < block_at(in, b)->succs[LANE].count; i++) {
      gt_add_successor(s->fn, LANE, s->machine_block[b], s->machine_block[succ_of(in, b, i)]);
      if (!has_wave_edges)
        gt_add_successor(s->fn, WAVE, s->machine_block[b], s->machine_block[succ_of(in, b, i)]);
    }
  }
  gt_find_preds(s->fn);
}

/* Phis */

static Inst *new_phi(Selector *s, RegClassId rc, unsigned dwords) {
  Inst *phi = new_inst(s->fn, OP_PHI, 1, 2);
  *defs_of(phi) = new_register(s->fn, rc, dwords);
  return phi;
}

/* Brings a scalar out of an arm of a divergent `if`. If the wave skips the arm, no lane cares. */
static Operand carry_out_of_arm(Selector *s, Operand scalar, uint32_t fork) {
  if (!is_variable(scalar.value) || info_of(s->fn, scalar.value)->block <= s->machine_block[fork])
    return scalar;
  Inst *phi = new_phi(s, CLASS_SGPR, scalar.dwords);
  uses_of(phi)[0] = scalar;
  uses_of(phi)[1] = undefined_operand(scalar.dwords);
  append_inst(s->fn, block_at(s->fn, s->block)->succs[WAVE].items[0], phi);
  return *defs_of(phi);
}

static bool is_empty_arm(const Selector *s, uint32_t b) {
  return !block_at(s->in, b)->insts.count && block_at(s->in, b)->preds[LANE].count == 1 &&
         is_fork(s->in, pred_of(s->in, b, 0)) && is_join(s->in, succ_of(s->in, b, 0));
}

/* An arm that would only set a few constants needs no code, and so no branch, if the fork sets
 * them. The other arm may still use their registers. */
static void set_constants_early(Selector *s, uint32_t fork) {
  enum { MOST_MOVES = 8 };
  uint32_t join = join_of(s->in, fork), moves = 0;
  bool else_is_empty = is_empty_arm(s, succ_of(s->in, fork, 1));
  if (else_is_empty == is_empty_arm(s, succ_of(s->in, fork, 0)))
    return;
  unsigned edge = else_is_empty ? 1 : 0;
  FOR_EACH_PHI (phi, block_at(s->in, join)) {
    if (moves == MOST_MOVES)
      return;
    RegClassId rc = class_for(s, result_of(phi));
    Operand operand = gt_source(s, use_of(phi, edge));
    bool needs_move = is_constant(operand.value) ? !is_undefined(operand.value)
                                                 : rc == CLASS_VGPR && !is_vector(s, operand);
    if (needs_move && (rc == CLASS_VGPR || !is_divergent_fork(s, fork))) {
      s->set_early[result_of(phi)] = gt_copy(s, rc, operand);
      moves++;
    }
  }
}

static void pass_operand(Selector *s, const Inst *generic, uint32_t target, unsigned edge) {
  Value result = result_of(generic);
  RegClassId rc = class_for(s, result);
  Operand operand = gt_source(s, use_of(generic, edge));
  /* Such a phi only holds its operands for join_scalars, and is in no block. */
  bool stays_aside = rc == CLASS_SGPR && is_divergent_join(s, target);
  if (edge == 0) {
    s->phis[result] = new_phi(s, rc, operand.dwords);
    s->located[result] = *defs_of(s->phis[result]);
    if (!stays_aside)
      append_inst(s->fn, s->machine_block[target], s->phis[result]);
  }
  if (!is_absent(s->set_early[result]) && is_empty_arm(s, s->generic_block))
    operand = s->set_early[result];
  else if (stays_aside)
    operand = carry_out_of_arm(s, operand, fork_of(s->in, target));
  else if (!is_constant(operand.value))
    operand = gt_in_class(s, rc, operand);
  assert(s->phis[result] && edge < 2 && "the first edge has made the phi");
  uses_of(s->phis[result])[edge] = operand;
  s->has_slices_in_phis |= rc == CLASS_VGPR && operand.first;
}

/* The scalars of a divergent join meet once both arms have run. */
static Operand join_scalars(Selector *s, const Inst *phi, Value condition) {
  const Operand *arms = uses_of(phi);
  if (is_undefined(arms[0].value) || is_undefined(arms[1].value))
    return is_undefined(arms[0].value) ? arms[1] : arms[0];
  return gt_merge_masks(s, gt_source(s, condition), arms[0], arms[1]);
}

/* Each lane keeps the value of the iteration in which it leaves, so it must be in a vector. */
static Operand keep_for_exit(Selector *s, Value value) {
  Operand operand = gt_source(s, value);
  if (bits_of(s->in, value) == 1)
    return ALU(s, AMD_v_cndmask_b32, number(s, 0), number(s, 1), operand);
  return gt_in_class(s, CLASS_VGPR, operand);
}

/* Block boundaries */

static Inst *append_with_mask(Selector *s, unsigned op, Operand mask) {
  assert(!is_absent(mask) && "the lanes were saved");
  return append(s, op, (Operand){0}, &mask, 1);
}

static Operand save_lanes(Selector *s) {
  Operand lanes = new_register(s->fn, CLASS_SGPR, mask_dwords(s->fn));
  append(s, PSEUDO_SAVE_LANES, lanes, NULL, 0);
  return lanes;
}

static void start_after_divergence(Selector *s, uint32_t b) {
  bool joins = is_join(s->in, b);
  append_with_mask(s, PSEUDO_RESTORE_LANES,
                   s->saved_lanes[joins ? fork_of(s->in, b) : preheader_of_exit(s->in, b)]);
  FOR_EACH_PHI (phi, block_at(s->in, b)) {
    Value result = result_of(phi);
    if (class_for(s, result) == CLASS_VGPR)
      continue;
    s->located[result] = joins ? join_scalars(s, s->phis[result], control_of(s->in, b))
                               : ALU(s, AMD_v_cmp_ne_u32, number(s, 0), s->located[result]);
  }
}

void gt_start_block(Selector *s) {
  uint32_t b = s->generic_block;
  s->block = s->machine_block[b];
  if (starts_divergent_else(s, b)) {
    s->block--;
    append_with_mask(s, PSEUDO_ELSE, s->saved_lanes[pred_of(s->in, b, 0)]);
    s->block++;
  } else if (is_divergent(s, control_of(s->in, b))) {
    start_after_divergence(s, b);
  }
}

static void finish_with_branch(Selector *s, uint32_t b) {
  Value condition = condition_of(s->in, b);
  FOR_EACH_PHI (phi, block_at(s->in, succ_of(s->in, b, 1)))
    s->located[result_of(phi)] = is_divergent(s, condition) ? keep_for_exit(s, use_of(phi, 0))
                                                            : gt_source(s, use_of(phi, 0));
  if (is_fork(s->in, b) && s->fn->module->optimize)
    set_constants_early(s, b);
  if (!is_divergent(s, condition)) {
    ScalarTest test = gt_condition(s, condition);
    Inst *branch = append(s, PSEUDO_SCALAR_BRANCH, (Operand){0}, OPERANDS(test.a, test.b));
    payload_of(branch)->test = machine_op(test.opcode);
    return;
  }
  Value inverted = uninverted(s->in, condition);
  if (is_fork(s->in, b))
    s->saved_lanes[b] = save_lanes(s);
  Inst *branch = append_with_mask(s, is_fork(s->in, b) ? PSEUDO_IF : PSEUDO_REPEAT,
                                  gt_source(s, inverted ? inverted : condition));
  payload_of(branch)->is_inverted = inverted != 0;
}

void gt_finish_block(Selector *s) {
  const Function *in = s->in;
  uint32_t b = s->generic_block, num_succs = block_at(in, b)->succs[LANE].count;
  if (num_succs == 2)
    finish_with_branch(s, b);
  if (num_succs != 1)
    return;
  uint32_t target = succ_of(in, b, 0);
  const Block *block = block_at(in, target);
  FOR_EACH_PHI (phi, block)
    pass_operand(s, phi, target, gt_pred_index(block, LANE, b));
  if (target > b && is_loop_header(in, target) &&
      is_divergent(s, condition_of(in, latch_of(in, target))))
    s->saved_lanes[b] = save_lanes(s);
}
