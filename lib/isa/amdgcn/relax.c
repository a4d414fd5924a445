/* Branch relaxation. A branch encodes a signed 16-bit distance in dwords; one that needs more
 * becomes
 *
 *     s_cbranch_<opposite> after          only for a conditional branch
 *     s_getpc_b64 s[n:n+1]
 *     s_add_u32   s[n],   s[n],   distance
 *     s_addc_u32  s[n+1], s[n+1], 0 or -1
 *     s_setpc_b64 s[n:n+1]
 *   after:
 *
 * Nothing else touches that pair, and the sequence only lengthens the gap between its neighbours,
 * so it brings no hazard. Each round rewrites the original code with more branches enlarged. None
 * ever shrinks, so the rounds end; two are usual. */
#include "isa/amdgcn/code.h"
#include "isa/amdgcn/encoding/encode.h"
#include "isa/amdgcn/hazards/hazards.h"
#include "target/subtarget.h"
#include "td/amdgcn/convention.h"

#include <assert.h>

typedef enum { FORM_SHORT, FORM_PADDED, FORM_LONG } BranchForm;

enum { JUMP_INSTS = 4 };

typedef struct Relaxation {
  Arena *arena;
  const gputd_subtarget *st;
  const McKernel *original;
  uint16_t pair;
  uint8_t *forms;  /* A BranchForm for each original instruction. */
  uint32_t *moved; /* Where each original instruction now starts. */
  McInst *insts;
  uint32_t count;
} Relaxation;

static Opcode opposite_branch(const Relaxation *r, unsigned opcode) {
  static const Opcode pairs[][2] = {{AMD_s_cbranch_scc0, AMD_s_cbranch_scc1},
                                    {AMD_s_cbranch_vccz, AMD_s_cbranch_vccnz},
                                    {AMD_s_cbranch_execz, AMD_s_cbranch_execnz}};
  for (size_t i = 0; i < COUNT_OF(pairs); i++) {
    if (opcode == pairs[i][0] || opcode == pairs[i][1])
      return opcode == pairs[i][0] ? pairs[i][1] : pairs[i][0];
  }
  gt_fail(r->arena->trap, GPUTD_ERROR_INTERNAL, "cannot relax %s", gt_inst_descs[opcode].name);
}

static unsigned insts_for(const McInst *inst, BranchForm form) {
  if (form == FORM_LONG)
    return JUMP_INSTS + (inst->opcode != AMD_s_branch);
  return form == FORM_PADDED ? 2 : 1;
}

static void emit(Relaxation *r, McInst inst) {
  if (!gt_mc_choose_format(r->st, &inst))
    gt_fail(r->arena->trap, GPUTD_ERROR_INTERNAL, "cannot encode %s in a long branch",
            gt_inst_descs[inst.opcode].name);
  r->insts[r->count++] = inst;
}

static McInst add_constant(Opcode opcode, unsigned reg, uint32_t constant) {
  return (McInst){.opcode = opcode,
                  .num_defs = 1,
                  .num_uses = 2,
                  .defs = {mc_register(reg, 1)},
                  .uses = {mc_register(reg, 1), mc_immediate(constant, 1)}};
}

static void emit_long_branch(Relaxation *r, uint32_t index) {
  const McInst *branch = &r->original->insts[index];
  if (branch->opcode != AMD_s_branch)
    emit(r, (McInst){.opcode = opposite_branch(r, branch->opcode),
                     .imm = (int32_t)r->moved[index + 1]});
  bool backwards = (uint32_t)branch->imm <= index;
  emit(r, (McInst){.opcode = AMD_s_getpc_b64, .num_defs = 1, .defs = {mc_register(r->pair, 2)}});
  /* Any value that needs a literal, until the distance is known. */
  emit(r, add_constant(AMD_s_add_u32, r->pair, 4U * INT16_MAX));
  emit(r, add_constant(AMD_s_addc_u32, r->pair + 1U, backwards ? UINT32_MAX : 0));
  emit(r, (McInst){.opcode = AMD_s_setpc_b64, .num_uses = 1, .uses = {mc_register(r->pair, 2)}});
}

static void rewrite(Relaxation *r) {
  const McKernel *original = r->original;
  for (uint32_t i = 0; i < original->num_insts; i++)
    r->moved[i + 1] = r->moved[i] + insts_for(&original->insts[i], r->forms[i]);
  r->insts = NEW_UNINITIALIZED(r->arena, McInst, r->moved[original->num_insts]);
  r->count = 0;
  for (uint32_t i = 0; i < original->num_insts; i++) {
    if (r->forms[i] == FORM_LONG) {
      emit_long_branch(r, i);
      continue;
    }
    McInst *inst = &r->insts[r->count++];
    *inst = original->insts[i];
    if (gt_mc_has_branch_target(inst))
      inst->imm = (int32_t)r->moved[inst->imm];
    if (r->forms[i] == FORM_PADDED)
      emit(r, (McInst){.opcode = AMD_s_nop});
  }
  assert(r->count == r->moved[original->num_insts]);
}

/* Returns whether any branch of `current` needs a larger form. */
static bool enlarge_branches(Relaxation *r, const McKernel *current) {
  bool changed = false;
  for (uint32_t i = 0; i < r->original->num_insts; i++) {
    if (!gt_mc_has_branch_target(&r->original->insts[i]) || r->forms[i] == FORM_LONG)
      continue;
    int64_t distance = gt_mc_branch_distance(current, r->moved[i]);
    if (distance < INT16_MIN || distance > INT16_MAX)
      r->forms[i] = FORM_LONG;
    else if (gt_misses_branch_target(r->st, distance))
      r->forms[i] = FORM_PADDED; /* The distance only grows from here. */
    else
      continue;
    changed = true;
  }
  return changed;
}

/* Gives each long branch its distance. Returns whether the kernel has one. */
static bool aim_long_branches(const Relaxation *r, const KernelCode *code) {
  bool found = false;
  for (uint32_t i = 0; i < r->original->num_insts; i++) {
    if (r->forms[i] != FORM_LONG)
      continue;
    uint32_t add = r->moved[i + 1] - (JUMP_INSTS - 1);
    uint32_t target = r->moved[r->original->insts[i].imm];
    assert(r->insts[add].opcode == AMD_s_add_u32);
    r->insts[add].uses[1].imm = (uint32_t)(4 * (code->starts[target] - code->starts[add]));
    found = true;
  }
  return found;
}

static void reserve_pair(const Relaxation *r, KernelInfo *info) {
  info->sgprs = r->pair + 2U;
  if (info->sgprs > gputd_get_addressable_num_sgprs(r->st))
    gt_fail(r->arena->trap, GPUTD_ERROR_UNSUPPORTED,
            "kernel '%s' needs a long branch, and has no two SGPRs left for it", info->name);
}

static const McFixup *move_fixups(const Relaxation *r) {
  McFixup *fixups = NEW_UNINITIALIZED(r->arena, McFixup, r->original->num_fixups);
  for (uint32_t i = 0; i < r->original->num_fixups; i++) {
    fixups[i] = r->original->fixups[i];
    fixups[i].inst = r->moved[fixups[i].inst];
  }
  return fixups;
}

static const uint32_t *move_locations(const Relaxation *r) {
  const McKernel *original = r->original;
  uint32_t *locations = NEW_UNINITIALIZED(r->arena, uint32_t, r->moved[original->num_insts]);
  for (uint32_t i = 0; i < original->num_insts; i++)
    for (uint32_t part = r->moved[i]; part < r->moved[i + 1]; part++)
      locations[part] = original->locations[i];
  return locations;
}

/* A function may overwrite only the stripes that its caller does not expect to be kept. */
static uint16_t free_pair(const McKernel *code) {
  unsigned reg = (unsigned)align_up(code->info.sgprs, 2);
  if (!code->is_function)
    return (uint16_t)reg;
  reg = MAX(reg, FIRST_KEPT_SGPR);
  bool is_kept = (reg - FIRST_KEPT_SGPR) / STRIPE_REGS % 2 == 0;
  return (uint16_t)(is_kept ? align_up(reg + 1, STRIPE_REGS) : reg);
}

bool gt_mc_relax_branches(Arena *arena, const gputd_subtarget *st, McKernel *kernel) {
  _Static_assert(MIN_INSTS_FOR_LONG_BRANCH <= INT16_MAX / MAX_INST_DWORDS, "or one is missed");
  if (kernel->num_insts < MIN_INSTS_FOR_LONG_BRANCH && !gt_has_feature(st, FEATURE_OFFSET_3F_BUG))
    return false;
  const McKernel original = *kernel;
  Relaxation r = {.arena = arena,
                  .st = st,
                  .original = &original,
                  .pair = free_pair(&original),
                  .forms = NEW_ARRAY(arena, uint8_t, original.num_insts),
                  .moved = NEW_UNINITIALIZED(arena, uint32_t, (size_t)original.num_insts + 1)};
  for (uint32_t i = 0; i <= original.num_insts; i++)
    r.moved[i] = i;
  while (enlarge_branches(&r, kernel)) {
    rewrite(&r);
    kernel->insts = r.insts;
    kernel->num_insts = r.count;
    gt_mc_lay_out_kernel(arena, st, kernel);
  }
  kernel->fixups = move_fixups(&r);
  if (kernel->locations)
    kernel->locations = move_locations(&r);
  if (aim_long_branches(&r, &kernel->code))
    reserve_pair(&r, &kernel->info);
  return r.insts != NULL;
}
