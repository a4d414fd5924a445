#include "ir/buffers.h"

#include "ir/intrinsics.h"

static gputd_intrinsic row_for(const BufferAccess *access, bool stores) {
  static const char *const names[2][5] = {
      {[1] = "raw.buffer.load.i8", [2] = "raw.buffer.load.i16", [4] = "raw.buffer.load"},
      {[1] = "raw.buffer.store.i8", [2] = "raw.buffer.store.i16", [4] = "raw.buffer.store"}};
  assert(access->bytes <= 4 && is_power_of_two(access->bytes));
  bool is_scalar = !stores && suits_scalar_unit(access);
  return gt_find_intrinsic_row(is_scalar ? "s.buffer.load" : names[stores][access->bytes]);
}

BufferAccess gt_describe_buffer_access(const Inst *access) {
  assert(is_buffer_access(access));
  const Operand *use = uses_of(access) + (access->num_defs ? 0 : count_buffer_values(access));
  return (BufferAccess){.descriptor = {use[0].value, use[1].value, use[2].value, use[3].value},
                        .base = use[BUFFER_DESCRIPTOR_DWORDS].value,
                        .offset = (uint32_t)access->offset,
                        .flags = access->flags,
                        .alias_class = access->alias_class,
                        .bytes = access->bytes,
                        .align_log2 = access->align_log2};
}

bool gt_is_sound_buffer_access(const Inst *access) {
  BufferAccess facts = {
      .flags = access->flags, .bytes = access->bytes, .align_log2 = access->align_log2};
  return facts.bytes <= 4 && is_power_of_two(facts.bytes) && access->offset >= 0 &&
         access->space == GPUTD_SPACE_GLOBAL &&
         access->intrinsic == row_for(&facts, !access->num_defs) &&
         (facts.bytes == 4 || count_buffer_values(access) == 1);
}

static uint32_t policy_of(const BufferAccess *access) {
  enum { NONTEMPORAL_POLICY = 2 };
  if (access->flags & GPUTD_VOLATILE)
    return VOLATILE_POLICY;
  return (access->flags & GPUTD_NONTEMPORAL) && !suits_scalar_unit(access) ? NONTEMPORAL_POLICY : 0;
}

/* After the data come the descriptor, the base, a scalar offset unless the load is scalar itself,
 * and the cache policy. */
static Inst *new_access(Emitter *e, const BufferAccess *access, unsigned num_defs,
                        unsigned num_data) {
  unsigned num_places = num_defs && suits_scalar_unit(access) ? 1 : 2;
  Inst *inst =
      new_inst(e->fn, OP_INTRINSIC, num_defs, num_data + BUFFER_DESCRIPTOR_DWORDS + num_places + 1);
  inst->intrinsic = row_for(access, num_data);
  inst->space = GPUTD_SPACE_GLOBAL;
  inst->offset = (int32_t)access->offset;
  inst->flags = access->flags;
  inst->alias_class = access->alias_class;
  inst->bytes = access->bytes;
  inst->align_log2 = access->align_log2;
  Operand *use = uses_of(inst) + num_data;
  for (unsigned i = 0; i < BUFFER_DESCRIPTOR_DWORDS; i++)
    (use++)->value = access->descriptor[i];
  for (unsigned i = 0; i < num_places; i++)
    (use++)->value = i ? dword(e, 0) : access->base;
  use->value = dword(e, policy_of(access));
  return inst;
}

Inst *gt_emit_buffer_load(Emitter *e, const BufferAccess *access, unsigned count) {
  Inst *load = new_access(e, access, count, 0);
  FOR_EACH_DEF (def, load) {
    def->value = new_value(e->fn, 32, UNCLASSIFIED);
    info_of(e->fn, def->value)->active_bits = (uint8_t)(8 * access->bytes);
  }
  append_inst(e->fn, e->block, load);
  return load;
}

void gt_emit_buffer_store(Emitter *e, const BufferAccess *access, unsigned count,
                          const Value *values) {
  Inst *store = new_access(e, access, 0, count);
  for (unsigned i = 0; i < count; i++)
    uses_of(store)[i].value = values[i];
  append_inst(e->fn, e->block, store);
}
