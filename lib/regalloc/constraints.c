/* The registers that an instruction's fixed operands and clobbers name are pinned while it runs. A
 * parallel copy before it takes the other values out of them, and brings the fixed uses in. */
#include "regalloc/constraints.h"

#include "regalloc/liveness.h"

typedef struct Pins {
  RegSet all, written;
} Pins;

static Pins pins_of(const Function *fn, const Inst *inst, RegClassId rc) {
  Pins pins = {0};
  FOR_EACH_OPERAND (operand, inst) {
    bool is_def = operand < uses_of(inst);
    unsigned reg = operand->reg - first_reg(fn, rc);
    if (reg >= MAX_CLASS_REGS || !((operand->flags & OPERAND_FIXED) || (is_def && !operand->value)))
      continue;
    change_regs(&pins.all, reg, operand->dwords, true);
    if (is_def)
      change_regs(&pins.written, reg, operand->dwords, true);
  }
  return pins;
}

/* Demand */

static RegRange widest_range(const Function *fn, RegClassId rc) {
  RegRange *range = &fn->liveness->widest[rc];
  if (!range->end)
    *range = registers_of_target(fn)->allocatable_regs(fn, rc, demand_limit(fn));
  return *range;
}

static unsigned end_of_fixed(const Function *fn, const Inst *inst, RegClassId rc) {
  unsigned end = 0;
  FOR_EACH_OPERAND (operand, inst)
    if ((operand->flags & OPERAND_FIXED) && class_of(fn, operand->value) == rc)
      end = MAX(end, operand->reg + operand->dwords - first_reg(fn, rc));
  return end;
}

Demand gt_constrained_demand(const Function *fn, const Inst *inst, Demand others) {
  Demand demand = {0};
  for (RegClassId rc = 0; rc < fn->num_classes; rc++) {
    RegRange range = widest_range(fn, rc);
    RegSet outside = gt_regs_outside(range), pinned = pins_of(fn, inst, rc).all;
    unsigned fixed_end = end_of_fixed(fn, inst, rc);
    int32_t left = others.in[rc];
    for (unsigned reg = range.begin; reg < range.end && (left > 0 || reg < fixed_end); reg++) {
      if (has_any_reg(&outside, reg, 1))
        continue;
      demand.in[rc]++;
      left -= !has_any_reg(&pinned, reg, 1);
    }
    demand.in[rc] += MAX(left, 0);
  }
  return demand;
}

/* As find_new_regs does it. */
bool gt_fit_around(const Function *fn, const Inst *inst, RegClassId rc,
                   const uint16_t counts[MAX_TUPLE_DWORDS + 1]) {
  RegFile file;
  gt_init_file(&file, fn, rc, widest_range(fn, rc));
  RegSet taken = pins_of(fn, inst, rc).all;
  taken = either(taken, &file.outside);
  for (unsigned dwords = MAX_TUPLE_DWORDS; dwords; dwords--) {
    for (unsigned i = 0; i < counts[dwords]; i++) {
      unsigned reg = gt_gap_among(&file, &taken, dwords);
      if (reg == NO_REG)
        return false;
      change_regs(&taken, reg, dwords, true);
    }
  }
  return true;
}

/* A function's constraints */

static void note_constraints(const Function *fn, const Inst *inst, Constraints *found) {
  for (RegClassId rc = 0; rc < fn->num_classes; rc++) {
    FOR_EACH_DEF (def, inst)
      found->has_clobbers[rc] |= !def->value && def->reg - first_reg(fn, rc) < MAX_CLASS_REGS;
    Pins pins = pins_of(fn, inst, rc);
    found->pinned[rc] = either(found->pinned[rc], &pins.all);
  }
  FOR_EACH_OPERAND (operand, inst) {
    if (!(operand->flags & OPERAND_FIXED))
      continue;
    RegClassId rc = class_of(fn, operand->value);
    unsigned reg = operand->reg - first_reg(fn, rc);
    found->reach.in[rc] = MAX(found->reach.in[rc], (int32_t)(reg + operand->dwords));
    if (reg >= operand->first)
      found->hints[operand->value] = (uint16_t)(reg - operand->first + 1);
  }
}

/* Walking up, `passed` counts the constrained instructions, and `passed_at_end` has for each live
 * value how many there were below the end of its life. */
static void find_crossing_values(LiveSet *live, uint32_t b, uint32_t *passed_at_end,
                                 bool *crosses) {
  const Function *fn = live->fn;
  const InstList *insts = &block_at(fn, b)->insts;
  uint32_t passed = 0;
  gt_start_at_end(live, b);
  for (uint32_t i = insts->count; i-- > 0;) {
    const Inst *inst = insts->items[i];
    FOR_EACH_DEF (def, inst) {
      crosses[def->value] |= is_live(live, def->value) && passed > passed_at_end[def->value];
      passed_at_end[def->value] = 0;
    }
    passed += (inst->flags & IS_CONSTRAINED) != 0;
    FOR_EACH_USE (use, inst) {
      if (inst->op != OP_PHI && is_variable(use->value) && !is_live(live, use->value)) {
        live->stamps[use->value] = live->stamp;
        passed_at_end[use->value] = passed;
      }
    }
  }
  for (RegClassId rc = 0; rc < fn->num_classes; rc++) {
    const IndexList *live_in = &fn->liveness->blocks[b].live_in[rc];
    FOR_EACH_IN (const Value, value, live_in->items, live_in->count) {
      crosses[*value] |= passed > passed_at_end[*value];
      passed_at_end[*value] = 0;
    }
  }
}

Constraints gt_find_constraints(const Function *fn, Arena *scratch) {
  Constraints found = {0};
  if (!fn->liveness->has_constraints)
    return found;
  found.hints = NEW_ARRAY(scratch, uint16_t, fn->values.count);
  found.crosses = NEW_ARRAY(scratch, bool, fn->values.count);
  uint32_t *passed_at_end = NEW_ARRAY(scratch, uint32_t, fn->values.count);
  LiveSet live = new_live_set(fn, scratch);
  for (uint32_t b = 0; b < fn->blocks.count; b++) {
    FOR_EACH_INST (inst, block_at(fn, b)->insts)
      if (inst->flags & IS_CONSTRAINED)
        note_constraints(fn, inst, &found);
    find_crossing_values(&live, b, passed_at_end, found.crosses);
  }
  return found;
}

void gt_drop_clobbers(Inst *inst) {
  unsigned results = inst->num_defs;
  while (results && !defs_of(inst)[results - 1].value)
    results--;
  memmove(defs_of(inst) + results, uses_of(inst), inst->num_uses * sizeof(Operand));
  inst->num_defs = (uint16_t)results;
  inst->flags &= (uint16_t)~IS_CONSTRAINED;
}

/* Making way */

/* The values that need new registers, and the registers that they cannot have. */
typedef struct Reshuffle {
  RegFile *file;
  const Inst *inst;
  Pins pins;
  RegSet taken;
  Value displaced[MAX_CLASS_REGS];
  uint16_t new_regs[MAX_CLASS_REGS];
  unsigned count, num_moved; /* The results come after the values that move. */
} Reshuffle;

bool gt_ends_in_copies(const Inst *inst, Value value) {
  bool dies = false;
  FOR_EACH_USE (use, inst) {
    if (use->value == value && !(use->flags & OPERAND_FIXED))
      return false;
    dies |= use->value == value && (use->flags & OPERAND_LAST);
  }
  return dies;
}

/* Whether it is just where a fixed use wants it, and the instruction leaves it there. */
static bool stays_in_place(const Reshuffle *r, Value value) {
  const RegFile *file = r->file;
  unsigned reg = file->reg[value], dwords = dwords_of(file->fn, value);
  FOR_EACH_USE (use, r->inst)
    if (use->value == value && (use->flags & OPERAND_FIXED) && use->dwords == dwords &&
        use->reg == first_reg(file->fn, file->rc) + reg)
      return !has_any_reg(&r->pins.written, reg, dwords);
  return false;
}

static void find_displaced(Reshuffle *r, bool moves_all) {
  const RegFile *file = r->file;
  const Function *fn = file->fn;
  r->taken = either(file->outside, &r->pins.all);
  r->count = 0;
  for (unsigned reg = file->range.begin; reg < file->range.end; reg++) {
    Value value = owner_of(file, reg);
    if (!value || file->reg[value] != reg || gt_ends_in_copies(r->inst, value) ||
        stays_in_place(r, value))
      continue;
    if (moves_all || has_any_reg(&r->pins.all, reg, dwords_of(fn, value)))
      r->displaced[r->count++] = value;
    else
      change_regs(&r->taken, reg, dwords_of(fn, value), true);
  }
  r->num_moved = r->count;
  FOR_EACH_DEF (def, r->inst) {
    bool is_tied = def == defs_of(r->inst) && in_place_use(fn, r->inst, TIES_LAST_USE);
    if (def->value && class_of(fn, def->value) == file->rc &&
        !(def->flags & (OPERAND_FIXED | OPERAND_TIED)) && !is_tied) {
      assert(r->count < MAX_CLASS_REGS && "the demand fits");
      r->displaced[r->count++] = def->value;
    }
  }
}

/* First fit, the longest first. */
static bool find_new_regs(Reshuffle *r) {
  for (unsigned dwords = MAX_TUPLE_DWORDS; r->count && dwords; dwords--) {
    for (unsigned i = 0; i < r->count; i++) {
      if (dwords_of(r->file->fn, r->displaced[i]) != dwords)
        continue;
      r->new_regs[i] = (uint16_t)gt_gap_among(r->file, &r->taken, dwords);
      if (r->new_regs[i] == NO_REG)
        return false;
      change_regs(&r->taken, r->new_regs[i], dwords, true);
    }
  }
  return true;
}

static void check_fixed_operands(const RegFile *file, const Inst *inst) {
  const Function *fn = file->fn;
  FOR_EACH_OPERAND (operand, inst) {
    if (!(operand->flags & OPERAND_FIXED) || class_of(fn, operand->value) != file->rc)
      continue;
    unsigned reg = operand->reg - first_reg(fn, file->rc);
    if (has_any_reg(&file->outside, reg, operand->dwords) ||
        reg % tuple_alignment(fn, file->rc, operand->dwords))
      gt_fail_in(fn, GPUTD_ERROR_LIMIT,
                 "%%%u is fixed to %s %u, which is misaligned or not the kernel's to use",
                 operand->value, fn->classes[file->rc].name, reg);
  }
}

static void release_last_uses(RegFile *file, const Inst *inst, bool only_copied) {
  FOR_EACH_USE (use, inst)
    if ((use->flags & OPERAND_LAST) && class_of(file->fn, use->value) == file->rc &&
        gt_ends_in_copies(inst, use->value) == only_copied)
      gt_release(file, use->value);
}

void gt_release_dying(RegFile *file, const Inst *inst) {
  release_last_uses(file, inst, false);
}

void gt_make_way(RegFile *file, const Inst *inst) {
  const Function *fn = file->fn;
  check_fixed_operands(file, inst);
  assert(!file->moves.count && "the last instruction's moves have been emitted");
  Reshuffle r = {.file = file, .inst = inst, .pins = pins_of(fn, inst, file->rc)};
  find_displaced(&r, false);
  if (!find_new_regs(&r)) {
    find_displaced(&r, true);
    if (!find_new_regs(&r))
      gt_fail_in(fn, GPUTD_ERROR_LIMIT, "the %ss that a %s pins leave no room for its tuples",
                 fn->classes[file->rc].name, gt_op_name(fn->module, inst->op));
  }
  release_last_uses(file, inst, true);
  for (unsigned i = 0; i < r.num_moved; i++) {
    gt_note_move(file, r.displaced[i]);
    gt_release(file, r.displaced[i]);
  }
  for (unsigned i = 0; i < r.count; i++) {
    file->reg[r.displaced[i]] = r.new_regs[i];
    if (i < r.num_moved)
      gt_occupy(file, r.displaced[i], r.new_regs[i]);
  }
}
