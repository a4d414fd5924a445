/* Runs allocated code on symbols: each register holds one dword of one value, or nothing known.
 * Every use must find its own value, on every path. It shares no analysis with the allocator. */
#include "codegen/passes.h"
#include "codegen/target.h"

/* A value times MAX_TUPLE_DWORDS, plus the dword; 0 for nothing known. */
typedef uint64_t Symbol;

typedef struct Checker {
  Kernel *fn;
  gputd_status status;
  File file;
  uint32_t block;
  Symbol regs[MAX_FILE_REGS];
} Checker;

static _Noreturn void reject(const Checker *c, const Inst *inst, const Operand *operand,
                             const char *fault) {
  gt_kernel_fail(c->fn, c->status, "block %u, %s: %%%u %s", c->block, gt_op_name(inst->op),
                 operand->value, fault);
}

static bool is_in_file(const Checker *c, const Operand *operand) {
  return is_variable(operand->value) && file_of(c->fn, operand->value) == c->file;
}

static Symbol *registers_of(Checker *c, const Inst *inst, const Operand *operand) {
  unsigned reg = operand->reg - first_reg(c->file);
  if (!(operand->flags & OPERAND_PLACED) || reg >= MAX_FILE_REGS ||
      reg + operand->dwords > MAX_FILE_REGS)
    reject(c, inst, operand, "has no registers in its file");
  bool is_discarded = c->file == FILE_SCALAR && operand->reg == REG_NULL;
  if (is_instruction(inst->op) && !is_discarded &&
      reg % tuple_alignment(c->fn, c->file, operand->dwords))
    reject(c, inst, operand, "is misaligned");
  return &c->regs[reg];
}

static Symbol symbol_of(const Operand *operand, unsigned dword) {
  return (Symbol)operand->value * MAX_TUPLE_DWORDS + operand->first + dword;
}

static void check_held(Checker *c, const Inst *inst, const Operand *operands, unsigned count,
                       const char *fault) {
  for (const Operand *operand = operands; operand < operands + count; operand++) {
    for (unsigned i = 0; is_in_file(c, operand) && i < operand->dwords; i++)
      if (registers_of(c, inst, operand)[i] != symbol_of(operand, i))
        reject(c, inst, operand, fault);
  }
}

static void run_instruction(Checker *c, const Inst *inst) {
  check_held(c, inst, uses_of(inst), inst->num_uses,
             "is not in the registers that it is read from");
  FOR_EACH_DEF (def, inst)
    for (unsigned i = 0; is_in_file(c, def) && i < def->dwords; i++)
      registers_of(c, inst, def)[i] = symbol_of(def, i);
  check_held(c, inst, defs_of(inst), inst->num_defs, "overlaps another result");
  if (gt_clobbers_early(c->fn, inst))
    check_held(c, inst, uses_of(inst), inst->num_uses, "is overwritten before it is read");
  const Operand *tied = gt_tied_use(inst);
  if (tied && tied->reg != defs_of(inst)->reg)
    reject(c, inst, tied, "is not in the registers of the result that it is tied to");
}

static void run_block(Checker *c, const Symbol *at_start) {
  const InstList *insts = &block_at(c->fn, c->block)->insts;
  memcpy(c->regs, at_start, sizeof c->regs);
  for (uint32_t i = 0; i < insts->count; i++)
    run_instruction(c, insts->items[i]);
}

/* Keeps what both paths agree on, and returns whether that is news. */
static bool merge_into(const Checker *c, Symbol **at_start, Arena *scratch) {
  if (!*at_start) {
    *at_start = memcpy(NEW_UNINITIALIZED(scratch, Symbol, MAX_FILE_REGS), c->regs, sizeof c->regs);
    return true;
  }
  bool changed = false;
  for (unsigned reg = 0; reg < MAX_FILE_REGS; reg++) {
    if ((*at_start)[reg] && (*at_start)[reg] != c->regs[reg]) {
      (*at_start)[reg] = 0;
      changed = true;
    }
  }
  return changed;
}

static void check_file(Checker *c, Arena *scratch) {
  const Kernel *fn = c->fn;
  Symbol **at_start = NEW_ARRAY(scratch, Symbol *, fn->blocks.count);
  at_start[0] = NEW_ARRAY(scratch, Symbol, MAX_FILE_REGS);
  /* Knowledge only shrinks, so a use that fails on the way also fails at the fixed point. */
  for (bool again = true; again;) {
    again = false;
    for (c->block = 0; c->block < fn->blocks.count; c->block++) {
      if (!at_start[c->block])
        continue;
      run_block(c, at_start[c->block]);
      const IndexList *succs = &block_at(fn, c->block)->succs[c->file];
      for (uint32_t i = 0; i < succs->count; i++)
        again |= merge_into(c, &at_start[succs->items[i]], scratch) && succs->items[i] <= c->block;
    }
  }
}

void gt_check_allocation(Kernel *fn, Arena *scratch, gputd_status status) {
  Checker c = {.fn = fn, .status = status};
  for (; c.file < NUM_FILES; c.file++)
    check_file(&c, scratch);
}
