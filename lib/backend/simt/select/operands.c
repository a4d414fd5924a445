/* Finds the operands of machine instructions, and copies those that no row can take. */
#include "backend/simt/select/select.h"

/* Operands */

Operand gt_half_of(const Selector *s, Value value, unsigned half) {
  assert(half < 2 && (is_constant(value) || value < s->first_new_value));
  if (is_undefined(value))
    return undefined_operand(1);
  if (!is_constant(value))
    return s->halves[value][half];
  return number(s, (uint32_t)((uint64_t)signed_value(s->fn, value) >> 32 * half));
}

void gt_set_result(Selector *s, Value value, Operand whole) {
  s->halves[value][0] = whole.dwords == 1 ? whole : slice_of(whole, 0, 1);
  if (whole.dwords == 2)
    s->halves[value][1] = slice_of(whole, 1, 1);
}

static bool is_identical(Operand a, Operand b) {
  return is_same(a, b) && a.flags == b.flags;
}

static uint32_t hash_of(unsigned op, const Operand *sources, unsigned count) {
  /* Collisions change the code, so they must not depend on how many generic operations there are.
   */
  enum { SEED = 126 };
  uint32_t hash = SEED + op - OP_ENTRY;
  for (unsigned i = 0; i < count; i++)
    hash = (hash ^ sources[i].value ^ (uint32_t)(sources[i].reg + sources[i].first) << 20) *
           UINT32_C(0x9e3779b1);
  return (hash >> 16) % RECENT_SLOTS;
}

static void note_depth(Selector *s, const Inst *inst) {
  uint32_t depth = 0;
  FOR_EACH_USE (use, inst)
    depth = MAX(depth, depth_of(s, *use));
  assert(s->first_new_value + s->depths.count <= result_of(inst) && "values come in order");
  while (s->first_new_value + s->depths.count < result_of(inst))
    LIST_PUSH(s->scratch, s->depths, 0);
  LIST_PUSH(s->scratch, s->depths, depth + 1);
}

Inst *gt_append_as_is(Selector *s, unsigned op, unsigned result_dwords, const Operand *sources,
                      unsigned count) {
  Operand result = result_dwords ? new_register(s->fn, CLASS_GPR, result_dwords) : (Operand){0};
  Inst *inst = append_op(s->fn, s->block, op, result, sources, count);
  if (result_dwords)
    note_depth(s, inst);
  return inst;
}

/* Local value numbering, for an instruction with no effect. */
static Operand share(Selector *s, unsigned op, unsigned result_dwords, const Operand *sources,
                     unsigned count) {
  Inst **table = op == OP_COPY ? s->recent_copies : s->recent;
  Inst **slot = &table[hash_of(op, sources, count)];
  bool is_known = *slot && (*slot)->op == op && (*slot)->num_uses == count &&
                  info_of(s->fn, result_of(*slot))->block == s->block;
  for (unsigned i = 0; is_known && i < count; i++)
    is_known = is_identical(uses_of(*slot)[i], sources[i]);
  if (!is_known)
    *slot = gt_append_as_is(s, op, result_dwords, sources, count);
  return *defs_of(*slot);
}

Operand gt_in_registers(Selector *s, Operand operand) {
  if (is_variable(operand.value))
    return operand;
  unsigned modifiers = operand.flags & OPERAND_MODIFIERS;
  operand.flags &= ~(unsigned)OPERAND_MODIFIERS;
  Operand copy = share(s, OP_COPY, operand.dwords, &operand, 1);
  copy.flags = modifiers;
  return copy;
}

static bool are_in_a_row(const Selector *s, const Operand *parts, unsigned count) {
  unsigned start = parts->value ? parts->first : parts->reg;
  if (is_constant(parts->value) || start % alignment_for(s->isa, count))
    return false;
  for (unsigned i = 1; i < count; i++)
    if (!is_identical(parts[i], slice_of(*parts, i, 1)))
      return false;
  return true;
}

Operand gt_tuple_of(Selector *s, const Operand *parts, unsigned count) {
  if (count == 1)
    return *parts;
  if (are_in_a_row(s, parts, count))
    return slice_of(*parts, 0, count);
  return share(s, OP_COLLECT, count, parts, count);
}

Operand gt_whole_of(Selector *s, Value value) {
  if (bits_of(s->fn, value) != 64)
    return gt_half_of(s, value, 0);
  Operand halves[] = {gt_half_of(s, value, 0), gt_half_of(s, value, 1)};
  if (!is_constant(halves[0].value) || !is_constant(halves[1].value))
    return gt_tuple_of(s, halves, 2);
  uint64_t low = constant_value(s->fn, halves[0].value);
  Operand whole = immediate(s->fn, 2, low | constant_value(s->fn, halves[1].value) << 32);
  /* An instruction holds only the high dword of a 64-bit immediate. */
  return low ? gt_in_registers(s, whole) : whole;
}

/* Instructions */

static const Pattern *find_for(const Selector *s, Request request, const Operand *sources) {
  McOperand places[MAX_SOURCES];
  for (unsigned i = 0; i < MAX_SOURCES; i++)
    places[i] = gt_to_mc_operand(s->fn, sources[i]);
  return gt_find_pattern(s->isa, request, places);
}

/* The one source that keeps every row from fitting; failing that, the first that might. */
static Operand *source_to_move(const Selector *s, Request request, Operand *sources) {
  Operand *first = NULL;
  for (unsigned i = 0; i < MAX_SOURCES; i++) {
    if (is_variable(sources[i].value) || !sources[i].dwords)
      continue;
    Operand trial[MAX_SOURCES] = {sources[0], sources[1], sources[2]};
    trial[i] = physical(REG_GPR0, sources[i].dwords);
    trial[i].flags |= sources[i].flags & OPERAND_MODIFIERS;
    if (find_for(s, request, trial))
      return &sources[i];
    first = first ? first : &sources[i];
  }
  return first;
}

const Pattern *gt_fit_sources(Selector *s, Request request, Operand sources[MAX_SOURCES]) {
  for (;;) {
    const Pattern *pattern = find_for(s, request, sources);
    Operand *moved = pattern ? NULL : source_to_move(s, request, sources);
    if (!moved)
      return pattern;
    assert(!is_variable(moved->value) && "so each round makes progress");
    *moved = gt_in_registers(s, *moved);
  }
}

static unsigned count_sources(const Operand *sources) {
  unsigned count = 0;
  while (count < MAX_SOURCES && sources[count].dwords)
    count++;
  return count;
}

Inst *gt_append_operation(Selector *s, Operation operation, unsigned result_dwords,
                          const Operand *sources) {
  return gt_append_as_is(s, op_for(s->fn, operation), result_dwords, sources,
                         sources ? count_sources(sources) : 0);
}

/* If the operation cuts one of the workgroup's 16-bit sizes out of the arguments: the offset of
 * its whole dword. Otherwise 0. */
static unsigned whole_group_size(const Selector *s, Operation operation, const Operand *sources) {
  bool takes_high =
      (operation == DO_LSHR || operation == DO_LSHR_OUT) && is_number(s->fn, sources[1].value, 16);
  bool takes_low = operation == DO_AND && is_number(s->fn, sources[1].value, UINT16_MAX);
  if (!is_argument(sources[0]) || !(takes_high || takes_low))
    return 0;
  const KernelInfo *info = &s->fn->code.info;
  unsigned first = hidden_arguments_offset(info) + gt_mc_hidden_arg_offset(ARG_HIDDEN_GROUP_SIZE_X);
  unsigned axis = (4U * sources[0].reg - first) / 2 + (takes_high ? 1 : 0);
  unsigned offset = group_sizes_offset(info) + 4 * axis;
  return axis < 3 && offset < s->isa->family->argument_bytes ? offset : 0;
}

Operand gt_compute(Selector *s, Operation operation, const Operand sources[MAX_SOURCES]) {
  unsigned size_offset = whole_group_size(s, operation, sources);
  if (size_offset)
    return argument_at(size_offset);
  Operand fitted[MAX_SOURCES] = {sources[0], sources[1], sources[2]};
  const Pattern *pattern = gt_fit_sources(s, (Request){.operation = (uint8_t)operation}, fitted);
  if (!pattern)
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no instruction for '%s'", s->fn->st->name,
               gt_operations[operation].name);
  return share(s, op_for(s->fn, operation), pattern->result_dwords, fitted, count_sources(fitted));
}

/* A high dword in a register is the second of a pair, so the low sum cannot overwrite it. */
static Operand addend(Selector *s, const Operand halves[2]) {
  if (is_number(s->fn, halves[1].value, 0))
    return halves[0];
  if (!is_constant(halves[0].value) || !is_constant(halves[1].value))
    return gt_tuple_of(s, halves, 2);
  uint64_t high = constant_value(s->fn, halves[1].value);
  return immediate(s->fn, 2, high << 32 | constant_value(s->fn, halves[0].value));
}

Operand gt_add_64(Selector *s, const Operand a[2], const Operand b[2]) {
  Operand first = addend(s, a), second = addend(s, b);
  bool swaps = !is_variable(first.value);
  Operand sources[] = {gt_in_registers(s, swaps ? second : first), swaps ? first : second};
  return share(s, op_for(s->fn, DO_IADD_CARRY_OUT), 2, sources, 2);
}

Operand gt_uninverted(Selector *s, Operand condition) {
  const Inst *inversion = made_by(s->fn, condition.value, DO_XOR);
  if (!inversion || !is_number(s->fn, use_of(inversion, 1), UINT32_MAX))
    return gt_in_registers(s, condition);
  condition = gt_in_registers(s, *uses_of(inversion));
  condition.flags = OPERAND_NEG;
  return condition;
}
