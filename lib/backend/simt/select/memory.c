/* Loads, stores, atomics, fences and barriers. */
#include "backend/simt/select/select.h"

#include "td/simt/selection.def"

enum { MAX_ACCESS_DWORDS = 4 };

static const char *const memory_names[] = {[MEMORY_GLOBAL] = "global",
                                           [MEMORY_LOCAL] = "local",
                                           [MEMORY_PRIVATE] = "private",
                                           [MEMORY_GENERIC] = "generic (flat)"};

static const Pattern *row_for(const Isa *isa, Operation operation, gputd_space space,
                              unsigned bytes) {
  return gt_find_pattern(isa, (Request){operation, memory_of(space), (uint8_t)bytes, false}, NULL);
}

static Operation atomic_operation(gputd_atomic atomic) {
#define AS_ENTRY(atomic, operation) [GPUTD_ATOMIC_##atomic] = DO_##operation,
  static const uint8_t operations[] = {ATOMICS(AS_ENTRY)};
  return (Operation)(atomic < COUNT_OF(operations) ? operations[atomic] : 0);
}

bool gt_simt_has_atomic(const Function *fn, gputd_atomic atomic, gputd_space space, unsigned bits) {
  if (!is_power_of_two(bits) || bits < 8 || bits > 64)
    return false;
  if (is_plain_access(atomic))
    return true;
  if (atomic == GPUTD_ATOMIC_SUB && bits == 32 && row_for(isa_of(fn), DO_ATOMIC_ADD, space, 4))
    return space != GPUTD_SPACE_CONSTANT;
  return space != GPUTD_SPACE_CONSTANT &&
         row_for(isa_of(fn), atomic_operation(atomic), space, bits / 8);
}

/* One machine access in the making. */
typedef struct MachineAccess {
  const Inst *generic;
  Operation operation;
  int32_t offset;
  unsigned bytes;
  Operand data[2][MAX_ACCESS_DWORDS];
} MachineAccess;

static Operand add_offset(Selector *s, Operand base, int32_t offset) {
  if (is_constant(base.value))
    return number(s, (uint32_t)constant_value(s->fn, base.value) + (uint32_t)offset);
  return offset ? COMPUTE(s, DO_IADD, base, number(s, (uint32_t)offset)) : base;
}

static Operand byte_address(Selector *s, const MachineAccess *access) {
  return add_offset(s, gt_half_of(s, use_of(access->generic, 0), 0), access->offset);
}

/* An index that was scaled to bytes need not wait for that, only to be scaled back. */
static Operand in_dwords(Selector *s, Operand address) {
  const Inst *sum = made_by(s->fn, address.value, DO_IADD);
  for (unsigned i = 0; sum && i < 2; i++) {
    const Inst *shift = made_by(s->fn, use_of(sum, i), DO_SHL);
    uint64_t amount =
        shift && is_constant(use_of(shift, 1)) ? constant_value(s->fn, use_of(shift, 1)) : 0;
    if (amount < 2 || amount > 31 || info_of(s->fn, use_of(sum, i))->block != s->block)
      continue;
    Operand index = *uses_of(shift);
    if (amount > 2)
      index = COMPUTE(s, DO_SHL, index, number(s, (uint32_t)amount - 2));
    return COMPUTE(s, DO_IADD, COMPUTE(s, DO_LSHR, uses_of(sum)[1 - i], number(s, 2)), index);
  }
  return COMPUTE(s, DO_LSHR, address, number(s, 2));
}

static Operand dword_index(Selector *s, const MachineAccess *access) {
  if (access->offset % 4 || access->generic->align_log2 < 2)
    return COMPUTE(s, DO_LSHR, byte_address(s, access), number(s, 2));
  Operand base = gt_half_of(s, use_of(access->generic, 0), 0);
  return add_offset(s, in_dwords(s, base), access->offset / 4);
}

/* Leaves in `access->offset` what the instruction adds itself. */
static Operand address_for(Selector *s, const Pattern *pattern, MachineAccess *access) {
  Value address = use_of(access->generic, 0);
  Operand base = gt_half_of(s, address, 0);
  bool is_wide = has_flag(pattern, WIDE_ADDRESS);
  int64_t absolute = is_constant(base.value) ? signed_value(s->fn, base.value) + access->offset : 0;
  if (!is_wide && is_constant(base.value) && gt_offset_fits(pattern, absolute)) {
    access->offset = (int32_t)absolute;
    return number(s, 0);
  }
  if (!has_flag(pattern, EXPORTS) && gt_offset_fits(pattern, access->offset))
    return is_wide ? gt_in_registers(s, gt_whole_of(s, address)) : base;
  if (is_wide)
    base = gt_add_64(s, (Operand[]){base, gt_half_of(s, address, 1)},
                     (Operand[]){number(s, (uint32_t)access->offset),
                                 number(s, access->offset < 0 ? UINT32_MAX : 0)});
  else
    base = has_flag(pattern, EXPORTS) ? dword_index(s, access) : byte_address(s, access);
  access->offset = 0;
  return base;
}

/* An export's operand takes a whole register, which puts it in the X channel. */
static Operand tuple_for(Selector *s, const Pattern *pattern, const Operand *parts,
                         unsigned count) {
  Operand padded[MAX_ACCESS_DWORDS];
  unsigned size = has_flag(pattern, EXPORTS) ? CHANNELS : count;
  assert(count <= size && size <= COUNT_OF(padded));
  for (unsigned i = 0; i < size; i++)
    padded[i] = i < count ? parts[i] : undefined_operand(1);
  return gt_tuple_of(s, padded, size);
}

/* Returns the result, if the operation has one. */
static Operand emit_access(Selector *s, MachineAccess access) {
  const Inst *generic = access.generic;
  Request request = {access.operation, memory_of(generic->space), (uint8_t)access.bytes, false};
  const Pattern *pattern = gt_find_pattern(s->isa, request, NULL);
  if (!pattern)
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no '%s' of %u bits in %s memory",
               s->fn->st->name, gt_operations[access.operation].name, 8 * access.bytes,
               memory_names[request.memory]);
  Operand sources[MAX_SOURCES] = {address_for(s, pattern, &access)};
  if (has_flag(pattern, EXPORTS))
    sources[0] = tuple_for(s, pattern, sources, 1);
  for (unsigned i = 1; i < MAX_SOURCES && pattern->source_dwords[i]; i++)
    sources[i] = tuple_for(s, pattern, access.data[i - 1], pattern->source_dwords[i]);
  gt_fit_sources(s, request, sources);
  unsigned dwords =
      pattern->result_dwords && has_flag(pattern, EXPORTS) ? CHANNELS : pattern->result_dwords;
  Inst *inst = gt_append_operation(s, access.operation, dwords, sources);
  inst->flags = generic->op == OP_ATOMIC ? GPUTD_VOLATILE : generic->flags;
  inst->offset = access.offset;
  inst->space = generic->space;
  inst->alias_class = generic->alias_class;
  inst->bytes = (uint8_t)access.bytes;
  return dwords ? *defs_of(inst) : (Operand){0};
}

/* Loads and stores */

/* How many of the `left` dwords from `done` on one instruction can move. */
static unsigned run_length(const Selector *s, const Inst *inst, unsigned done, unsigned left) {
  Operation operation = inst->op == OP_LOAD ? DO_LOAD : DO_STORE;
  unsigned alignment = 1U << align_log2_at(inst, 4 * done);
  unsigned count = MIN(left, MAX_ACCESS_DWORDS);
  while (count > 1 && (!row_for(s->isa, operation, inst->space, 4 * count) ||
                       (s->fn->st->aligned_accesses && alignment < 4 * count)))
    count--;
  assert(count >= 1 && count <= left);
  return count;
}

static Operand read_argument(Selector *s, unsigned offset, unsigned bytes) {
  Operand word = argument_at(offset);
  if (offset % 4)
    word = COMPUTE(s, can_do(s->fn, DO_LSHR_OUT) ? DO_LSHR_OUT : DO_LSHR, word,
                   number(s, offset % 4 * 8));
  return offset % 4 + bytes < 4 ? COMPUTE(s, DO_AND, word, number(s, (uint32_t)low_mask(8 * bytes)))
                                : word;
}

static bool select_arguments(Selector *s, const Inst *load) {
  const Inst *base = defined_by(s->fn, use_of(load, 0), OP_BUILTIN);
  if (!base || offset_in_arguments(s->fn, base) < 0 || load->offset < 0 ||
      load->offset % load->bytes)
    return false;
  unsigned first = (unsigned)(offset_in_arguments(s->fn, base) + load->offset);
  if (first + access_bytes(load) > s->isa->family->argument_bytes)
    return false;
  for (unsigned i = 0; i < load->num_defs; i++)
    s->halves[defs_of(load)[i].value][0] = read_argument(s, first + i * load->bytes, load->bytes);
  return true;
}

static bool is_needed(const Selector *s, const Inst *load, unsigned index) {
  return s->num_uses[defs_of(load)[index].value] || (load->flags & GPUTD_VOLATILE);
}

static void select_load(Selector *s, const Inst *load) {
  unsigned end = load->num_defs;
  while (end && !is_needed(s, load, end - 1))
    end--;
  for (unsigned done = 0, count; done < end; done += count) {
    count = run_length(s, load, done, end - done);
    Operand result = emit_access(s, (MachineAccess){.generic = load,
                                                    .operation = DO_LOAD,
                                                    .offset = load->offset + 4 * (int32_t)done,
                                                    .bytes = count * load->bytes});
    for (unsigned i = 0; i < count; i++)
      s->halves[defs_of(load)[done + i].value][0] = slice_of(result, i, 1);
  }
}

/* Where memory is written by the dword, a mask keeps the rest. */
static void emit_store(Selector *s, MachineAccess access) {
  gputd_space space = access.generic->space;
  if (access.bytes < 4 && !row_for(s->isa, DO_STORE, space, access.bytes) &&
      row_for(s->isa, DO_STORE_MASKED, space, 4 * CHANNELS)) {
    Operand shift = COMPUTE(s, DO_SHL, byte_address(s, &access), number(s, 3));
    Operand mask = number(s, (uint32_t)low_mask(8 * access.bytes));
    Operand *data = access.data[0];
    data[0] = COMPUTE(s, DO_SHL, COMPUTE(s, DO_AND, data[0], mask), shift);
    data[1] = data[2] = undefined_operand(1);
    data[3] = COMPUTE(s, DO_SHL, mask, shift);
    access.operation = DO_STORE_MASKED;
    access.bytes = 4 * CHANNELS;
  }
  emit_access(s, access);
}

static void select_store(Selector *s, const Inst *store) {
  unsigned total = store->num_uses - 1U;
  for (unsigned done = 0, count; done < total; done += count) {
    count = run_length(s, store, done, total - done);
    MachineAccess access = {.generic = store,
                            .operation = DO_STORE,
                            .offset = store->offset + 4 * (int32_t)done,
                            .bytes = count * store->bytes};
    for (unsigned i = 0; i < count; i++)
      access.data[0][i] = gt_half_of(s, use_of(store, 1 + done + i), 0);
    emit_store(s, access);
  }
}

static void select_atomic(Selector *s, const Inst *atomic) {
  MachineAccess access = {.generic = atomic,
                          .operation = atomic_operation(atomic->atomic),
                          .offset = atomic->offset,
                          .bytes = atomic->bytes};
  for (unsigned i = 1; i < atomic->num_uses; i++)
    for (unsigned half = 0; half < divide_up(atomic->bytes, 4); half++)
      access.data[i - 1][half] = gt_half_of(s, use_of(atomic, i), half);
  if (access.operation == DO_ATOMIC_SUB && atomic->bytes == 4 && !can_do(s->fn, DO_ATOMIC_SUB)) {
    access.operation = DO_ATOMIC_ADD;
    access.data[0][0] = COMPUTE(s, DO_ISUB, number(s, 0), access.data[0][0]);
  }
  if (access.operation == DO_STORE)
    emit_store(s, access);
  else
    gt_set_result(s, result_of(atomic),
                  slice_of(emit_access(s, access), 0, atomic->bytes == 8 ? 2 : 1));
}

void gt_select_access(Selector *s, const Inst *inst) {
  if (inst->op == OP_LOAD && !select_arguments(s, inst))
    select_load(s, inst);
  if (inst->op == OP_STORE)
    select_store(s, inst);
  if (inst->op == OP_ATOMIC)
    select_atomic(s, inst);
  if (inst->op == OP_BARRIER && !can_do(s->fn, DO_BARRIER))
    gt_fail_in(s->fn, GPUTD_ERROR_UNSUPPORTED, "%s has no barrier", s->fn->st->name);
  if (inst->op == OP_FENCE || inst->op == OP_BARRIER)
    gt_append_operation(s, inst->op == OP_FENCE ? DO_FENCE : DO_BARRIER, 0, NULL)->scope =
        inst->scope;
}
