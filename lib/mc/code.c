#include "mc/code.h"

#include "mc/encode.h"
#include "target/subtarget.h"

bool gt_mc_has_branch_target(const McInst *inst) {
  return gt_inst_descs[inst->opcode].flags & INST_HAS_TARGET;
}

static unsigned encode_with_distance(const gputd_subtarget *st, const McInst *branch,
                                     int32_t distance, uint32_t *words) {
  McInst inst = *branch;
  inst.imm = distance;
  return gt_mc_encode(st, &inst, words);
}

static KernelCode lay_out(Arena *arena, const gputd_subtarget *st, const McKernel *kernel,
                          IndexList *branches) {
  /* Nearly every instruction takes one or two dwords. */
  IndexList words = {0};
  LIST_RESERVE(arena, words, 2 * (size_t)kernel->num_insts + MAX_INST_DWORDS);
  uint32_t *starts = NEW_UNINITIALIZED(arena, uint32_t, (size_t)kernel->num_insts + 1);
  for (uint32_t i = 0; i < kernel->num_insts; i++) {
    const McInst *inst = &kernel->insts[i];
    LIST_RESERVE(arena, words, (size_t)words.count + MAX_INST_DWORDS);
    starts[i] = words.count;
    if (gt_mc_has_branch_target(inst)) {
      LIST_PUSH(arena, *branches, i);
      words.count += encode_with_distance(st, inst, 0, words.items + words.count);
    } else if (inst->starts_pair) {
      words.count += gt_mc_encode_pair(st, inst, inst + 1, words.items + words.count);
      starts[++i] = words.count;
    } else {
      words.count += gt_mc_encode(st, inst, words.items + words.count);
    }
  }
  starts[kernel->num_insts] = words.count;
  if (words.count > UINT32_MAX / 8)
    gt_fail(arena->trap, GPUTD_ERROR_LIMIT, "kernel '%s' has over 2 GiB of code",
            kernel->info.name);
  return (KernelCode){.words = words.items, .starts = starts, .bytes = 4 * words.count};
}

KernelCode gt_mc_lay_out_kernel(Arena *arena, const gputd_subtarget *st, const McKernel *kernel) {
  return lay_out(arena, st, kernel, &(IndexList){0});
}

int64_t gt_mc_branch_distance(const KernelCode *code, const McKernel *kernel, uint32_t index) {
  return (int64_t)code->starts[kernel->insts[index].imm] - code->starts[index + 1];
}

KernelCode gt_mc_encode_kernel(Arena *arena, const gputd_subtarget *st, const McKernel *kernel) {
  IndexList branches = {0};
  KernelCode code = lay_out(arena, st, kernel, &branches);
  for (uint32_t i = 0; i < branches.count; i++) {
    uint32_t index = branches.items[i];
    int64_t distance = gt_mc_branch_distance(&code, kernel, index);
    if (distance < INT16_MIN || distance > INT16_MAX)
      gt_fail(arena->trap, GPUTD_ERROR_INTERNAL, "kernel '%s' has a branch that was not relaxed",
              kernel->info.name);
    uint32_t words[MAX_INST_DWORDS];
    encode_with_distance(st, &kernel->insts[index], (int32_t)distance, words);
    code.words[code.starts[index]] = words[0];
  }
  return code;
}

static uint32_t encode_bare(const gputd_subtarget *st, Opcode opcode) {
  McInst inst = {.opcode = opcode};
  uint32_t words[MAX_INST_DWORDS];
  gt_mc_choose_format(st, &inst);
  gt_mc_encode(st, &inst, words);
  return words[0];
}

uint32_t gt_mc_filler_word(const gputd_subtarget *st) {
  return encode_bare(st, AMD_s_nop);
}

CodePadding gt_mc_code_padding(const gputd_subtarget *st) {
  uint32_t line_bytes = gt_has_feature(st, FEATURE_GFX11_INSTS) ? 128 : 64;
  if (gt_mc_has_opcode(st, AMD_s_code_end))
    return (CodePadding){encode_bare(st, AMD_s_code_end), line_bytes, 3 * line_bytes};
  if (gt_has_feature(st, FEATURE_GFX90A_INSTS))
    return (CodePadding){gt_mc_filler_word(st), line_bytes, 16 * line_bytes};
  return (CodePadding){.align_bytes = 4};
}
