/* Scalar replacement of aggregates. Keeps private variables in values, one for each dword, if their
 * addresses go nowhere but into loads and stores. A variable's address becomes 0, so that an
 * access's address is its offset; a variable one indexes the dwords. */
#include "ir/indexing.h"
#include "ir/structure.h"
#include "opt/passes.h"

/* A variable index costs two instructions for each dword, and every join looks at all dwords. */
enum { MAX_INDEXED_DWORDS = 32, MAX_DWORDS = 2048 };
/* A dword that is stored deep in a nest gets phis at every level. */
enum { MAX_DWORD_LEVELS = 1 << 17 };
/* Arrays may fill this share of the registers. Anything up to a vector's size is free. */
enum { REGISTER_SHARE = 3, LARGEST_FREE_DWORDS = 4 };

typedef struct VariablePlan {
  uint32_t first, dwords; /* Among all promoted dwords. */
  uint32_t stored_in;     /* The latest loop found to store to it. */
  bool escapes, is_indexed, is_promoted;
} VariablePlan;

typedef struct Origin {
  uint32_t variable : 31; /* Plus 1; 0 for a value that is no address in one. */
  uint32_t is_indexed : 1;
} Origin;

typedef struct Promoter {
  Function *fn;
  bool only_splits; /* Any that are not indexed, since they cost no more than other values. */
  Origin *origins;
  VariablePlan *plans;
  uint32_t num_dwords;
  Value *current;
  /* For each open construct: the other arm's dwords, or the phis of the loop's header. */
  LIST(Value *) open;
} Promoter;

/* Which variables */

static Origin origin_of(const Promoter *p, Value value) {
  return is_variable(value) ? p->origins[value] : (Origin){0};
}

static VariablePlan *plan_of(const Promoter *p, Value address) {
  uint32_t variable = origin_of(p, address).variable;
  return variable ? &p->plans[variable - 1] : NULL;
}

static bool is_promotable_access(const Inst *inst) {
  return (inst->op == OP_LOAD || inst->op == OP_STORE) && inst->space == GPUTD_SPACE_PRIVATE &&
         !(inst->flags & GPUTD_VOLATILE) &&
         inst->align_log2 >= MIN(count_trailing_zeros(inst->bytes), 2);
}

static void follow_address(const Promoter *p, const Inst *inst) {
  if (is_freeze(p->fn, inst))
    p->origins[result_of(inst)] = origin_of(p, use_of(inst, 0));
  if (inst->op == OP_VARIABLE)
    p->origins[result_of(inst)].variable = (uint32_t)constant_value(p->fn, use_of(inst, 0)) + 1;
  for (unsigned i = 0; inst->op == OP_IADD && i < 2; i++) {
    Origin base = origin_of(p, use_of(inst, i));
    base.is_indexed |= !is_constant(other_use(inst, i));
    if (base.variable && !plan_of(p, other_use(inst, i)))
      p->origins[result_of(inst)] = base;
  }
}

static void note_uses(const Promoter *p, const Inst *inst) {
  if (is_freeze(p->fn, inst))
    return;
  FOR_EACH_USE (use, inst) {
    VariablePlan *plan = plan_of(p, use->value);
    if (plan && use == uses_of(inst) && is_promotable_access(inst))
      plan->is_indexed |= origin_of(p, use->value).is_indexed;
    else if (plan && (inst->op != OP_IADD || !plan_of(p, result_of(inst))))
      plan->escapes = true;
  }
}

static void visit_all(const Promoter *p, void (*visit)(const Promoter *p, const Inst *inst)) {
  FOR_EACH_BLOCK (block, p->fn)
    FOR_EACH_INST (inst, block->insts)
      visit(p, inst);
}

static int32_t most_registers(const Function *fn) {
  const TargetRegisters *registers = fn->module->target->registers;
  return registers ? registers->demand_limit(fn).in[registers->lane_class] : MAX_CLASS_REGS;
}

static void choose_variables(Promoter *p) {
  uint32_t most_dwords = MAX_DWORD_LEVELS / gt_deepest_nest(p->fn);
  int32_t room = most_registers(p->fn) / REGISTER_SHARE;
  for (uint32_t i = 0; i < p->fn->variables.count; i++) {
    Variable *variable = &p->fn->variables.items[i];
    VariablePlan *plan = &p->plans[i];
    uint32_t dwords = (uint32_t)divide_up(variable->size, 4);
    int32_t cost = dwords > LARGEST_FREE_DWORDS && !p->only_splits ? (int32_t)dwords : 0;
    if (variable->space != GPUTD_SPACE_PRIVATE || plan->escapes || cost > room ||
        p->num_dwords + dwords > MIN(most_dwords, MAX_DWORDS) ||
        (plan->is_indexed && (dwords > MAX_INDEXED_DWORDS || p->only_splits)))
      continue;
    *plan = (VariablePlan){.first = p->num_dwords, .dwords = dwords, .is_promoted = true};
    p->num_dwords += dwords;
    room -= cost;
    variable->size = 0;
  }
}

/* Accesses */

/* The dwords that an access may touch, `stride` apart, and the index of the one that it does. */
typedef struct DwordChoice {
  Value *dwords, index;
  uint32_t count, stride;
} DwordChoice;

/* What is known of a number: its remainder by a power of two. */
typedef struct LowBits {
  unsigned count;
  uint32_t bits;
} LowBits;

static LowBits low_bits_of(const Function *fn, Value value, unsigned depth) {
  if (is_constant(value))
    return (LowBits){31, (uint32_t)constant_value(fn, value)};
  const Inst *inst = info_of(fn, value)->def;
  if (!depth || (inst->op != OP_IADD && inst->op != OP_SHL && inst->op != OP_IMUL))
    return (LowBits){0};
  LowBits a = low_bits_of(fn, use_of(inst, 0), depth - 1);
  LowBits b = low_bits_of(fn, use_of(inst, 1), depth - 1);
  if (inst->op == OP_IADD)
    return (LowBits){MIN(a.count, b.count), a.bits + b.bits};
  if (!is_constant(use_of(inst, 1)))
    return (LowBits){0};
  uint32_t factor = inst->op == OP_SHL ? 1U << b.bits % 32 : b.bits;
  return (LowBits){MIN(a.count + count_trailing_zeros(factor), 31), a.bits * factor};
}

static DwordChoice choice_of(Emitter *e, const VariablePlan *variable, Value offset,
                             unsigned skipped) {
  enum { DEPTH = 5 };
  const Promoter *p = e->pass;
  LowBits known = low_bits_of(e->fn, offset, DEPTH);
  unsigned log2 = MAX(known.count, 2);
  uint32_t first =
      MIN(skipped + (uint32_t)(known.bits & low_mask(known.count)) / 4, variable->dwords);
  uint32_t stride = 1U << (log2 - 2);
  return (DwordChoice){p->current + variable->first + first, op2k(e, OP_LSHR, offset, log2),
                       (uint32_t)divide_up(variable->dwords - first, stride), stride};
}

static Value *dword_at(DwordChoice place, uint32_t index) {
  assert(index < place.count);
  return &place.dwords[(size_t)index * place.stride];
}

static Value *gather(const Emitter *e, DwordChoice place) {
  Value *values = NEW_UNINITIALIZED(e->scratch, Value, place.count);
  for (uint32_t i = 0; i < place.count; i++)
    values[i] = *dword_at(place, i);
  return values;
}

static Value read_dword(Emitter *e, DwordChoice place) {
  return place.count ? gt_emit_extract(e, gather(e, place), place.count, place.index)
                     : undefined(32);
}

static void write_dword(Emitter *e, DwordChoice place, Value value) {
  Value *values = gather(e, place);
  gt_emit_insert(e, values, place.count, place.index, value);
  for (uint32_t i = 0; i < place.count; i++)
    *dword_at(place, i) = values[i];
}

static Value bit_position(Emitter *e, Value offset) {
  return op2k(e, OP_SHL, op2k(e, OP_AND, offset, 3), 3);
}

static Value load_part(Emitter *e, const VariablePlan *variable, Value offset, unsigned bits) {
  Value holder = read_dword(e, choice_of(e, variable, offset, 0));
  return convert(e, OP_TRUNC, bits, op2(e, OP_LSHR, holder, bit_position(e, offset)));
}

static void store_part(Emitter *e, const VariablePlan *variable, Value offset, Value value) {
  DwordChoice place = choice_of(e, variable, offset, 0);
  Value position = bit_position(e, offset);
  Value mask = op2(e, OP_SHL, dword(e, (uint32_t)low_mask(bits_of(e->fn, value))), position);
  Value kept = op2(e, OP_AND, read_dword(e, place), invert(e, mask));
  write_dword(e, place,
              op2(e, OP_OR, kept, op2(e, OP_SHL, convert(e, OP_ZEXT, 32, value), position)));
}

static Value load_element(Emitter *e, const VariablePlan *variable, Value start, unsigned index,
                          unsigned bytes) {
  if (bytes < 4)
    return load_part(e, variable, op2k(e, OP_IADD, start, (uint64_t)index * bytes), 8 * bytes);
  Value low = read_dword(e, choice_of(e, variable, start, index * bytes / 4));
  return bytes == 4 ? low
                    : pack(e, low, read_dword(e, choice_of(e, variable, start, 2 * index + 1)));
}

static void store_element(Emitter *e, const VariablePlan *variable, Value start, unsigned index,
                          Value value) {
  unsigned bytes = bits_of(e->fn, value) / 8;
  if (bytes < 4) {
    store_part(e, variable, op2k(e, OP_IADD, start, (uint64_t)index * bytes), value);
  } else if (bytes == 4) {
    write_dword(e, choice_of(e, variable, start, index), value);
  } else {
    write_dword(e, choice_of(e, variable, start, 2 * index), low_half(e, value));
    write_dword(e, choice_of(e, variable, start, 2 * index + 1), high_half(e, value));
  }
}

static const VariablePlan *promoted_target(const Promoter *p, const Inst *inst) {
  const VariablePlan *variable = is_promotable_access(inst) ? plan_of(p, use_of(inst, 0)) : NULL;
  return variable && variable->is_promoted ? variable : NULL;
}

static void replace_access(Emitter *e, const VariablePlan *variable, const Inst *inst) {
  Value start = op2k(e, OP_IADD, rewritten(e, use_of(inst, 0)), (uint64_t)inst->offset);
  for (unsigned i = 0; i < inst->num_defs; i++) {
    Value result = defs_of(inst)[i].value,
          loaded = load_element(e, variable, start, i, inst->bytes);
    replace_value(e, result, convert(e, OP_ZEXT, bits_of(e->fn, result), loaded));
  }
  for (unsigned i = 1; i < inst->num_uses; i++)
    store_element(e, variable, start, i - 1,
                  convert(e, OP_TRUNC, 8U * inst->bytes, rewritten(e, use_of(inst, i))));
}

static void visit(Emitter *e, Inst *inst) {
  const Promoter *p = e->pass;
  const VariablePlan *variable = promoted_target(p, inst);
  if (inst->op == OP_VARIABLE && plan_of(p, result_of(inst))->is_promoted) {
    replace_value(e, result_of(inst), dword(e, 0));
  } else if (!variable) {
    gt_keep(e, inst);
  } else {
    replace_access(e, variable, inst);
  }
}

/* Control flow */

static Value add_phi(Emitter *e, const Value *operands, unsigned count) {
  Inst *phi = new_inst(e->fn, OP_PHI, 1, count);
  defs_of(phi)->value = new_value(e->fn, 32, UNCLASSIFIED);
  for (unsigned i = 0; i < count; i++)
    uses_of(phi)[i].value = operands[i];
  return gt_keep_phi(e, phi);
}

static void add_header_phis(Emitter *e, VariablePlan *variable, Value *phis) {
  const Promoter *p = e->pass;
  variable->stored_in = e->block;
  for (uint32_t i = variable->first; i < variable->first + variable->dwords; i++)
    p->current[i] = phis[i] = add_phi(e, (Value[]){p->current[i], p->current[i]}, 2);
}

static void open_loop(Emitter *e, const InstList *header_insts) {
  Promoter *p = e->pass;
  Value *phis = NEW_ARRAY(e->scratch, Value, p->num_dwords);
  LIST_PUSH(e->scratch, p->open, phis);
  for (uint32_t b = e->block; b <= latch_of(e->fn, e->block) + 1; b++) {
    const InstList *insts = b == e->block ? header_insts : &block_at(e->fn, b)->insts;
    FOR_EACH_INST (inst, *insts) {
      VariablePlan *variable = inst->op == OP_STORE ? plan_of(p, use_of(inst, 0)) : NULL;
      if (variable && variable->is_promoted && variable->stored_in != e->block)
        add_header_phis(e, variable, phis);
    }
  }
}

/* The block that leads back is empty, so the dwords are still the latch's. */
static void close_loop(Emitter *e, const Value *phis) {
  const Promoter *p = e->pass;
  for (uint32_t i = 0; i < p->num_dwords; i++) {
    if (phis[i]) {
      uses_of(info_of(e->fn, phis[i])->def)[1].value = p->current[i];
      p->current[i] = add_phi(e, &p->current[i], 1);
    }
  }
}

static void close_if(Emitter *e, const Value *in_then) {
  const Promoter *p = e->pass;
  for (uint32_t i = 0; i < p->num_dwords; i++)
    if (in_then[i] != p->current[i])
      p->current[i] = add_phi(e, (Value[]){in_then[i], p->current[i]}, 2);
}

static void enter_block(Emitter *e, const InstList *insts) {
  Promoter *p = e->pass;
  const Function *fn = e->fn;
  uint32_t b = e->block;
  Value *current = p->current;
  if (is_loop_header(fn, b)) {
    open_loop(e, insts);
  } else if (is_loop_exit(fn, b)) {
    close_loop(e, p->open.items[--p->open.count]);
  } else if (is_join(fn, b)) {
    close_if(e, p->open.items[--p->open.count]);
  } else if (b && is_fork(fn, b - 1)) {
    Value *copy = NEW_UNINITIALIZED(e->scratch, Value, p->num_dwords);
    LIST_PUSH(e->scratch, p->open, memcpy(copy, current, p->num_dwords * sizeof *copy));
  } else if (b && is_fork(fn, pred_of(fn, b, 0))) {
    p->current = LIST_LAST(p->open);
    LIST_LAST(p->open) = current;
  }
}

static bool has_private_variable(const Function *fn) {
  FOR_EACH_IN (const Variable, variable, fn->variables.items, fn->variables.count)
    if (variable->space == GPUTD_SPACE_PRIVATE && variable->size)
      return true;
  return false;
}

static bool promote(Function *fn, Arena *scratch, bool only_splits) {
  assert(fn->form == FORM_STRUCTURED);
  if (!has_private_variable(fn))
    return false;
  Promoter p = {.fn = fn,
                .only_splits = only_splits,
                .origins = NEW_ARRAY(scratch, Origin, fn->values.count),
                .plans = NEW_ARRAY(scratch, VariablePlan, fn->variables.count)};
  visit_all(&p, follow_address);
  visit_all(&p, note_uses);
  choose_variables(&p);
  if (!p.num_dwords)
    return false;
  p.current = NEW_UNINITIALIZED(scratch, Value, p.num_dwords);
  for (uint32_t i = 0; i < p.num_dwords; i++)
    p.current[i] = undefined(32);
  gt_rewrite(&(Emitter){.fn = fn, .scratch = scratch, .enter_block = enter_block, .pass = &p},
             visit);
  assert(!p.open.count && "every construct closes");
  return true;
}

void gt_promote_variables(Function *fn, Arena *scratch) {
  promote(fn, scratch, false);
}

bool gt_split_variables(Function *fn, Arena *scratch) {
  return promote(fn, scratch, true);
}
