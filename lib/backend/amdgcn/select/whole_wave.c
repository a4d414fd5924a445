/* strict.wwm gives a value as all lanes would compute it, the inactive ones too. So whatever leads
 * to its operand is selected once more, in a section that has every lane on. That starts from
 * set.inactive, which says what the inactive lanes hold, and from phis and loads, where they hold
 * anything. Lowering protects what those lanes keep in the same registers. */
#include "backend/amdgcn/select/intrinsics.h"

#include "ir/structure.h"

enum { DEEPEST_SECTION = 512 };

typedef struct Section {
  Selector *s;
  Operand active;  /* The lanes outside it. */
  Operand *before; /* For each generic value that it has reached: where that was. */
  IndexList reached;
} Section;

static bool has_form(const Inst *inst, IntrinsicForm form) {
  return inst->op == OP_INTRINSIC && selection_of(inst)->form == form;
}

Operand gt_select_set_inactive(Selector *s, const Inst *inst) {
  return gt_in_class(s, CLASS_VGPR, gt_source(s, use_of(inst, 0)));
}

/* Equal for two blocks that run with the same lanes: the first block of the innermost divergent arm
 * or loop, or 0. */
static uint32_t lanes_of(const Function *in, uint32_t block) {
  for (uint32_t b = block; b > 0; b--) {
    if (block_at(in, b)->scope_end <= block)
      continue;
    uint32_t decider = is_loop_header(in, b) ? latch_of(in, b) : pred_of(in, b, 0);
    bool starts_construct = is_loop_header(in, b) || (!is_join(in, b) && is_fork(in, decider));
    if (starts_construct && uniformity_of(in, condition_of(in, decider)) == DIVERGENT)
      return b;
  }
  return 0;
}

static _Noreturn void refuse(const Section *section, const char *what) {
  gt_fail_in(section->s->fn, GPUTD_ERROR_UNSUPPORTED, "'strict.wwm' of a value that %s", what);
}

/* For a value that the section cannot make again. */
static void check_start(const Section *section, Value start) {
  const Selector *s = section->s;
  bool *is_seen = NEW_ARRAY(s->scratch, bool, s->in->values.count);
  IndexList pending = {0};
  LIST_PUSH(s->scratch, pending, start);
  while (pending.count) {
    const Inst *def = info_of(s->in, pending.items[--pending.count])->def;
    if (has_form(def, INTRINSIC_SET_INACTIVE))
      refuse(section,
             "comes from 'set.inactive' through a phi, memory or inline assembly is not supported");
    for (unsigned i = 0; i < def->num_uses && !has_form(def, INTRINSIC_WHOLE_WAVE); i++) {
      Value use = use_of(def, i);
      if (is_variable(use) && !is_seen[use]) {
        is_seen[use] = true;
        LIST_PUSH(s->scratch, pending, use);
      }
    }
  }
}

static bool can_repeat(const Inst *inst) {
  if (inst->op == OP_INTRINSIC)
    return !inst->space && !inst->flags;
  return is_pure(inst->op) && op_info(inst->op)->signature != SIGNATURE_INPUT;
}

static void select_again(Section *section, const Inst *inst) {
  Selector *s = section->s;
  Operand *result = &s->located[result_of(inst)];
  if (has_form(inst, INTRINSIC_SET_INACTIVE)) {
    if (lanes_of(s->in, info_of(s->in, result_of(inst))->block) !=
        lanes_of(s->in, s->generic_block))
      refuse(section, "had 'set.inactive' under another condition is not supported");
    *result = ALU(s, AMD_v_cndmask_b32, gt_source(s, use_of(inst, 1)), *result, section->active);
  } else if (has_form(inst, INTRINSIC_WHOLE_WAVE)) {
    *result = gt_in_class(s, CLASS_VGPR, gt_source(s, use_of(inst, 0)));
  } else if (inst->op == OP_INTRINSIC) {
    gt_select_intrinsic(s, inst);
  } else {
    *result = gt_select_pure(s, inst);
  }
}

static void reach(Section *section, Value value, unsigned depth) {
  Selector *s = section->s;
  if (!is_variable(value) || !is_absent(section->before[value]))
    return;
  if (depth == DEEPEST_SECTION)
    refuse(section, "takes so many steps is not supported");
  const Inst *inst = info_of(s->in, value)->def;
  FOR_EACH_DEF (def, inst) {
    section->before[def->value] = s->located[def->value];
    LIST_PUSH(s->scratch, section->reached, def->value);
  }
  if (!can_repeat(inst)) {
    check_start(section, value);
    return;
  }
  for (unsigned i = has_form(inst, INTRINSIC_SET_INACTIVE) ? 1 : 0; i < inst->num_uses; i++)
    reach(section, use_of(inst, i), depth + 1);
  select_again(section, inst);
}

/* A copy that was made with other lanes must not be shared. */
static void set_lanes(Selector *s, Operand mask, bool is_inverted) {
  payload_of(append(s, PSEUDO_SET_LANES, (Operand){0}, &mask, 1))->is_inverted = is_inverted;
  memset(s->cache, 0, sizeof s->cache);
  s->has_whole_wave_code = true;
}

Operand gt_select_whole_wave(Selector *s, const Inst *inst) {
  Function *fn = s->fn;
  Section section = {.s = s,
                     .active = ALU(s, BY_WAVE(fn, s_mov), exec_mask(fn)),
                     .before = NEW_ARRAY(s->scratch, Operand, s->in->values.count)};
  set_lanes(s, gt_source(s, boolean(true)), false);
  reach(&section, use_of(inst, 0), 0);
  Operand result = gt_in_class(s, CLASS_VGPR, gt_source(s, use_of(inst, 0)));
  /* At a kernel's top level the inactive lanes keep nothing. Elsewhere it waits in scratch. */
  if (!fn->is_kernel || lanes_of(s->in, s->generic_block)) {
    set_lanes(s, section.active, true);
    fn->code.info.scratch_bytes = MAX(fn->code.info.scratch_bytes, 4);
  }
  set_lanes(s, section.active, false);
  FOR_EACH_IN (uint32_t, value, section.reached.items, section.reached.count)
    s->located[*value] = section.before[*value];
  return result;
}
