/* Gives every value its registers, in one walk over SSA whose demand already fits: the tree scan of
 * Colombet et al., "Graph-coloring and treescan register allocation using repairing" (2011), with
 * the hints of Braun, Mallon and Hack, "Preference-guided register assignment" (2010).
 *
 * A result takes the place that saves a copy if that is free, and else the lowest gap. Where there
 * is no gap, other values move (their live ranges are split), so the register count never grows.
 * Afterwards edges.c takes the code out of SSA. */
#include "regalloc/constraints.h"
#include "regalloc/edges.h"
#include "regalloc/hints.h"
#include "regalloc/liveness.h"
#include "regalloc/passes.h"

typedef struct Allocator {
  Function *fn;
  Arena *scratch;
  uint32_t block;
  uint16_t *reg;    /* For each value: where it is now, counted from its class's first register. */
  uint16_t *colors; /* From TargetRegisters.precolor. */
  RegisterHints hints;
  Constraints constraints;
  BlockBoundary *boundaries;
  RegFile files[MAX_REG_CLASSES];
} Allocator;

static RegFile *file_of(Allocator *a, Value value) {
  return &a->files[class_of(a->fn, value)];
}

/* The file of a value that is about to be placed. */
static RegFile *file_for(Allocator *a, Value value) {
  RegFile *file = file_of(a, value);
  if (a->constraints.crosses)
    file->pinned = a->constraints.crosses[value] ? &a->constraints.pinned[file->rc] : NULL;
  return file;
}

static void record_place(const Allocator *a, Operand *operand) {
  if (is_variable(operand->value)) {
    operand->reg =
        first_reg(a->fn, class_of(a->fn, operand->value)) + a->reg[operand->value] + operand->first;
    operand->flags |= OPERAND_PLACED;
  }
}

/* RegisterHints */

static Web *web_of(const Allocator *a, Value value) {
  uint32_t web = a->hints.members[value].web;
  return web ? &a->hints.webs.items[web - 1] : NULL;
}

static unsigned place_in_web(const Allocator *a, Value value) {
  const Web *web = web_of(a, value);
  return web && web->base != NO_REG ? web->base + (unsigned)a->hints.members[value].offset : NO_REG;
}

/* The web follows its latest member, and keeps others out of its registers until it is complete. */
static void update_web(Allocator *a, Value value, bool leads) {
  Web *web = web_of(a, value);
  if (!web)
    return;
  RegFile *file = file_of(a, value);
  unsigned base = a->reg[value] - (unsigned)a->hints.members[value].offset;
  if (web->base != NO_REG)
    change_regs(&file->hinted, web->base, web->dwords, false);
  if ((leads || web->base == NO_REG) && base < file->range.end &&
      base + web->dwords <= file->range.end &&
      base % tuple_alignment(a->fn, file->rc, web->dwords) == 0)
    web->base = (uint16_t)base;
  note_planned_result(file, a->reg[value]);
  assert(web->unplaced && "each member is placed once");
  web->unplaced--;
  if (web->unplaced && web->base != NO_REG)
    change_regs(&file->hinted, web->base, web->dwords, true);
}

/* Where `result` would be if `use` were its part at `offset`, and if that is free; else NO_REG. */
static unsigned place_over(Allocator *a, Value result, const Operand *use, int offset) {
  if (!is_variable(use->value) || class_of(a->fn, use->value) != class_of(a->fn, result))
    return NO_REG;
  unsigned reg = a->reg[use->value] + use->first - (unsigned)offset;
  return can_take(file_of(a, result), reg, dwords_of(a->fn, result)) ? reg : NO_REG;
}

/* The place that makes a copy, a collect or a split free. */
static unsigned place_without_copy(Allocator *a, const Inst *inst, unsigned index) {
  Value result = defs_of(inst)[index].value;
  int offset = 0;
  if (inst->op == OP_COPY)
    return place_over(a, result, &uses_of(inst)[index], 0);
  if (inst->op == OP_SPLIT) {
    for (unsigned i = 0; i < index; i++)
      offset -= defs_of(inst)[i].dwords;
    return place_over(a, result, uses_of(inst), offset);
  }
  unsigned reg = NO_REG;
  for (unsigned i = 0; inst->op == OP_COLLECT && i < inst->num_uses && reg == NO_REG; i++) {
    reg = place_over(a, result, &uses_of(inst)[i], offset);
    offset += uses_of(inst)[i].dwords;
  }
  return reg;
}

static unsigned place_for_new_web(Allocator *a, Value value) {
  const Web *web = web_of(a, value);
  if (!web || web->base != NO_REG)
    return NO_REG;
  RegFile *file = file_of(a, value);
  unsigned base = file->range.banks && web->dwords == 1 ? gt_plan_in_bank(file, web->unplaced)
                                                        : gt_find_gap(file, web->dwords, true);
  return base == NO_REG ? NO_REG : base + a->hints.members[value].offset;
}

static unsigned precolored_place(const Allocator *a, Value value) {
  unsigned reg = a->colors[value] - 1U - first_reg(a->fn, class_of(a->fn, value));
  if (reg > MAX_CLASS_REGS - dwords_of(a->fn, value))
    gt_fail_in(a->fn, GPUTD_ERROR_INTERNAL, "%%%u must be in a register of another class", value);
  return reg;
}

/* The result overwrites the operand, so nothing may need that afterwards. */
static unsigned tied_place(Allocator *a, const Operand *def, const Operand *tied) {
  unsigned reg = a->reg[tied->value] + tied->first;
  if (has_any_reg(&file_of(a, tied->value)->busy, reg, def->dwords))
    gt_fail_in(a->fn, GPUTD_ERROR_INTERNAL, "%%%u is used after a result that is tied to it",
               tied->value);
  return reg;
}

static unsigned preferred_place(Allocator *a, const Inst *inst, unsigned index) {
  Value value = defs_of(inst)[index].value;
  const RegFile *file = file_of(a, value);
  unsigned dwords = dwords_of(a->fn, value), in_web = place_in_web(a, value);
  if (a->colors[value])
    return precolored_place(a, value);
  const Operand *accumulator =
      index ? NULL : in_place_use(a->fn, inst, TIES_LAST_USE | ADDS_IN_PLACE);
  if (accumulator && inst_has(a->fn, inst, TIES_LAST_USE))
    return tied_place(a, defs_of(inst), accumulator);
  if (a->constraints.hints && can_take(file, a->constraints.hints[value] - 1U, dwords))
    return a->constraints.hints[value] - 1U;
  unsigned reg = is_target_op(inst->op) ? NO_REG : place_without_copy(a, inst, index);
  if (can_take(file, in_web, dwords) && (reg == NO_REG || inst->op != OP_SPLIT))
    return in_web;
  if (reg == NO_REG && accumulator)
    reg = place_over(a, value, accumulator, 0);
  if (reg == NO_REG)
    reg = place_for_new_web(a, value);
  return can_take(file, reg, dwords) ? reg : NO_REG;
}

/* Instructions */

static unsigned any_gap(const RegFile *file, unsigned dwords) {
  unsigned reg = file->range.banks ? gt_find_gap_in_turn(file, dwords) : NO_REG;
  if (reg == NO_REG)
    reg = gt_find_gap(file, dwords, true);
  return reg != NO_REG ? reg : gt_find_gap(file, dwords, false);
}

static void add_to_set(const RegFile *file, RegSet *set, Value value) {
  if (is_variable(value) && class_of(file->fn, value) == file->rc)
    change_regs(set, file->reg[value], dwords_of(file->fn, value), true);
}

/* For the result at `index`, when the file has no gap. NO_REG if only compaction can make one. */
static unsigned make_room(RegFile *file, const Inst *inst, unsigned index) {
  file->dying = file->results = (RegSet){0};
  if (inst->op != OP_PHI && !inst_has(file->fn, inst, CLOBBERS_EARLY))
    FOR_EACH_USE (use, inst)
      if (use->flags & OPERAND_LAST)
        add_to_set(file, &file->dying, use->value);
  FOR_EACH_IN (const Operand, def, defs_of(inst), index)
    if (!(def->flags & OPERAND_TIED))
      add_to_set(file, &file->results, def->value);
  return gt_evict(file, dwords_of(file->fn, defs_of(inst)[index].value));
}

static void place_results(Allocator *a, const Inst *inst) {
  bool compacted[MAX_REG_CLASSES] = {false};
  for (unsigned i = 0; i < inst->num_defs; i++) {
    Value value = defs_of(inst)[i].value;
    if (!value || (defs_of(inst)[i].flags & OPERAND_TIED) ||
        (compacted[class_of(a->fn, value)] && !a->colors[value]))
      continue;
    RegFile *file = file_for(a, value);
    unsigned dwords = dwords_of(a->fn, value), reg = preferred_place(a, inst, i);
    if (reg == NO_REG)
      reg = any_gap(file, dwords);
    if (reg == NO_REG)
      reg = make_room(file, inst, i);
    if (reg == NO_REG) {
      gt_compact(file, inst, a->colors);
      compacted[file->rc] = true;
    } else {
      gt_occupy(file, value, reg);
    }
  }
  FOR_EACH_DEF (def, inst) {
    if (def->value && !(def->flags & OPERAND_TIED)) {
      if (web_of(a, def->value))
        update_web(a, def->value, !inst_has(a->fn, inst, EXECUTES));
      note_turn(file_of(a, def->value), a->reg[def->value], def->dwords);
    }
  }
}

static inline void release_last_uses(Allocator *a, const Inst *inst) {
  FOR_EACH_USE (use, inst)
    if (use->flags & OPERAND_LAST)
      gt_release(file_of(a, use->value), use->value);
}

/* Appends the parallel copy that makes the file's moves, with room for `more` operands. */
static Inst *emit_moves(Allocator *a, RegFile *file, unsigned more) {
  Inst *copy = new_inst(a->fn, OP_COPY, file->moves.count + more, file->moves.count + more);
  for (uint32_t i = 0; i < file->moves.count; i++) {
    Move move = file->moves.items[i];
    assert(class_of(a->fn, move.value) == file->rc);
    defs_of(copy)[i] = placed(a->fn, move.value, a->reg[move.value]);
    uses_of(copy)[i] = placed(a->fn, move.value, move.from);
  }
  LIST_PUSH(&a->fn->arena, block_at(a->fn, a->block)->insts, copy);
  file->moves.count = 0;
  return copy;
}

/* Their uses have stayed put until now, like values that go on. */
static void place_tied_results(Allocator *a, const Inst *inst) {
  FOR_EACH_DEF (def, inst) {
    const Operand *use = tied_use_of(inst, def);
    if (!use)
      continue;
    gt_occupy(file_of(a, def->value), def->value, tied_place(a, def, use));
    update_web(a, def->value, false);
  }
}

static void place_operands(Allocator *a, Inst *inst) {
  bool early = inst_has(a->fn, inst, CLOBBERS_EARLY);
  if (!early)
    release_last_uses(a, inst);
  place_results(a, inst);
  if (early) {
    release_last_uses(a, inst);
    place_tied_results(a, inst);
  }
  FOR_EACH_OPERAND (operand, inst)
    record_place(a, operand);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    if (a->files[rc].moves.count)
      emit_moves(a, &a->files[rc], 0);
}

/* For each of the file's fixed uses, where its value is now. The others are absent. */
static Operand *find_fixed_sources(const Allocator *a, const RegFile *file, const Inst *inst) {
  Operand *sources = NEW_ARRAY(a->scratch, Operand, inst->num_uses);
  for (unsigned i = 0; i < inst->num_uses; i++) {
    const Operand *use = &uses_of(inst)[i];
    if ((use->flags & OPERAND_FIXED) && class_of(a->fn, use->value) == file->rc) {
      sources[i] = (Operand){.value = use->value, .first = use->first, .dwords = use->dwords};
      record_place(a, &sources[i]);
    }
  }
  return sources;
}

/* Whether a fixed use's value was in the right place, and has not had to leave it. */
static bool needs_no_copy(const Allocator *a, const Operand *use, Operand source) {
  Operand now = source;
  record_place(a, &now);
  return source.reg == use->reg && now.reg == use->reg;
}

static void read_from_copy(const Allocator *a, Operand *use, Inst *copy, unsigned index) {
  Function *fn = a->fn;
  RegClassId rc = class_of(fn, use->value);
  use->value = new_register(fn, rc, use->dwords).value;
  use->first = 0;
  defs_of(copy)[index] = placed(fn, use->value, use->reg - first_reg(fn, rc));
  info_of(fn, use->value)->def = copy;
  info_of(fn, use->value)->block = a->block;
}

/* One parallel copy clears the pinned registers, and brings in the fixed uses from elsewhere. */
static void satisfy_constraints(Allocator *a, RegFile *file, Inst *inst) {
  Operand *sources = find_fixed_sources(a, file, inst);
  gt_make_way(file, inst);
  unsigned num_copies = 0;
  for (unsigned i = 0; i < inst->num_uses; i++) {
    Operand *use = &uses_of(inst)[i];
    if (sources[i].value && needs_no_copy(a, use, sources[i]))
      sources[i].value = 0;
    else if (sources[i].value)
      num_copies++;
    else if (is_variable(use->value) && class_of(a->fn, use->value) == file->rc)
      record_place(a, use);
  }
  gt_release_dying(file, inst);
  if (!file->moves.count && !num_copies)
    return;
  Inst *copy = emit_moves(a, file, num_copies);
  for (unsigned i = 0, next = copy->num_defs - num_copies; i < inst->num_uses; i++) {
    if (sources[i].value) {
      uses_of(copy)[next] = sources[i];
      read_from_copy(a, &uses_of(inst)[i], copy, next++);
    }
  }
}

static void place_constrained_operands(Allocator *a, Inst *inst) {
  const Operand *tied = in_place_use(a->fn, inst, TIES_LAST_USE);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    satisfy_constraints(a, &a->files[rc], inst);
  FOR_EACH_DEF (def, inst) {
    if (!def->value)
      continue;
    RegFile *file = file_of(a, def->value);
    unsigned reg = a->reg[def->value];
    if (def->flags & OPERAND_FIXED)
      reg = def->reg - first_reg(a->fn, file->rc);
    else if (tied && def == defs_of(inst))
      reg = tied->reg - first_reg(a->fn, file->rc);
    else if (def->flags & OPERAND_TIED)
      reg = tied_use_of(inst, def)->reg - first_reg(a->fn, file->rc);
    assert(reg < MAX_CLASS_REGS);
    gt_occupy(file, def->value, reg);
    record_place(a, def);
    update_web(a, def->value, false);
  }
}

static void allocate_instruction(Allocator *a, Inst *inst) {
  if (inst->flags & IS_CONSTRAINED)
    place_constrained_operands(a, inst);
  else
    place_operands(a, inst);
  LIST_PUSH(&a->fn->arena, block_at(a->fn, a->block)->insts, inst);
  FOR_EACH_DEF (def, inst)
    if (def->flags & OPERAND_LAST)
      gt_release(file_of(a, def->value), def->value);
}

/* Blocks */

static uint16_t *snapshot(const Allocator *a, uint32_t block, RegClassId rc) {
  const IndexList *live_in = &a->fn->liveness->blocks[block].live_in[rc];
  uint16_t *regs = NEW_UNINITIALIZED(a->scratch, uint16_t, live_in->count);
  for (uint32_t i = 0; i < live_in->count; i++)
    regs[i] = a->reg[live_in->items[i]];
  return regs;
}

static bool place_phi_without_copy(Allocator *a, const Inst *phi) {
  Value value = result_of(phi);
  RegFile *file = file_for(a, value);
  unsigned dwords = dwords_of(a->fn, value), reg = place_in_web(a, value);
  for (unsigned i = 0; i < phi->num_uses && !can_take(file, reg, dwords); i++)
    reg = uses_of(phi)[i].flags & OPERAND_PLACED ? uses_of(phi)[i].reg - first_reg(a->fn, file->rc)
                                                 : NO_REG;
  if (!can_take(file, reg, dwords))
    return false;
  gt_occupy(file, value, reg);
  update_web(a, value, true);
  return true;
}

/* Values that move to make room for a phi simply start the block in their new places. */
static void place_phis(Allocator *a, Inst *const *phis, uint32_t count) {
  bool *done = NEW_UNINITIALIZED(a->scratch, bool, count);
  for (uint32_t i = 0; i < count; i++)
    done[i] = place_phi_without_copy(a, phis[i]);
  for (uint32_t i = 0; i < count; i++)
    if (!done[i])
      place_results(a, phis[i]);
  for (uint32_t i = 0; i < count; i++) {
    record_place(a, defs_of(phis[i]));
    LIST_PUSH(&a->fn->arena, block_at(a->fn, a->block)->insts, phis[i]);
    if (defs_of(phis[i])->flags & OPERAND_LAST)
      gt_release(file_of(a, result_of(phis[i])), result_of(phis[i]));
  }
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    a->files[rc].moves.count = 0;
}

static void enter_block(Allocator *a, RegClassId rc) {
  const IndexList *live_in = &a->fn->liveness->blocks[a->block].live_in[rc];
  gt_refill(&a->files[rc], live_in, live_in->count ? a->boundaries[a->block][rc].on_edge[0] : NULL);
}

static void leave_for(Allocator *a, RegClassId rc, uint32_t to) {
  const Block *target = block_at(a->fn, to);
  Boundary *boundary = &a->boundaries[to][rc];
  if (!boundary->on_edge)
    boundary->on_edge = NEW_ARRAY(a->scratch, uint16_t *, target->preds[path_of(a->fn, rc)].count);
  uint32_t edge = gt_pred_index(target, path_of(a->fn, rc), a->block);
  assert(!boundary->on_edge[edge] && "each edge is left once");
  boundary->on_edge[edge] = snapshot(a, to, rc);
  FOR_EACH_PHI (phi, target)
    if (class_of(a->fn, result_of(phi)) == rc)
      record_place(a, &uses_of(phi)[edge]);
}

/* Many blocks only carry the wave on, with each value where it was. */
static bool pass_through(Allocator *a) {
  const Block *block = block_at(a->fn, a->block);
  if (block->insts.count)
    return false;
  for (Path path = 0; path < NUM_PATHS; path++)
    if (block->preds[path].count > 1 || block->succs[path].count > 1)
      return false;
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++) {
    const IndexList *succs = &block->succs[path_of(a->fn, rc)];
    if (!succs->count)
      continue;
    const IndexList *live_in = &a->fn->liveness->blocks[a->block].live_in[rc];
    for (uint32_t i = 0; i < live_in->count; i++)
      a->reg[live_in->items[i]] = a->boundaries[a->block][rc].on_edge[0][i];
    leave_for(a, rc, succs->items[0]);
  }
  return true;
}

static void allocate_block(Allocator *a) {
  const Block *block = block_at(a->fn, a->block);
  uint32_t num_phis = count_phis(block);
  if (block->insts.count)
    registers_of_target(a->fn)->precolor(a->fn, a->block, a->colors);
  InstList insts = take_insts(a->fn, a->block);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    enter_block(a, rc);
  if (num_phis)
    place_phis(a, insts.items, num_phis);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    if (block->preds[path_of(a->fn, rc)].count > 1)
      a->boundaries[a->block][rc].at_start = snapshot(a, a->block, rc);
  for (uint32_t i = num_phis; i < insts.count; i++)
    allocate_instruction(a, insts.items[i]);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++)
    for (uint32_t i = 0; i < block->succs[path_of(a->fn, rc)].count; i++)
      leave_for(a, rc, block->succs[path_of(a->fn, rc)].items[i]);
}

void gt_allocate_registers(Function *fn, Arena *scratch) {
  gt_liveness(fn, scratch, MAX_REG_CLASSES);
  Demand demand = gt_peak_demand(fn);
  Demand limit = demand_limit(fn);
  if (exceeds(demand, limit))
    gt_fail_in(fn, GPUTD_ERROR_INVALID, "its registers need the pass 'spill' first");
  Allocator *a = NEW(scratch, Allocator);
  a->fn = fn;
  a->scratch = scratch;
  a->reg = NEW_ARRAY(scratch, uint16_t, fn->values.count);
  a->colors = NEW_ARRAY(scratch, uint16_t, fn->values.count);
  a->hints = gt_find_hints(fn, scratch);
  a->constraints = gt_find_constraints(fn, scratch);
  int32_t *lanes = &demand.in[lane_class(fn)];
  *lanes = MIN(*lanes + packing_room(fn, *lanes) / 2, limit.in[lane_class(fn)]);
  Demand reach = a->constraints.reach;
  if (!exceeds(reach, limit))
    demand = max_demand(demand, reach);
  /* The spiller has made sure that values fit between clobbers only in the widest range. */
  for (RegClassId rc = 0; rc < fn->num_classes; rc++)
    if (a->constraints.has_clobbers[rc])
      demand.in[rc] = limit.in[rc];
  a->boundaries = arena_zeroed(scratch, fn->blocks.count, sizeof *a->boundaries);
  for (RegClassId rc = 0; rc < a->fn->num_classes; rc++) {
    gt_init_file(&a->files[rc], fn, rc, registers_of_target(fn)->allocatable_regs(fn, rc, demand));
    a->files[rc].scratch = scratch;
    a->files[rc].reg = a->reg;
  }
  for (; a->block < fn->blocks.count; a->block++)
    if (!pass_through(a))
      allocate_block(a);
  gt_resolve_edges(fn, a->boundaries);
  fn->liveness = NULL;
}
