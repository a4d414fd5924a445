/* A section that runs with every lane on also writes the inactive lanes of its registers, where
 * other paths or a caller may keep values. So those registers wait in scratch, and their inactive
 * lanes get them back at the end. Selection has marked such a section with three `set_lanes`: for
 * all lanes, for the inactive ones, and for the active ones. */
#include "backend/amdgcn/lower/lower.h"

typedef struct Protector {
  Function *fn;
  uint32_t block;
  uint32_t first_slot;
  bool is_written[NUM_REGS];
} Protector;

static bool starts_section(const Inst *inst) {
  return inst->op == PSEUDO_SET_LANES && is_constant(use_of(inst, 0));
}

/* Finds the registers that a section writes. False if it need not protect them. */
static bool find_writes(Protector *p, Inst *const *start) {
  bool spills = false;
  memset(p->is_written, 0, sizeof p->is_written);
  for (start++; (*start)->op != PSEUDO_SET_LANES; start++) {
    spills |= (*start)->op == OP_SPILL && (*start)->space;
    FOR_EACH_DEF (def, *start)
      for (unsigned i = 0; is_vector_reg(def->reg) && i < def->dwords; i++)
        p->is_written[def->reg + i] = true;
  }
  bool is_protected = payload_of(*start)->is_inverted;
  if (is_protected && spills)
    gt_fail_in(p->fn, GPUTD_ERROR_LIMIT, "'strict.wwm' needs more registers than are free");
  return is_protected;
}

static void move_registers(const Protector *p, unsigned op) {
  Function *fn = p->fn;
  uint32_t slot = p->first_slot;
  for (unsigned reg = REG_VGPR0; reg < NUM_REGS; reg++) {
    if (!p->is_written[reg])
      continue;
    RegClassId rc = reg < REG_AGPR0 ? CLASS_VGPR : CLASS_AGPR;
    Operand kept = placed(fn, new_register(fn, rc, 1).value, reg - first_reg(fn, rc));
    Inst *move = op == OP_SPILL ? append_op(fn, p->block, op, (Operand){0}, &kept, 1)
                                : append_op(fn, p->block, op, kept, NULL, 0);
    move->space = GPUTD_SPACE_PRIVATE;
    move->slot.first = slot++;
  }
  fn->code.info.scratch_bytes = MAX(fn->code.info.scratch_bytes, 4 * slot);
}

static bool has_section(const Block *block) {
  FOR_EACH_INST (inst, block->insts)
    if (starts_section(inst))
      return true;
  return false;
}

void gt_protect_inactive_lanes(Function *fn) {
  if (!fn->code.info.scratch_bytes)
    return;
  Protector p = {.fn = fn, .first_slot = (uint32_t)divide_up(fn->code.info.scratch_bytes, 4)};
  for (; p.block < fn->blocks.count; p.block++) {
    if (!has_section(block_at(fn, p.block)))
      continue;
    InstList insts = take_insts(fn, p.block);
    for (uint32_t i = 0; i < insts.count; i++) {
      Inst *inst = insts.items[i];
      append_inst(fn, p.block, inst);
      if (starts_section(inst) && find_writes(&p, &insts.items[i]))
        move_registers(&p, OP_SPILL);
      else if (inst->op == PSEUDO_SET_LANES && payload_of(inst)->is_inverted)
        move_registers(&p, OP_RELOAD);
    }
  }
}
