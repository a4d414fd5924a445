/* The kinds of instruction that sched.barrier and sched.group.barrier tell apart, and the
 * instructions that nothing may cross. Source: LLVM's AMDGPUUsage, on those two intrinsics. */
#include "backend/amdgcn/machine.h"
#include "ir/assembly.h"

enum {
  ROLE_VALU = 1 << 0,
  ROLE_SALU = 1 << 1,
  ROLE_MATRIX = 1 << 2,
  ROLE_TRANSCENDENTAL = 1 << 3,
  ROLE_VMEM_READ = 1 << 4,
  ROLE_VMEM_WRITE = 1 << 5,
  ROLE_LDS_READ = 1 << 6,
  ROLE_LDS_WRITE = 1 << 7,
  ROLE_OTHER = 1 << 8,
  ROLE_RENAMING = 1 << 9, /* Copies and tuples, which mostly leave no instruction. */
  ROLE_ALU = ROLE_VALU | ROLE_SALU | ROLE_MATRIX | ROLE_TRANSCENDENTAL,
  ROLE_EXECUTED = ROLE_RENAMING - 1,
  SIZE_SHIFT = 16
};

static unsigned kinds_in_mask(uint32_t mask) {
  static const uint16_t kinds_of_bit[] = {ROLE_ALU,
                                          ROLE_VALU,
                                          ROLE_SALU,
                                          ROLE_MATRIX,
                                          ROLE_VMEM_READ | ROLE_VMEM_WRITE,
                                          ROLE_VMEM_READ,
                                          ROLE_VMEM_WRITE,
                                          ROLE_LDS_READ | ROLE_LDS_WRITE,
                                          ROLE_LDS_READ,
                                          ROLE_LDS_WRITE,
                                          ROLE_TRANSCENDENTAL};
  unsigned kinds = 0;
  for (unsigned bit = 0; bit < COUNT_OF(kinds_of_bit); bit++)
    kinds |= mask >> bit & 1 ? kinds_of_bit[bit] : 0;
  return kinds;
}

/* A barrier's mask names what may cross it, and a group's what it is made of. */
int32_t gt_encode_directive(uint32_t mask, uint32_t size) {
  unsigned kinds = size ? kinds_in_mask(mask) : ROLE_EXECUTED & ~kinds_in_mask(mask);
  return (int32_t)(kinds | MIN(size, INT16_MAX) << SIZE_SHIFT);
}

static uint16_t kind_of(const InstDesc *desc) {
  bool stores = desc->flags & INST_STORES;
  switch (desc->unit) {
  case UNIT_VALU:
    if (desc->matrix.side)
      return ROLE_MATRIX;
    return desc->sched_class == SCHED_TRANS ? ROLE_TRANSCENDENTAL : ROLE_VALU;
  case UNIT_SALU:
    return ROLE_SALU;
  case UNIT_VMEM:
    return stores ? ROLE_VMEM_WRITE : ROLE_VMEM_READ;
  case UNIT_LDS:
    return stores ? ROLE_LDS_WRITE : ROLE_LDS_READ;
  default:
    return ROLE_OTHER;
  }
}

/* Whether it may leave other lanes on, another mode or another priority, for a later statement to
 * put back. Its instructions are not known yet, so their names must do. */
static bool may_change_context(const Inst *inst) {
  static const char *const words[] = {"exec", "v_cmpx", "s_setreg", "s_setprio", "_mode"};
  for (size_t i = 0; (inst->flags & GPUTD_VOLATILE) && i < COUNT_OF(words); i++)
    if (strstr(inst->assembly->text, words[i]))
      return true;
  return false;
}

SchedRole gt_amdgcn_sched_role(const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  uint32_t encoded = (uint32_t)payload_of(inst)->immediate;
  if (inst->op == PSEUDO_DIRECTIVE)
    return (SchedRole){.directive = {(uint16_t)encoded, (uint16_t)(encoded >> SIZE_SHIFT)}};
  if (inst->op == PSEUDO_SET_LANES || (is_assembly(inst) && may_change_context(inst)))
    return (SchedRole){.directive = {.kinds = ROLE_EXECUTED | ROLE_RENAMING}};
  if (is_opcode(inst, AMD_s_setprio) || (desc && desc->kind == KIND_SETREG))
    return (SchedRole){.directive = {.kinds = ROLE_EXECUTED}};
  if (desc)
    return (SchedRole){.kind = kind_of(desc)};
  if (inst->op == PSEUDO_DPP_MOVE)
    return (SchedRole){.kind = ROLE_VALU};
  return (SchedRole){.kind = is_target_op(inst->op) ? ROLE_OTHER : ROLE_RENAMING};
}
