/* Scalar loads, stores and atomics. A store is seen at once, as if the cache wrote through. */
#include "sim/amdgcn/alu/rows.h"
#include "sim/amdgcn/memory/access.h"

enum { MAX_SCALAR_DWORDS = 16, USE_DATA = 2 };

typedef struct ScalarAccess {
  uint64_t address;
  unsigned bytes; /* Those within a buffer's range. */
} ScalarAccess;

static ScalarAccess locate(Wave *wave, const Op *op) {
  const McInst *inst = &op->inst;
  unsigned bytes = op->desc->bytes;
  uint64_t offset = defined_scalar(wave, &inst->uses[1], "an address") + (uint64_t)inst->imm;
  if (op->desc->space != SPACE_BUFFER)
    return (ScalarAccess){defined_scalar(wave, &inst->uses[0], "an address") + offset, bytes};
  BufferDescriptor buffer = gt_read_buffer_descriptor(wave, &inst->uses[0]);
  uint64_t size = (uint64_t)buffer.num_records * MAX(buffer.stride, 1);
  return (ScalarAccess){buffer.base + offset,
                        offset < size ? (unsigned)MIN(size - offset, bytes) : 0};
}

/* Compilers widen a scalar load within its alignment, since that cannot reach another page. What it
 * gets from beyond the buffer is undefined. Returns how many bytes are inside. */
static unsigned load_bytes(Wave *wave, uint64_t address, void *data, unsigned bytes) {
  Memory *memory = &wave->dispatch->launch->memory;
  check_alignment(wave, NO_LANE, address, MIN(bytes, 4));
  if (wave->state.recording)
    gt_record_scalar_read(wave->state.recording, address);
  unsigned least = address % bytes ? bytes : 1;
  for (unsigned inside = bytes; inside >= least; inside--)
    if (gt_memory_copy(memory, address, data, inside, false))
      return inside;
  gt_report_refusal(&wave->state, NO_LANE, address, bytes, false);
  return bytes;
}

/* A bit for each dword that nothing has written. */
static unsigned unwritten_dwords(Wave *wave, uint64_t address, unsigned bytes) {
  MemorySpan span = gt_memory_span(&wave->dispatch->launch->memory, address, false);
  unsigned found = 0;
  for (unsigned i = 0; span.written && i < bytes && span_holds(&span, address + i, 1); i += 4)
    found |= (unsigned)is_unwritten(span, address + i) << i / 4;
  if (found)
    gt_note_unwritten_load(wave, address + 4 * (uint64_t)count_trailing_zeros(found), false);
  return found;
}

void gt_sim_scalar_load(Wave *wave, const Op *op) {
  const McOperand *def = &op->inst.defs[0];
  ScalarAccess access = locate(wave, op);
  unsigned bytes = op->desc->bytes;
  uint32_t data[MAX_SCALAR_DWORDS] = {0};
  if (access.bytes)
    gt_check_scalar_races(wave, access.address, access.bytes);
  if (op->desc->space == SPACE_BUFFER)
    for (unsigned i = 0; i < access.bytes; i += 4)
      load_bytes(wave, access.address + i, &data[i / 4], MIN(bytes, 4));
  else
    bytes = load_bytes(wave, access.address, data, bytes);
  data[0] = extended(op->desc, data[0]);
  unsigned unwritten = unwritten_dwords(wave, access.address, access.bytes);
  for (unsigned i = 0; i < def->dwords && def->reg != REG_NULL; i++) {
    bool is_defined = 4 * i < bytes && !(unwritten >> i & 1);
    write_sgprs(wave, def->reg + i, 1, (ScalarValue){data[i], is_defined ? 0 : UINT32_MAX});
  }
  if (op->may_poll)
    gt_note_poll(&wave->state, access.address, data[0], wave->clock);
}

static uint64_t data_at(Wave *wave, const Op *op, unsigned first, unsigned dwords) {
  unsigned reg = op->inst.uses[USE_DATA].reg;
  McOperand part = mc_register(reg == REG_NULL ? reg : reg + first, dwords);
  return defined_scalar(wave, &part, "its data");
}

void gt_sim_scalar_store(Wave *wave, const Op *op) {
  ScalarAccess access = locate(wave, op);
  check_alignment(wave, NO_LANE, access.address, 4);
  for (unsigned i = 0; i < access.bytes / 4; i++) {
    uint32_t word = (uint32_t)data_at(wave, op, i, 1);
    gt_check_scalar_write(wave, access.address + 4 * (uint64_t)i, &word);
    copy_memory(wave, NO_LANE, access.address + 4 * (uint64_t)i, &word, 4, true);
  }
}

void gt_sim_scalar_atomic(Wave *wave, const Op *op) {
  ScalarAccess access = locate(wave, op);
  unsigned bytes = op->desc->bytes, dwords = bytes / 4;
  uint64_t old = 0,
           expected = is_compare_and_swap(op->desc) ? data_at(wave, op, dwords, dwords) : 0;
  if (access.bytes == bytes) {
    check_alignment(wave, NO_LANE, access.address, bytes);
    gt_await_turn(&wave->state);
    gt_check_scalar_write(wave, access.address, NULL);
    copy_memory(wave, NO_LANE, access.address, &old, bytes, false);
    uint64_t updated =
        gt_atomic_rows[op->desc->atomic](old, data_at(wave, op, 0, dwords), expected);
    copy_memory(wave, NO_LANE, access.address, &updated, bytes, true);
  }
  if (op->inst.num_defs)
    write_scalar(wave, &op->inst.defs[0], (ScalarValue){old, 0});
}
