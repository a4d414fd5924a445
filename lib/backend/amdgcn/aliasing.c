/* Tells accesses apart by their constant distances from one address. Only the lower dwords are
 * compared: addresses that differ there differ anyway. */
#include "backend/amdgcn/machine.h"

typedef struct AccessExtent {
  Operand vector, scalar; /* Either may be absent. */
  Operand scalar_offset;  /* Of a buffer. */
  uint32_t offset, bytes;
} AccessExtent;

static Operand lower_dword(const Function *fn, Operand operand) {
  const Inst *tuple = defined_by(fn, operand.value, OP_COLLECT);
  return tuple && !operand.first ? *uses_of(tuple) : operand;
}

/* An offset that is too large for the instruction has been added to the address. */
static void undo_displacement(const Function *fn, AccessExtent *extent) {
  const Inst *sum = defined_by(fn, extent->vector.value, machine_op(AMD_v_add_co_u32));
  if (!sum || payload_of(sum)->modifiers || payload_of(sum)->extension)
    return;
  unsigned distance = is_constant(use_of(sum, 1)) ? 1 : 0;
  if (is_constant(use_of(sum, distance))) {
    extent->offset += (uint32_t)constant_value(fn, use_of(sum, distance));
    extent->vector = lower_dword(fn, uses_of(sum)[1 - distance]);
  }
}

/* Of a program's own buffer, as a row of bytes. */
static bool is_raw_access(const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  return desc && desc->space == SPACE_BUFFER && desc->kind == KIND_PLAIN &&
         desc->unit == UNIT_VMEM && inst->space == GPUTD_SPACE_GLOBAL &&
         !(inst->flags & GPUTD_VOLATILE) && inst->num_uses >= data_use(desc) &&
         !(payload_of(inst)->modifiers & (MC_IDXEN | MC_ADDR64));
}

/* The extent has no bytes unless this is a plain load or store at one address. */
static AccessExtent extent_of(const Function *fn, const Inst *inst) {
  const InstDesc *desc = inst_desc(inst);
  const Operand *use = uses_of(inst);
  if (is_raw_access(inst))
    return (AccessExtent){use[0], use[1], use[2], (uint32_t)inst->offset, desc->bytes};
  if (!desc || (desc->space != SPACE_GLOBAL && desc->space != SPACE_LDS) || desc->stride ||
      !inst->space || (inst->flags & GPUTD_VOLATILE) || inst->num_uses < data_use(desc))
    return (AccessExtent){0};
  AccessExtent extent = {.vector = lower_dword(fn, use[0]),
                         .scalar = desc->space == SPACE_GLOBAL ? use[1] : (Operand){0},
                         .offset = (uint32_t)inst->offset,
                         .bytes = desc->bytes};
  undo_displacement(fn, &extent);
  return extent;
}

static bool start_alike(Operand a, Operand b) {
  return a.value == b.value && a.first == b.first && a.reg == b.reg;
}

bool gt_amdgcn_are_apart(const Function *fn, const Inst *first, const Inst *second) {
  AccessExtent a = extent_of(fn, first), b = extent_of(fn, second);
  return a.bytes && b.bytes && first->space == second->space && start_alike(a.vector, b.vector) &&
         start_alike(a.scalar, b.scalar) && a.scalar.dwords == b.scalar.dwords &&
         start_alike(a.scalar_offset, b.scalar_offset) && b.offset - a.offset >= a.bytes &&
         a.offset - b.offset >= b.bytes;
}
