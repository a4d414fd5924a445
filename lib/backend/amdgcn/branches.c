/* Cleans up the branches of lowered code, in one walk from the end. Most edge blocks are empty by
 * now, and with them go the jumps around them, empty else arms, masks that nothing sees, and skips
 * over arms that are cheaper to run with no lanes. `destination` has, for each block that the walk
 * has passed, the first one from there on that has code. */
#include "backend/amdgcn/machine.h"

/* A taken branch costs about as much as this many instructions. */
enum { LONGEST_UNSKIPPED_ARM = 5 };

static Inst *last_of(const Function *fn, uint32_t block) {
  const InstList *insts = &block_at(fn, block)->insts;
  return insts->count ? LIST_LAST(*insts) : NULL;
}

void gt_link_branches(Function *fn) {
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    const Inst *last = last_of(fn, b);
    block_at(fn, b)->succs[WAVE].count = block_at(fn, b)->succs[LANE].count = 0;
    bool stops = last && (is_opcode(last, AMD_s_branch) || is_opcode(last, AMD_s_endpgm) ||
                          is_opcode(last, AMD_s_setpc_b64));
    if (!stops && b + 1 < fn->blocks.count)
      gt_add_successor(fn, WAVE, b, b + 1);
    if (last && is_branch(last))
      gt_add_successor(fn, WAVE, b, payload_of(last)->target);
  }
  gt_find_preds(fn);
}

static unsigned opposite_branch(unsigned opcode) {
  switch (opcode) {
  case AMD_s_cbranch_execz:
    return AMD_s_cbranch_execnz;
  case AMD_s_cbranch_scc0:
    return AMD_s_cbranch_scc1;
  case AMD_s_cbranch_vccz:
    return AMD_s_cbranch_vccnz;
  default:
    return AMD_INVALID;
  }
}

/* A conditional branch over a lone jump becomes the opposite branch. */
static void absorb_jump(Function *fn, uint32_t b, Inst *branch, uint32_t *destination) {
  Block *next = block_at(fn, b + 1);
  unsigned opposite = opposite_branch(opcode_of(branch->op));
  if (!opposite || next->insts.count != 1 || !is_opcode(next->insts.items[0], AMD_s_branch) ||
      next->preds[WAVE].count != 1 || b + 2 == fn->blocks.count ||
      destination[b + 2] != payload_of(branch)->target)
    return;
  branch->op = (uint16_t)machine_op(opposite);
  payload_of(branch)->target = payload_of(next->insts.items[0])->target;
  next->insts.count = 0;
  destination[b + 1] = destination[b + 2];
}

static bool is_cheap_without_lanes(const Function *fn, uint32_t first, uint32_t end) {
  uint32_t count = 0;
  for (uint32_t b = first; b < end; b++) {
    const InstList *insts = &block_at(fn, b)->insts;
    count += insts->count;
    if (count > LONGEST_UNSKIPPED_ARM || b - first > 4 * LONGEST_UNSKIPPED_ARM)
      return false;
    FOR_EACH_INST (inst, *insts) {
      const InstDesc *desc = inst_desc(inst);
      if (!desc || (desc->unit != UNIT_VALU && desc->unit != UNIT_SALU))
        return false;
    }
  }
  return true;
}

static bool is_needless(const Function *fn, uint32_t b, const Inst *branch,
                        const uint32_t *destination) {
  uint32_t target = payload_of(branch)->target;
  return target == destination[b + 1] || (target > b && is_opcode(branch, AMD_s_cbranch_execz) &&
                                          is_cheap_without_lanes(fn, b + 1, target));
}

static bool only_writes_exec(const Function *fn, const Inst *inst) {
  return (is_opcode(inst, BY_WAVE(fn, s_mov)) || is_opcode(inst, BY_WAVE(fn, s_and_not1))) &&
         defs_of(inst)->reg == REG_EXEC;
}

static bool ignores_exec(const Function *fn, uint32_t block) {
  const InstList *insts = &block_at(fn, block)->insts;
  const Inst *first = insts->count ? insts->items[0] : NULL;
  return first && (is_opcode(first, AMD_s_endpgm) ||
                   (is_opcode(first, BY_WAVE(fn, s_mov)) && only_writes_exec(fn, first)));
}

static void simplify_block(Function *fn, uint32_t b, uint32_t *destination) {
  assert(destination[b + 1] > b);
  InstList *insts = &block_at(fn, b)->insts;
  Inst *last = last_of(fn, b);
  if (last && is_branch(last)) {
    if (payload_of(last)->target > b)
      payload_of(last)->target = destination[payload_of(last)->target];
    absorb_jump(fn, b, last, destination);
    if (is_needless(fn, b, last, destination))
      insts->count--;
  }
  while (insts->count && only_writes_exec(fn, LIST_LAST(*insts)) &&
         ignores_exec(fn, destination[b + 1]))
    insts->count--;
  destination[b] = insts->count ? b : destination[b + 1];
}

void gt_simplify_branches(Function *fn, Arena *scratch) {
  assert(fn->form == FORM_LOWERED);
  uint32_t *destination = NEW_UNINITIALIZED(scratch, uint32_t, fn->blocks.count);
  uint32_t last = fn->blocks.count - 1;
  destination[last] = last;
  InstList *ending = &block_at(fn, last)->insts;
  if (ending->count == 2 && only_writes_exec(fn, ending->items[0]) &&
      is_opcode(ending->items[1], AMD_s_endpgm))
    ending->items[0] = ending->items[--ending->count];
  for (uint32_t b = last; b-- > 0;)
    simplify_block(fn, b, destination);
  gt_link_branches(fn);
}
