/* Which counters an access raises, and the instructions that wait for them. */
#include "isa/amdgcn/waits.h"

#include "isa/amdgcn/encoding/format.h"
#include "target/properties.h"

#include <assert.h>
#include <string.h>

typedef struct CounterField {
  uint8_t counter, position, bits, high_position, high_bits;
  uint16_t opcode;
} CounterField;

enum { MAX_COUNTER_FIELDS = 11 };
typedef struct CounterSet {
  uint8_t stands_for[NUM_COUNTERS];
  const struct CounterSet *waitcnt_like; /* If s_waitcnt is only there for older code. */
  bool stores_lock_data;                 /* Until the export counter drops. */
  CounterField fields[MAX_COUNTER_FIELDS];
} CounterSet;

#include "td/amdgcn/counters.def"

static uint8_t counter_bit(const gputd_subtarget *st, Counter counter) {
  return (uint8_t)(1U << counter_sets[st->encoding]->stands_for[counter]);
}

static uint8_t vector_route(const gputd_subtarget *st, const InstDesc *desc) {
  if (!gt_has_feature(st, FEATURE_VMEM_WRITE_VGPR_IN_ORDER))
    return RETURN_UNORDERED;
  if (desc->kind != KIND_SAMPLE)
    return RETURN_CACHE;
  return samples_may_bypass_sampler(st) ? RETURN_UNORDERED : RETURN_SAMPLER;
}

static MemoryEvent vector_event(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  bool stores = desc->flags & INST_STORES;
  bool samples =
      (desc->kind == KIND_SAMPLE || desc->kind == KIND_MULTISAMPLE) && has_sample_counter(st);
  Counter counter = samples                     ? COUNTER_SAMPLE
                    : stores && !inst->num_defs ? COUNTER_STORE
                                                : COUNTER_LOAD;
  MemoryEvent event = {.counters = counter_bit(st, counter),
                       .queue = samples ? QUEUE_SAMPLE : QUEUE_VECTOR,
                       .route = vector_route(st, desc)};
  if (stores && counter_sets[st->encoding]->stores_lock_data && desc->kind != KIND_TO_LDS) {
    event.source_counters = counter_bit(st, COUNTER_EXPORT);
    event.counters |= event.source_counters;
  }
  return event;
}

MemoryEvent gt_mc_flat_event(const gputd_subtarget *st, const McInst *inst, bool in_lds) {
  if (!in_lds)
    return vector_event(st, inst);
  return (MemoryEvent){
      .counters = counter_bit(st, COUNTER_LDS), .queue = QUEUE_LDS, .route = RETURN_LDS};
}

MemoryEvent gt_mc_memory_event(const gputd_subtarget *st, const McInst *inst) {
  const InstDesc *desc = desc_of(inst);
  if (desc->unit == UNIT_SMEM || (desc->kind == KIND_MESSAGE && inst->num_defs) ||
      desc->kind == KIND_BARRIER_STATE)
    return (MemoryEvent){.counters = counter_bit(st, COUNTER_SCALAR)};
  if (desc->unit == UNIT_LDS) {
    /* GDS and LDS finish in no order with each other. ds_nop may not be counted at all. */
    bool is_ordered = !inst->rare_flags && inst->opcode != AMD_ds_nop;
    return is_ordered ? gt_mc_flat_event(st, inst, true)
                      : (MemoryEvent){.counters = counter_bit(st, COUNTER_LDS)};
  }
  if (desc->kind == KIND_EXPORT)
    return (MemoryEvent){.counters = counter_bit(st, COUNTER_EXPORT)};
  /* A fence must wait for a write-back (llvm/llvm-project#178316). */
  if (inst->opcode == AMD_buffer_wbl2)
    return (MemoryEvent){.counters = counter_bit(st, COUNTER_LOAD)};
  /* Of the others only gfx12's are sure to be counted, and one too few only waits longer. */
  if (desc->unit != UNIT_VMEM ||
      (desc->kind == KIND_CACHE && !(desc->flags & (INST_LOADS | INST_STORES))))
    return (MemoryEvent){0};
  MemoryEvent event = vector_event(st, inst);
  if (desc->space == SPACE_FLAT) {
    event.counters |= counter_bit(st, COUNTER_LDS);
    event.queue = QUEUE_NONE;
    event.route = RETURN_UNORDERED;
  }
  return event;
}

static unsigned field_max(const CounterField *field) {
  return (1U << (field->bits + field->high_bits)) - 1;
}

unsigned gt_mc_counter_max(const gputd_subtarget *st, Counter counter) {
  for (const CounterField *field = counter_sets[st->encoding]->fields; field->opcode; field++)
    if (field->counter == counter)
      return field_max(field);
  return 0;
}

/* Fills every field of `opcode`, and marks those counters of `wait` as done. */
static McInst wait_instruction(const gputd_subtarget *st, unsigned opcode, Wait *wait) {
  McInst inst = {.opcode = (uint16_t)opcode, .format = encoding_of(st)->numbers[opcode].format};
  for (const CounterField *field = counter_sets[st->encoding]->fields; field->opcode; field++) {
    if (field->opcode != opcode)
      continue;
    unsigned count = MIN(wait->count[field->counter], field_max(field));
    inst.imm |= (int32_t)((count & low_mask(field->bits)) << field->position |
                          count >> field->bits << field->high_position);
    wait->count[field->counter] = NO_WAIT;
  }
  if (gt_inst_descs[opcode].uses[0]) {
    inst.num_uses = 1;
    inst.uses[0] = mc_register(REG_NULL, 1);
  }
  return inst;
}

/* Whether one opcode waits for this field's counter and the next field's, and both are wanted. */
static bool waits_for_both(const CounterField *field, const Wait *wait) {
  return field[1].opcode == field->opcode && wait->count[field->counter] != NO_WAIT &&
         wait->count[field[1].counter] != NO_WAIT;
}

unsigned gt_mc_build_wait(const gputd_subtarget *st, Wait wait, McInst insts[MAX_WAIT_INSTS]) {
  const CounterSet *set = counter_sets[st->encoding];
  for (unsigned counter = 0; counter < NUM_COUNTERS; counter++) {
    uint8_t *real = &wait.count[set->stands_for[counter]];
    *real = MIN(*real, wait.count[counter]);
  }
  unsigned count = 0;
  for (const CounterField *field = set->fields; field->opcode; field++)
    if (waits_for_both(field, &wait))
      insts[count++] = wait_instruction(st, field->opcode, &wait);
  for (const CounterField *field = set->fields; field->opcode; field++)
    if (wait.count[field->counter] < field_max(field))
      insts[count++] = wait_instruction(st, field->opcode, &wait);
  assert(count <= MAX_WAIT_INSTS && "each instruction settles a counter");
  return count;
}

uint32_t gt_mc_waitcnt_mask(const gputd_subtarget *st, Counter counter) {
  const CounterSet *set = counter_sets[st->encoding];
  const CounterField *field = (set->waitcnt_like ? set->waitcnt_like : set)->fields;
  for (; field->opcode == AMD_s_waitcnt; field++)
    if (field->counter == counter)
      return (uint32_t)(low_mask(field->bits) << field->position | low_mask(field->high_bits)
                                                                       << field->high_position);
  return 0;
}

Wait gt_mc_wait_of(const gputd_subtarget *st, const McInst *inst) {
  Wait wait = wait_for_nothing();
  if (inst->opcode == AMD_s_wait_idle || inst->opcode == AMD_s_waitcnt_legacy)
    return (Wait){{0}};
  if (inst->num_uses && inst->uses[0].reg != REG_NULL)
    return wait; /* The register adds to the count. */
  uint32_t imm = (uint32_t)inst->imm;
  for (const CounterField *field = counter_sets[st->encoding]->fields; field->opcode; field++) {
    uint64_t count = (imm >> field->position & low_mask(field->bits)) |
                     (imm >> field->high_position & low_mask(field->high_bits)) << field->bits;
    if (field->opcode == inst->opcode && count < field_max(field))
      wait.count[field->counter] = (uint8_t)count;
  }
  return wait;
}

McInst gt_mc_build_dependency_wait(const gputd_subtarget *st, unsigned fields) {
  McInst inst = {.opcode = AMD_s_waitcnt_depctr, .format = FORMAT_SOPP};
  if (!has_dependency_hold(st))
    fields |= 1 << DEPENDENCY_HOLD; /* The field does not exist yet. */
  for (unsigned field = 0; field < NUM_DEPENDENCY_FIELDS; field++)
    if (!(fields >> field & 1))
      inst.imm |= (int32_t)dependency_mask(&gt_dependency_fields[field]);
  return inst;
}

unsigned gt_mc_dependency_wait_of(const McInst *inst) {
  unsigned fields = 0;
  for (unsigned field = 0; field < NUM_DEPENDENCY_FIELDS; field++)
    if (!((uint32_t)inst->imm & dependency_mask(&gt_dependency_fields[field])))
      fields |= 1U << field;
  return fields;
}
