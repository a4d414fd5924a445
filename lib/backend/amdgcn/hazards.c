/* Inserts the wait states and other cures that the hazards of td/amdgcn/hazards.def need, across
 * blocks and around loops. */
#include "isa/amdgcn/hazards/hazards.h"

#include "backend/amdgcn/flow.h"
#include "backend/amdgcn/machine.h"
#include "backend/amdgcn/passes.h"
#include "isa/amdgcn/encoding/encode.h"

typedef struct HazardRecognizer {
  Function *fn;
  Arena *scratch;
  HazardState now;
  HazardState **at_start; /* For each block. NULL where no hazard is pending. */
} HazardRecognizer;

static void put_cure(HazardRecognizer *c, uint32_t block, const McInst *cure) {
  assert(cure->opcode != AMD_INVALID);
  append_inst(c->fn, block, gt_from_mc(c->fn, cure));
  gt_hazard_advance(c->fn->st, &c->now, cure);
}

static void put_single(HazardRecognizer *c, uint32_t block, Inst *inst) {
  Function *fn = c->fn;
  McInst mc;
  gt_to_mc(fn, inst, &mc);
  const char *erratum = gt_form_erratum(fn->st, &mc);
  if (erratum)
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "%s, which %s gets wrong", erratum, fn->st->name);
  Hazard hazard;
  while (leaves_function(inst) && (gt_hazard_check(fn->st, &c->now, &mc, &hazard) ||
                                   gt_hazard_check_beyond(fn->st, &c->now, &mc, &hazard)))
    put_cure(c, block, &hazard.cure);
  while (gt_hazard_step(fn->st, &c->now, &mc, &hazard))
    put_cure(c, block, &hazard.cure);
  if (is_opcode(inst, AMD_s_swappc_b64))
    c->now = gt_hazards_of_unknown_code(fn->st);
  LIST_PUSH(&fn->arena, block_at(fn, block)->insts, inst);
}

/* The halves read before either writes, so one that overwrites a source of the other goes last.
 * They stay apart when the block is visited again. */
static void split_pair(Function *fn, Inst *pair[2], const McInst *x, const McInst *y) {
  Inst *first = pair[0];
  first->flags &= ~ISSUES_WITH_NEXT;
  if (!gt_half_overwrites_source(x, y))
    return;
  if (gt_half_overwrites_source(y, x))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "a pair that exchanges registers breaks a hazard");
  pair[0] = pair[1];
  pair[1] = first;
}

/* False if it has split the pair instead. */
static bool put_pair(HazardRecognizer *c, uint32_t block, Inst *pair[2]) {
  Function *fn = c->fn;
  McInst x, y;
  gt_to_mc(fn, pair[0], &x);
  gt_to_mc(fn, pair[1], &y);
  Hazard hazard;
  while (gt_hazard_check_pair(fn->st, &c->now, &x, &y, &hazard)) {
    if (!hazard.cure.opcode) {
      split_pair(fn, pair, &x, &y);
      return false;
    }
    put_cure(c, block, &hazard.cure);
  }
  gt_hazard_advance_pair(fn->st, &c->now, &x, &y);
  for (unsigned half = 0; half < 2; half++)
    LIST_PUSH(&fn->arena, block_at(fn, block)->insts, pair[half]);
  return true;
}

static void visit(void *pass, uint32_t block, const InstList *insts) {
  HazardRecognizer *c = pass;
  /* A state with no cause in force is all zeros. */
  if (c->at_start[block])
    c->now = *c->at_start[block];
  else if (c->now.live)
    c->now = (HazardState){0};
  for (uint32_t i = 0; i < insts->count; i++) {
    if ((insts->items[i]->flags & ISSUES_WITH_NEXT) && put_pair(c, block, &insts->items[i]))
      i++;
    else
      put_single(c, block, insts->items[i]);
  }
}

static bool merge(void *pass, uint32_t block) {
  HazardRecognizer *c = pass;
  if (!c->now.live)
    return false;
  if (!c->at_start[block])
    c->at_start[block] = NEW(c->scratch, HazardState);
  return gt_hazard_merge(c->at_start[block], &c->now);
}

uint8_t gt_mask_wait_states(const gputd_subtarget *st) {
  McOperand scalar = {.kind = MC_REG, .reg = REG_SGPR0, .dwords = 1}, vector = scalar;
  vector.reg = REG_VGPR0;
  McInst write = {.opcode = AMD_v_readfirstlane_b32, .num_defs = 1, .num_uses = 1}, read = write;
  read.opcode = AMD_v_mov_b32;
  write.defs[0] = read.uses[0] = scalar;
  write.uses[0] = read.defs[0] = vector;
  gt_mc_guess_format(st, &write);
  gt_mc_guess_format(st, &read);
  HazardState state = {0};
  Hazard hazard;
  gt_hazard_advance(st, &state, &write);
  bool needs_nop = gt_hazard_check(st, &state, &read, &hazard) && hazard.cure.opcode == AMD_s_nop;
  return needs_nop ? (uint8_t)(hazard.cure.imm + 1) : 0;
}

void gt_cure_hazards(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_FINAL);
  HazardRecognizer c = {.fn = fn,
                        .scratch = scratch,
                        .at_start = NEW_ARRAY(scratch, HazardState *, fn->blocks.count)};
  HazardState on_entry = fn->is_kernel ? (HazardState){0} : gt_hazards_of_unknown_code(fn->st);
  c.at_start[0] = &on_entry;
  gt_flow_forward(fn, scratch, (FlowPass){visit, merge}, &c);
}
