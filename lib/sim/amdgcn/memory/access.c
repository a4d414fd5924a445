/* Loads, stores and atomics. Lanes take their turns in rising order. */
#include "sim/amdgcn/memory/access.h"

#include "sim/amdgcn/alu/fast_path.h"
#include "sim/amdgcn/memory/spans.h"
#include "sim/dataflow.h"
#include "target/properties.h"

static unsigned natural_alignment(const InstDesc *desc) {
  return desc->bytes == 12 ? 16 : desc->bytes;
}

/* `tolerance` lets all but atomics use any address. */
static unsigned alignment_of(const Wave *wave, const InstDesc *desc, Feature tolerance) {
  if (!desc->atomic && gt_has_feature(wave->st, tolerance))
    return 1;
  unsigned natural = natural_alignment(desc);
  return desc->atomic || desc->unit == UNIT_LDS ? natural : MIN(natural, 4);
}

static unsigned lds_alignment_of(const Wave *wave, const InstDesc *desc) {
  bool has_bug = gt_has_feature(wave->st, FEATURE_LDS_MISALIGNED_BUG) &&
                 !gt_has_feature(wave->st, FEATURE_CUMODE);
  return has_bug && desc->bytes > 4 ? natural_alignment(desc)
                                    : alignment_of(wave, desc, FEATURE_UNALIGNED_DS_ACCESS);
}

static void check_fills(const VectorAccess *access) {
  for (unsigned i = 0; i < num_elements(access->op->desc); i++) {
    FOR_EACH_LANE (lane, access->addresses.in_lds) {
      uint64_t address = access->addresses.of_lane[lane] + element_offset(access->op, i);
      gt_check_fills(access->wave, lane, (uint32_t)address, access->op->desc->bytes);
    }
  }
}

/* Before gfx9, M0 limits the addresses of LDS instructions. */
static void begin(VectorAccess *access, Wave *wave, const Op *op) {
  access->wave = wave;
  access->op = op;
  access->span = (MemorySpan){0};
  memset(access->unwritten, 0, sizeof access->unwritten);
  access->global_alignment = alignment_of(wave, op->desc, FEATURE_UNALIGNED_BUFFER_ACCESS);
  access->lds_alignment = lds_alignment_of(wave, op->desc);
  access->scratch_alignment = alignment_of(wave, op->desc, FEATURE_UNALIGNED_SCRATCH_ACCESS);
  gt_find_addresses(wave, op, &access->addresses);
  bool is_limited = op->desc->unit == UNIT_LDS && m0_bounds_lds(wave->st);
  access->lds_limit = is_limited && wave->exec ? defined_m0(wave, "the LDS limit") : UINT64_MAX;
  if (wave->dispatch->fills_lds)
    check_fills(access);
  uint64_t late =
      wave->state.absent_lanes & (access->addresses.in_global | access->addresses.in_lds);
  if (late)
    gt_report_late_lanes(&wave->state, late);
}

/* The access to one dword of a buffer instruction's data. */
static Op dword_of(const Op *op, unsigned index) {
  Op part = *op;
  bool stores = op->desc->flags & INST_STORES;
  part.desc = &gt_inst_descs[stores ? AMD_buffer_store_b32 : AMD_buffer_load_b32];
  part.inst.imm += 4 * (int32_t)index;
  McOperand *data = stores ? &part.inst.uses[data_use(op->desc)] : &part.inst.defs[0];
  *data = mc_register(data->reg + index, 1);
  return part;
}

static void note_poll(const VectorAccess *access) {
  Wave *wave = access->wave;
  unsigned lane = count_trailing_zeros(access->addresses.in_global);
  gt_note_poll(&wave->state, access->addresses.of_lane[lane],
               lanes_of(wave, access->op->inst.defs[0].reg)[lane], wave->clock);
}

static void finish(const VectorAccess *access) {
  if (access->op->may_poll && access->addresses.in_global)
    note_poll(access);
  if (access->op->desc->space == SPACE_FLAT)
    gt_issue_flat(access->wave, access->op, access->addresses.in_lds);
}

/* llc rounds a load of three elements up to four, if its alignment keeps that within the page. So
 * a load may end outside its buffer if it is mostly inside, and the code does not use the rest. */
static bool load_rounded_up(const VectorAccess *access, uint64_t address, void *data) {
  const Wave *wave = access->wave;
  const Op *op = access->op;
  unsigned bytes = op->desc->bytes;
  MemorySpan span = gt_memory_span(&wave->dispatch->launch->memory, address, false);
  if (op->desc->atomic || op->desc->kind != KIND_PLAIN || !op->inst.num_defs || address % bytes ||
      !span_holds(&span, address, bytes / 2 + 1))
    return false;
  unsigned inside = (unsigned)(span.address + span.size - address);
  for (unsigned dword = inside / 4; dword < bytes / 4; dword++) {
    Demand demand =
        gt_demand_on(wave->state.group, site_of(wave, op), op->inst.defs[0].reg + dword);
    if (demand > (4 * dword < inside ? DEMAND_PART : DEMAND_NONE))
      return false;
  }
  memset(data, POISON_BYTE, bytes);
  memcpy(data, span.data + (address - span.address), inside);
  return true;
}

static inline void copy_global(VectorAccess *access, unsigned lane, uint64_t address, void *data,
                               bool writes) {
  const Wave *wave = access->wave;
  MemorySpan *span = &access->span;
  unsigned bytes = access->op->desc->bytes;
  check_alignment(wave, (int)lane, address, access->global_alignment);
  if (span_holds(span, address, bytes)) {
    copy_either_way(span->data + (address - span->address), data, bytes, writes);
    if (writes)
      mark_span_written(*span, address, bytes);
    return;
  }
  Memory *memory = &wave->dispatch->launch->memory;
  if (!gt_memory_copy(memory, address, data, bytes, writes) &&
      (writes || !load_rounded_up(access, address, data)))
    gt_report_refusal(&wave->state, (int)lane, address, bytes, writes);
  *span = gt_memory_span(memory, address, access->op->desc->flags & INST_STORES);
}

static void copy_lds(const VectorAccess *access, unsigned lane, uint32_t address, void *data,
                     AccessKind kind) {
  check_alignment(access->wave, (int)lane, address, access->lds_alignment);
  if (gt_lds_copy(&access->wave->state, lane, address, data, access->op->desc->bytes, kind) &&
      address >= access->lds_limit)
    gt_fault(&access->wave->state, (int)lane, "uses LDS offset %u, and M0 limits LDS to %u bytes",
             address, (unsigned)access->lds_limit);
}

static void copy_scratch(const VectorAccess *access, unsigned lane, uint64_t offset, void *data,
                         bool writes) {
  const Wave *wave = access->wave;
  unsigned bytes = access->op->desc->bytes, size = wave->dispatch->scratch_bytes;
  check_alignment(wave, (int)lane, offset, access->scratch_alignment);
  if (offset + bytes > size)
    gt_report_out_of_bounds(&wave->state, lane, "its scratch", size, offset, bytes, writes);
  else
    copy_either_way(wave->scratch + (size_t)lane * size + offset, data, bytes, writes);
}

/* Copies one element, `offset` bytes after the lane's address. */
static inline void copy(VectorAccess *access, unsigned lane, unsigned offset, void *data,
                        AccessKind kind) {
  const Addresses *addresses = &access->addresses;
  uint64_t address = addresses->of_lane[lane] + offset;
  const WaveState *state = &access->wave->state;
  if (addresses->in_global >> lane & 1) {
    copy_global(access, lane, address, data, is_write(kind));
    record_lane(state, PATH_GLOBAL, lane, address, access->op->desc->bytes, kind);
  } else if (addresses->in_lds >> lane & 1) {
    copy_lds(access, lane, (uint32_t)address, data, kind);
  } else if (addresses->in_scratch >> lane & 1) {
    copy_scratch(access, lane, address, data, is_write(kind));
    record_lane(state, PATH_PRIVATE, lane, address, access->op->desc->bytes, kind);
  }
}

void gt_find_unwritten(VectorAccess *access, MemorySpan span, unsigned lane, uint64_t address,
                       unsigned first) {
  for (unsigned i = 0; i < access->op->desc->bytes; i += 4) {
    if (!span_holds(&span, address + i, 1) || !is_unwritten(span, address + i))
      continue;
    if (!access->unwritten[first + i / 4])
      gt_note_unwritten_load(access->wave, address + i, access->addresses.in_lds >> lane & 1);
    access->unwritten[first + i / 4] |= UINT64_C(1) << lane;
  }
}

static void find_undefined_scratch(VectorAccess *access, unsigned lane) {
  for (unsigned i = 0; i < access->op->desc->bytes / 4; i++)
    if (gt_is_undefined_scratch(access->wave, lane, access->addresses.of_lane[lane] + 4ULL * i))
      access->unwritten[i] |= UINT64_C(1) << lane;
}

static inline void read_element(VectorAccess *access, unsigned lane, unsigned element, void *data,
                                AccessKind kind) {
  const Addresses *addresses = &access->addresses;
  unsigned offset = element_offset(access->op, element);
  copy(access, lane, offset, data, kind);
  if (access->wave->has_undefined_scratch && addresses->in_scratch >> lane & 1)
    find_undefined_scratch(access, lane);
  MemorySpan span = addresses->in_lds >> lane & 1 ? access->wave->state.group->lds : access->span;
  if (span.written && (addresses->in_lds | addresses->in_global) >> lane & 1)
    gt_find_unwritten(access, span, lane, addresses->of_lane[lane] + offset,
                      element * access->op->desc->bytes / 4);
}

/* With ECC on its registers, a chip cannot keep the other half. */
uint32_t gt_merge_half(const Wave *wave, const InstDesc *desc, uint32_t old, uint32_t value) {
  if (wave->st->id.sramecc == SETTING_ON || wave->st->id.sramecc == SETTING_ANY)
    old = 0;
  return desc->flags & INST_HIGH_HALF ? (old & 0xffff) | value << 16
                                      : (old & 0xffff0000) | (value & 0xffff);
}

/* A load into half of a register leaves it defined, unless the other half is not. */
static void mark_loaded(Wave *wave, const McOperand *def, const uint64_t *unwritten) {
  bool keeps_half = wave->op->desc->flags & INST_ACCUMULATES;
  for (unsigned i = 0; i < def->dwords; i++)
    mark_written(wave, def->reg + i, wave->exec,
                 unwritten[i] & (keeps_half ? undefined_in(wave, def->reg + i) : UINT64_MAX));
}

void gt_write_loaded(Wave *wave, const McOperand *def, const LaneData *data) {
  for (unsigned i = 0; i < def->dwords; i++) {
    FOR_EACH_LANE (lane, wave->exec) {
      lanes_of(wave, def->reg + i)[lane] = data->dwords[(size_t)i * MAX_LANES + lane];
    }
  }
  mark_loaded(wave, def, data->unwritten);
}

static void read_data(const Wave *wave, const McOperand *use, unsigned lane, uint32_t *data) {
  for (unsigned i = 0; i < use->dwords; i++)
    data[i] = lanes_of(wave, use->reg + i)[lane];
}

static void check_read_races(const VectorAccess *access) {
  for (unsigned i = 0; i < num_elements(access->op->desc); i++)
    gt_check_vector_races(access->wave, access->op, &access->addresses,
                          element_offset(access->op, i), NULL);
}

static void read_lane_by_lane(VectorAccess *access, uint32_t *dwords) {
  const InstDesc *desc = access->op->desc;
  FOR_EACH_LANE (lane, access->wave->exec) {
    uint32_t data[MAX_LANE_DWORDS] = {0};
    for (unsigned i = 0; i < num_elements(desc); i++)
      read_element(access, lane, i, &data[i * desc->bytes / 4], ACCESS_READ);
    data[0] = extended(desc, data[0]);
    for (size_t i = 0; i < divide_up((size_t)num_elements(desc) * desc->bytes, 4); i++)
      dwords[i * MAX_LANES + lane] = data[i];
  }
}

void gt_read_lanes(Wave *wave, const Op *op, LaneData *data) {
  VectorAccess access;
  begin(&access, wave, op);
  unsigned num_parts = access.addresses.goes_by_dwords ? op->desc->bytes / 4 : 1;
  for (unsigned i = 0; i < num_parts; i++) {
    Op part = dword_of(op, i);
    if (num_parts > 1)
      begin(&access, wave, &part);
    check_read_races(&access);
    read_lane_by_lane(&access, &data->dwords[(size_t)i * MAX_LANES]);
    memcpy(&data->unwritten[i], access.unwritten, (MAX_LANE_DWORDS - i) * sizeof(uint64_t));
  }
}

static void load_lane_by_lane(VectorAccess *access) {
  Wave *wave = access->wave;
  const Op *op = access->op;
  const McOperand *def = &op->inst.defs[0];
  LaneData data;
  if (access->addresses.goes_by_dwords) {
    gt_read_lanes(wave, op, &data);
  } else {
    read_lane_by_lane(access, data.dwords);
    memcpy(data.unwritten, access->unwritten, sizeof data.unwritten);
  }
  FOR_EACH_LANE (lane, op->desc->flags & INST_ACCUMULATES ? wave->exec : 0) {
    uint32_t old = lanes_of(wave, def->reg)[lane];
    data.dwords[lane] = gt_merge_half(wave, op->desc, old, data.dwords[lane]);
  }
  gt_write_loaded(wave, def, &data);
}

void gt_sim_load(Wave *wave, const Op *op) {
  VectorAccess access;
  begin(&access, wave, op);
  bool is_whole = !access.addresses.goes_by_dwords;
  if (is_whole)
    check_read_races(&access);
  if (is_whole && wave->dispatch->host->spans->load(&access))
    mark_loaded(wave, &op->inst.defs[0], access.unwritten);
  else
    load_lane_by_lane(&access);
  finish(&access);
}

static void write_data(VectorAccess *access) {
  Wave *wave = access->wave;
  const Op *op = access->op;
  const McOperand *uses = &op->inst.uses[data_use(op->desc)];
  for (unsigned i = 0; i < num_elements(op->desc); i++)
    gt_check_vector_races(wave, op, &access->addresses, element_offset(op, i), &uses[i]);
  if (wave->dispatch->host->spans->store(access, uses))
    return;
  for (unsigned i = 0; i < num_elements(op->desc); i++) {
    FOR_EACH_LANE (lane, wave->exec) {
      uint32_t data[MAX_LANE_DWORDS] = {0};
      read_data(wave, &uses[i], lane, data);
      data[0] >>= op->desc->flags & INST_HIGH_HALF ? 16 : 0;
      copy(access, lane, element_offset(op, i), data, ACCESS_WRITE);
    }
  }
}

static void store(VectorAccess *access) {
  write_data(access);
  if (access->wave->unwritten_load.op)
    gt_keep_undefined(access->wave, access->op, &access->addresses);
}

void gt_sim_store(Wave *wave, const Op *op) {
  VectorAccess access;
  begin(&access, wave, op);
  gt_check_stored_data(wave, op, access.addresses.in_global);
  if (!access.addresses.goes_by_dwords) {
    store(&access);
    finish(&access);
    return;
  }
  for (unsigned i = 0; i < op->desc->bytes / 4; i++) {
    Op part = dword_of(op, i);
    begin(&access, wave, &part);
    store(&access);
  }
}

/* Returns the old value. The expected one follows the data: in the same tuple, or in LDS as the
 * next operand. */
static uint64_t update(VectorAccess *access, unsigned lane, unsigned element) {
  const Op *op = access->op;
  const McOperand *uses = &op->inst.uses[data_use(op->desc) + element];
  unsigned bytes = op->desc->bytes, offset = element_offset(op, element);
  uint32_t words[MAX_LANE_DWORDS] = {0};
  read_data(access->wave, uses, lane, words);
  if (op->desc->unit == UNIT_LDS && op->inst.num_uses > 2)
    read_data(access->wave, uses + 1, lane, words + bytes / 4);
  uint64_t data = 0, expected = 0, old[MAX_LANE_DWORDS / 2] = {0};
  memcpy(&data, words, bytes);
  memcpy(&expected, words + bytes / 4, bytes);
  read_element(access, lane, element, old, ACCESS_ATOMIC_READ);
  uint64_t updated[MAX_LANE_DWORDS / 2] = {
      gt_atomic_rows[op->desc->atomic](old[0], data, expected)};
  copy(access, lane, offset, updated, ACCESS_ATOMIC_WRITE);
  return old[0];
}

/* What it leaves in memory counts as written, so it cannot wait until the value is used. */
static void report_unwritten_update(const VectorAccess *access) {
  const Wave *wave = access->wave;
  unsigned lane = count_trailing_zeros(access->unwritten[0]);
  if (is_allowed(&wave->state, GPUTD_SIM_ALLOW_UNDEFINED) ||
      !gt_is_new_finding(&wave->state, FINDING(UNINITIALIZED, NO_LANE)))
    return;
  Text place = {.arena = &wave->dispatch->launch->run_arena};
  gt_describe_address(wave, access->addresses.of_lane[lane], access->addresses.in_lds >> lane & 1,
                      &place);
  gt_report(&wave->state, FINDING(UNINITIALIZED, lane), "updates %s, which was never written",
            place.data);
}

void gt_sim_atomic(Wave *wave, const Op *op) {
  size_t dwords = op->desc->bytes / 4;
  VectorAccess access;
  begin(&access, wave, op);
  gt_check_stored_data(wave, op, access.addresses.in_global);
  if (access.addresses.in_global)
    gt_await_turn(&wave->state);
  check_read_races(&access);
  LaneData results;
  FOR_EACH_LANE (lane, wave->exec) {
    for (unsigned element = 0; element < num_elements(op->desc); element++) {
      uint64_t old = update(&access, lane, element);
      for (size_t i = 0; i < dwords; i++)
        results.dwords[(element * dwords + i) * MAX_LANES + lane] = (uint32_t)(old >> 32 * i);
    }
  }
  bool only_replaces = op->desc->atomic == ATOMIC_swap_b32 || op->desc->atomic == ATOMIC_swap_b64;
  if (access.unwritten[0] && !only_replaces)
    report_unwritten_update(&access);
  for (unsigned i = 0; i < MAX_LANE_DWORDS; i++)
    results.unwritten[i] = only_replaces ? access.unwritten[i] : 0;
  gt_write_loaded(wave, &op->inst.defs[0], &results);
  finish(&access);
}
