/* Loads, stores and atomics. Lanes take their turns in order. */
#include "sim/arithmetic.h"
#include "sim/races/races.h"
#include "sim/simt/wave.h"

#include <inttypes.h>

enum { MAX_ACCESS_BYTES = 16 };

/* Where one lane's access goes. */
typedef struct LaneAccess {
  MemoryKind memory;
  uint64_t address;
  uint64_t translated; /* In global memory: where the simulator has it, or 0. */
  unsigned lane, bytes;
  bool is_constant; /* It goes through a cache of its own. */
} LaneAccess;

static LaneAccess access_of(const Wave *wave, const McInst *line, const Lanes *address,
                            unsigned lane) {
  const InstDesc *row = line->pattern->row;
  LaneAccess access = {row->space,
                       address->of[lane],
                       0,
                       lane,
                       operation_of(line) == DO_STORE_MASKED ? 4 : row->bytes,
                       sched_info_of(wave->dispatch->isa, line->pattern)->pipe == PIPE_SMEM};
  if (row->flags & WIDE_ADDRESS)
    access.address += ((uint64_t)address[1].of[lane] << 32) + (uint64_t)(int64_t)line->imm;
  else
    access.address = (address->of[lane] << (row->flags & EXPORTS ? 2 : 0)) + (uint32_t)line->imm;
  if (access.memory == MEMORY_GENERIC) {
    uint64_t aperture = access.address >> 32;
    access.memory = aperture == LOCAL_APERTURE     ? MEMORY_LOCAL
                    : aperture == PRIVATE_APERTURE ? MEMORY_PRIVATE
                                                   : MEMORY_GLOBAL;
    access.address &= access.memory == MEMORY_GLOBAL ? UINT64_MAX : UINT32_MAX;
  }
  unsigned alignment =
      wave->dispatch->isa->st->aligned_accesses ? access.bytes : MIN(access.bytes, 4);
  if (access.address & (alignment - 1))
    gt_fault(&wave->state, (int)lane, "has the address 0x%" PRIx64 ", which is not aligned to %u",
             access.address, alignment);
  if (access.memory != MEMORY_LOCAL && access.memory != MEMORY_PRIVATE)
    access.translated = gt_translate(wave->dispatch, access.address);
  return access;
}

static void copy_private(const Wave *wave, LaneAccess access, void *data, AccessKind kind) {
  bool writes = is_write(kind);
  uint32_t size = wave->dispatch->listed->info.scratch_bytes;
  if (access.address + access.bytes > size)
    gt_report_out_of_bounds(&wave->state, access.lane, "private memory", size, access.address,
                            access.bytes, writes);
  record_lane(&wave->state, PATH_PRIVATE, access.lane, access.address, access.bytes, kind);
  copy_either_way(wave->private_memory + (size_t)access.lane * size + access.address, data,
                  access.bytes, writes);
}

static void copy_global(const Wave *wave, LaneAccess access, void *data, AccessKind kind) {
  bool writes = is_write(kind);
  Memory *memory = &wave->dispatch->launch->memory;
  uint64_t address = access.translated;
  if (!address)
    gt_fault(&wave->state, (int)access.lane, "%s at address 0x%" PRIx64 ", which is %s",
             writes ? "writes" : "reads", access.address,
             access.address < ARGUMENTS_ADDRESS ? "null or near it" : "in no buffer");
  if (!gt_memory_copy(memory, address, data, access.bytes, writes))
    gt_report_refusal(&wave->state, (int)access.lane, address, access.bytes, writes);
  if (wave->state.recording && access.is_constant)
    gt_record_scalar_read(wave->state.recording, address);
  else
    record_lane(&wave->state, PATH_GLOBAL, access.lane, address, access.bytes, kind);
}

static void copy(Wave *wave, LaneAccess access, void *data, AccessKind kind) {
  if (access.memory == MEMORY_LOCAL)
    gt_lds_copy(&wave->state, access.lane, (uint32_t)access.address, data, access.bytes, kind);
  else if (access.memory == MEMORY_PRIVATE)
    copy_private(wave, access, data, kind);
  else
    copy_global(wave, access, data, kind);
}

static uint64_t updated(Operation operation, uint64_t old, uint64_t value, uint64_t expected,
                        unsigned bits) {
  switch (operation) {
  case DO_ATOMIC_COMPARE_EXCHANGE:
    return old == expected ? value : old;
  case DO_ATOMIC_ADD:
    return old + value;
  case DO_ATOMIC_SUB:
    return old - value;
  case DO_ATOMIC_AND:
    return old & value;
  case DO_ATOMIC_OR:
    return old | value;
  case DO_ATOMIC_XOR:
    return old ^ value;
  case DO_ATOMIC_UMIN:
    return MIN(old, value);
  case DO_ATOMIC_UMAX:
    return MAX(old, value);
  case DO_ATOMIC_SMIN:
    return sign_extend(old, bits) < sign_extend(value, bits) ? old : value;
  case DO_ATOMIC_SMAX:
    return sign_extend(old, bits) > sign_extend(value, bits) ? old : value;
  case DO_ATOMIC_INC:
    return old >= value ? 0 : old + 1;
  case DO_ATOMIC_DEC:
    return !old || old > value ? value : old - 1;
  case DO_ATOMIC_FADD:
    return bits_of_float(float_of_bits((uint32_t)old) + float_of_bits((uint32_t)value));
  default:
    return value;
  }
}

static uint64_t number_in(const Lanes *source, LaneAccess access) {
  if (!source)
    return 0;
  return source->of[access.lane] |
         (access.bytes == 8 ? (uint64_t)source[1].of[access.lane] << 32 : 0);
}

static void update(Wave *wave, Operation operation, LaneAccess access, const Operands *operands,
                   void *result) {
  uint64_t old = 0;
  copy(wave, access, &old, ACCESS_ATOMIC_READ);
  uint64_t value = updated(operation, old, number_in(operands->sources[1], access),
                           number_in(operands->sources[2], access), 8 * access.bytes);
  copy(wave, access, &value, ACCESS_ATOMIC_WRITE);
  memcpy(result, &old, sizeof old);
}

/* Only the bytes that change are touched, so a buffer may end within the dword. */
static void store_masked(Wave *wave, LaneAccess access, const Lanes *data) {
  uint32_t set = data[0].of[access.lane], cleared = data[CHANNELS - 1].of[access.lane];
  for (unsigned i = 0; i < 4; i++, set >>= 8, cleared >>= 8) {
    if (!(uint8_t)(set | cleared))
      continue;
    LaneAccess part = access;
    part.bytes = 1;
    part.address += i;
    part.translated += access.translated ? i : 0;
    uint8_t byte = 0;
    if ((uint8_t)cleared != UINT8_MAX)
      copy(wave, part, &byte, ACCESS_READ);
    byte = (uint8_t)((byte & ~cleared) | set);
    copy(wave, part, &byte, ACCESS_WRITE);
  }
}

/* Each byte that it touches counts as a store of its own. */
static void check_masked_races(const Wave *wave, LaneAccesses accesses, const Lanes *data) {
  uint64_t lanes = accesses.lanes;
  accesses.bytes = 1;
  for (; accesses.offset < 4; accesses.offset++, accesses.shift += 8) {
    accesses.lanes = 0;
    FOR_EACH_LANE (lane, lanes) {
      if ((uint8_t)((data[0].of[lane] | data[CHANNELS - 1].of[lane]) >> accesses.shift))
        accesses.lanes |= UINT64_C(1) << lane;
    }
    gt_check_races(&wave->state, &accesses);
  }
}

/* No family here spells an atomic load or store differently from a plain one. */
static void check_races(const Wave *wave, const McInst *line, const Operands *operands,
                        const LaneAccess *lane_accesses) {
  Operation operation = operation_of(line);
  unsigned kind = is_atomic_operation(operation) ? UPDATES : operation == DO_LOAD ? READS : WRITES;
  uint64_t addresses[MAX_LANES], lds_lanes = 0, global_lanes = 0;
  FOR_EACH_LANE (lane, wave->active) {
    bool in_lds = lane_accesses[lane].memory == MEMORY_LOCAL;
    addresses[lane] = in_lds ? lane_accesses[lane].address : lane_accesses[lane].translated;
    if (in_lds)
      lds_lanes |= UINT64_C(1) << lane;
    else if (lane_accesses[lane].memory != MEMORY_PRIVATE)
      global_lanes |= UINT64_C(1) << lane;
  }
  if (kind == UPDATES && global_lanes)
    gt_await_turn(&wave->state);
  for (unsigned in_lds = 0; in_lds < 2; in_lds++) {
    LaneAccesses accesses = {.traits = kind | SUITS_GROUP | SUITS_DEVICE,
                             .in_lds = in_lds,
                             .skips_caches = true,
                             .site = wave->culprit,
                             .lanes = in_lds ? lds_lanes : global_lanes,
                             .addresses = addresses,
                             .bytes = line->pattern->row->bytes,
                             .data =
                                 kind == WRITES ? (const uint32_t *)operands->sources[1] : NULL};
    if (operation == DO_STORE_MASKED)
      check_masked_races(wave, accesses, operands->sources[1]);
    else if (accesses.lanes)
      gt_check_races(&wave->state, &accesses);
  }
}

void gt_access_memory(Wave *wave, const McInst *line, const Operands *operands) {
  Operation operation = operation_of(line);
  unsigned dwords = (unsigned)divide_up(line->pattern->row->bytes, 4);
  LaneAccess lane_accesses[MAX_LANES];
  FOR_EACH_LANE (lane, wave->active)
    lane_accesses[lane] = access_of(wave, line, operands->sources[0], (unsigned)lane);
  check_races(wave, line, operands, lane_accesses);
  FOR_EACH_LANE (lane, wave->active) {
    LaneAccess access = lane_accesses[lane];
    uint32_t data[MAX_ACCESS_BYTES / 4] = {0};
    for (unsigned i = 0; operation == DO_STORE && i < dwords; i++)
      data[i] = operands->sources[1][i].of[lane];
    if (operation == DO_STORE_MASKED)
      store_masked(wave, access, operands->sources[1]);
    else if (operation == DO_LOAD || operation == DO_STORE)
      copy(wave, access, data, operation == DO_LOAD ? ACCESS_READ : ACCESS_WRITE);
    else
      update(wave, operation, access, operands, data);
    for (unsigned i = 0; i < line->pattern->result_dwords; i++)
      operands->result[i].of[lane] = data[i];
  }
}
