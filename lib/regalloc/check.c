/* Runs allocated code on symbols: each register, and each dword of the spill slots, holds one dword
 * of one value, or nothing known. Every use must find its own value, on every path. It shares no
 * analysis with the allocator or the spiller. The method is that of regalloc2's checker. */
#include "regalloc/classes.h"
#include "regalloc/passes.h"

/* A value, or the name that a spill gives it, times MAX_TUPLE_DWORDS, plus the dword; 0 for nothing
 * known. */
typedef uint64_t Contents;

/* One run follows a file's registers, or as many dwords of its slots. */
enum { NUM_CELLS = MAX_CLASS_REGS };

typedef struct BlockState {
  bool is_reached;
  Contents cells[NUM_CELLS];
} BlockState;

typedef struct AllocationChecker {
  Function *fn;
  gputd_status status;
  RegClassId rc;
  uint32_t block;
  BlockState *starts;             /* Of each block. */
  uint32_t first_slot, next_slot; /* Where this run's slots start, and where the next run's do. */
  Contents cells[NUM_CELLS];
} AllocationChecker;

typedef void Transfer(AllocationChecker *c, const Inst *inst);

static _Noreturn void reject(const AllocationChecker *c, const Inst *inst, const Operand *operand,
                             const char *fault) {
  gt_fail_in(c->fn, c->status, "block %u, %s: %%%u %s", c->block,
             gt_op_name(c->fn->module, inst->op), operand->value, fault);
}

/* Registers */

static bool is_in_file(const AllocationChecker *c, const Operand *operand) {
  return is_variable(operand->value) && class_of(c->fn, operand->value) == c->rc;
}

static Contents *cells_of(AllocationChecker *c, const Inst *inst, const Operand *operand) {
  unsigned reg = operand->reg - first_reg(c->fn, c->rc);
  if (!(operand->flags & OPERAND_PLACED) || reg >= MAX_CLASS_REGS ||
      reg + operand->dwords > MAX_CLASS_REGS)
    reject(c, inst, operand, "has no registers in its file");
  unsigned null_reg = c->fn->classes[c->rc].null_reg;
  bool is_discarded = null_reg && operand->reg == null_reg;
  if (inst_has(c->fn, inst, EXECUTES) && !is_discarded &&
      reg % tuple_alignment(c->fn, c->rc, operand->dwords))
    reject(c, inst, operand, "is misaligned");
  return &c->cells[reg];
}

static Contents contents_of(const Operand *operand, unsigned dword) {
  return (Contents)operand->value * MAX_TUPLE_DWORDS + operand->first + dword;
}

static void check_held(AllocationChecker *c, const Inst *inst, const Operand *operands,
                       unsigned count, const char *fault) {
  for (const Operand *operand = operands; operand < operands + count; operand++) {
    for (unsigned i = 0; is_in_file(c, operand) && i < operand->dwords; i++)
      if (cells_of(c, inst, operand)[i] != contents_of(operand, i))
        reject(c, inst, operand, fault);
  }
}

static void apply_clobbers(AllocationChecker *c, const Inst *inst) {
  FOR_EACH_DEF (def, inst)
    for (unsigned i = 0; !def->value && i < def->dwords; i++)
      if (def->reg + i - first_reg(c->fn, c->rc) < NUM_CELLS)
        c->cells[def->reg + i - first_reg(c->fn, c->rc)] = 0;
}

static void step_registers(AllocationChecker *c, const Inst *inst) {
  check_held(c, inst, uses_of(inst), inst->num_uses,
             "is not in the registers that it is read from");
  apply_clobbers(c, inst);
  FOR_EACH_DEF (def, inst)
    for (unsigned i = 0; is_in_file(c, def) && i < def->dwords; i++)
      cells_of(c, inst, def)[i] = contents_of(def, i);
  check_held(c, inst, defs_of(inst), inst->num_defs, "overlaps another result");
  for (unsigned i = 0; inst_has(c->fn, inst, CLOBBERS_EARLY) && i < inst->num_uses; i++)
    if (!(uses_of(inst)[i].flags & OPERAND_TIED))
      check_held(c, inst, &uses_of(inst)[i], 1, "is overwritten before it is read");
  FOR_EACH_DEF (def, inst)
    if ((def->flags & OPERAND_TIED) && tied_use_of(inst, def)->reg != def->reg)
      reject(c, inst, def, "is not in the registers of the use that it is tied to");
  const Operand *tied = in_place_use(c->fn, inst, TIES_LAST_USE);
  if (tied && tied->reg != defs_of(inst)->reg)
    reject(c, inst, tied, "is not in the registers of the result that it is tied to");
}

/* Slots */

static bool uses_slot_of_file(const AllocationChecker *c, const Inst *inst) {
  if (inst->op != OP_SPILL && inst->op != OP_RELOAD)
    return false;
  if (is_undefined(inst->operands->value))
    return c->fn->classes[c->rc].spills == (inst->space ? SPILLS_TO_SCRATCH : SPILLS_TO_LANES);
  return is_in_file(c, inst->operands);
}

static void step_slots(AllocationChecker *c, const Inst *inst) {
  if (!uses_slot_of_file(c, inst))
    return;
  uint32_t end = c->fn->classes[c->rc].spills == SPILLS_TO_LANES
                     ? c->fn->lane_slots
                     : c->fn->code.info.scratch_bytes / 4;
  if (inst->slot.contents && inst->slot.first + inst->operands->dwords > end)
    reject(c, inst, inst->operands, "has a slot that the kernel lacks");
  for (unsigned i = 0; i < inst->operands->dwords; i++) {
    uint32_t slot = inst->slot.first + i;
    Contents symbol = (Contents)inst->slot.contents * MAX_TUPLE_DWORDS + i;
    if (slot < c->first_slot)
      continue;
    if (slot - c->first_slot >= NUM_CELLS)
      c->next_slot = inst->slot.contents ? MIN(c->next_slot, slot) : c->next_slot;
    else if (inst->op == OP_SPILL)
      c->cells[slot - c->first_slot] = symbol;
    else if (inst->slot.contents && c->cells[slot - c->first_slot] != symbol)
      reject(c, inst, inst->operands, "is not in the slot that it is read from");
  }
}

/* Paths */

static void run_block(AllocationChecker *c, Transfer *step) {
  const InstList *insts = &block_at(c->fn, c->block)->insts;
  memcpy(c->cells, c->starts[c->block].cells, sizeof c->cells);
  FOR_EACH_INST (inst, *insts)
    step(c, inst);
}

/* Keeps what both paths agree on, and returns whether that changed the block's start. */
static bool merge_into(const AllocationChecker *c, BlockState *start) {
  if (!start->is_reached) {
    memcpy(start->cells, c->cells, sizeof c->cells);
    start->is_reached = true;
    return true;
  }
  bool changed = false;
  for (unsigned cell = 0; cell < NUM_CELLS; cell++) {
    if (start->cells[cell] && start->cells[cell] != c->cells[cell]) {
      start->cells[cell] = 0;
      changed = true;
    }
  }
  return changed;
}

static void run_kernel(AllocationChecker *c, Transfer *step) {
  const Function *fn = c->fn;
  for (uint32_t b = 1; b < fn->blocks.count; b++)
    c->starts[b].is_reached = false;
  c->starts[0] = (BlockState){.is_reached = true};
  /* Knowledge only shrinks, so a use that fails on the way also fails at the fixed point. */
  for (bool again = true; again;) {
    again = false;
    for (c->block = 0; c->block < fn->blocks.count; c->block++) {
      if (!c->starts[c->block].is_reached)
        continue;
      run_block(c, step);
      const IndexList *succs = &block_at(fn, c->block)->succs[path_of(fn, c->rc)];
      for (uint32_t i = 0; i < succs->count; i++)
        again |= merge_into(c, &c->starts[succs->items[i]]) && succs->items[i] <= c->block;
    }
  }
}

void gt_check_allocation(Function *fn, Arena *scratch, gputd_status status) {
  assert(fn->form == FORM_ALLOCATED);
  AllocationChecker c = {.fn = fn,
                         .status = status,
                         .starts = NEW_UNINITIALIZED(scratch, BlockState, fn->blocks.count)};
  for (; c.rc < fn->num_classes; c.rc++) {
    run_kernel(&c, step_registers);
    for (c.first_slot = 0; c.first_slot != UINT32_MAX; c.first_slot = c.next_slot) {
      c.next_slot = UINT32_MAX;
      run_kernel(&c, step_slots);
    }
  }
}
