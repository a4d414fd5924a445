/* Copies between registers, and to and from spill slots. */
#include "backend/amdgcn/lower/lower.h"
#include "target/properties.h"

static bool is_agpr(Operand operand) {
  return !operand.value && operand.reg >= REG_AGPR0;
}

static Operand staging_vgpr(const Lowerer *l, unsigned index) {
  assert(index < STAGING_VGPRS);
  return physical(l->first_staging + index, 1);
}

/* One dword, of which at least one end is an AGPR. */
static void move_accumulator(Lowerer *l, Operand to, Operand from) {
  assert(to.dwords == 1 && (is_agpr(to) || is_agpr(from)));
  if (!is_agpr(to)) {
    PUT(l, AMD_v_accvgpr_read_b32, to, from);
  } else if (is_agpr(from) && has_opcode(l->fn, AMD_v_accvgpr_mov_b32)) {
    PUT(l, AMD_v_accvgpr_mov_b32, to, from);
  } else if (from.value ? immediate_kind(l->fn, from, TYPE_B32) == IMMEDIATE_INLINE
                        : is_vector_reg(from.reg) && !is_agpr(from)) {
    PUT(l, AMD_v_accvgpr_write_b32, to, from);
  } else {
    gt_put_move(l, staging_vgpr(l, 0), from);
    PUT(l, AMD_v_accvgpr_write_b32, to, staging_vgpr(l, 0));
  }
}

/* Whether one instruction moves both dwords. */
static bool moves_as_pair(const Lowerer *l, Operand to, Operand from) {
  if (to.reg % 2 || (is_vector_reg(to.reg) && !has_opcode(l->fn, AMD_v_mov_b64)))
    return false;
  if (!is_constant(from.value))
    return from.reg % 2 == 0;
  return immediate_kind(l->fn, from, TYPE_B64) == IMMEDIATE_INLINE;
}

void gt_put_move(Lowerer *l, Operand to, Operand from) {
  bool to_vector = is_vector_reg(to.reg);
  assert_from_passes(l->fn, to_vector || from.value || !is_vector_reg(from.reg));
  if (is_agpr(to) || is_agpr(from)) {
    for (unsigned i = 0; i < to.dwords; i++)
      move_accumulator(l, gt_slice(l->fn, to, i, 1), gt_slice(l->fn, from, i, 1));
    return;
  }
  if (to.dwords == 2 && moves_as_pair(l, to, from)) {
    PUT(l, to_vector ? AMD_v_mov_b64 : AMD_s_mov_b64, to, from);
    return;
  }
  for (unsigned i = 0; i < to.dwords; i++)
    PUT(l, to_vector ? AMD_v_mov_b32 : AMD_s_mov_b32, gt_slice(l->fn, to, i, 1),
        gt_slice(l->fn, from, i, 1));
}

static void swap_scalars(Lowerer *l, Operand x, Operand y) {
  Operand spare = physical(l->temporary, 1);
  gt_put_move(l, spare, x);
  gt_put_move(l, x, y);
  gt_put_move(l, y, spare);
  release_temporary(l);
}

void gt_put_swap(Lowerer *l, unsigned a, unsigned b) {
  assert(a != b);
  Operand x = physical(a, 1), y = physical(b, 1);
  if (!is_vector_reg(a)) {
    swap_scalars(l, x, y);
  } else if (is_agpr(x) || is_agpr(y)) {
    gt_put_move(l, staging_vgpr(l, 0), x);
    gt_put_move(l, staging_vgpr(l, 1), y);
    gt_put_move(l, x, staging_vgpr(l, 1));
    gt_put_move(l, y, staging_vgpr(l, 0));
  } else if (has_opcode(l->fn, AMD_v_swap_b32)) {
    append_swap(l->fn, l->block, machine_op(AMD_v_swap_b32), x, y);
  } else {
    PUT(l, AMD_v_xor_b32, x, x, y);
    PUT(l, AMD_v_xor_b32, y, x, y);
    PUT(l, AMD_v_xor_b32, x, x, y);
  }
}

static void put_steps(Lowerer *l, unsigned count) {
  for (const CopyStep *step = l->copy->steps, *end = step + count; step < end; step++) {
    if (step->swaps) {
      gt_put_swap(l, step->to, step->from);
      continue;
    }
    Operand to = physical(step->to, 2), from = physical(step->from, 2);
    bool pairs = step + 1 < end && !step[1].swaps && step[1].to == step->to + 1 &&
                 step[1].from == step->from + 1 && moves_as_pair(l, to, from);
    to.dwords = from.dwords = pairs ? 2 : 1;
    gt_put_move(l, to, from);
    if (pairs)
      step++;
  }
}

/* Constants come second, once their registers have been read. */
void gt_lower_copy(Lowerer *l, const Inst *inst) {
  for (CopyPart part = before_copy_parts(inst); next_copy_part(inst, &part);)
    for (unsigned i = 0; !is_constant(part.use->value) && i < part.dwords; i++)
      add_copy(l->copy, part.def->reg + part.in_def + i, part.use->reg + part.in_use + i);
  put_steps(l, gt_sequence_copies(l->copy));
  for (CopyPart part = before_copy_parts(inst); next_copy_part(inst, &part);)
    if (is_constant(part.use->value) && !is_undefined(part.use->value))
      gt_put_move(l, physical(part.def->reg + part.in_def, part.dwords),
                  gt_slice(l->fn, *part.use, part.in_use, part.dwords));
}

/* Spills */

void gt_put_lane_access(Lowerer *l, bool stores, unsigned sgpr, uint32_t slot) {
  unsigned lanes = l->fn->st->wave_size;
  if (slot >= l->fn->lane_slots)
    gt_fail_in(l->fn, GPUTD_ERROR_INTERNAL, "it has no lane for slot %u", slot);
  Operand scalar = physical(sgpr, 1), lane = immediate(l->fn, 1, slot % lanes);
  Operand holder = physical(l->holders.items[slot / lanes], 1);
  if (stores)
    PUT(l, AMD_v_writelane_b32, holder, scalar, lane, holder);
  else
    PUT(l, AMD_v_readlane_b32, scalar, holder, lane);
}

/* A buffer's scalar offset is added after the lanes are interleaved. */
static Operand scalar_offset(const Lowerer *l, int32_t bytes) {
  Function *fn = l->fn;
  return immediate(fn, 1, (uint64_t)bytes * (has_scratch_instructions(fn) ? 1 : fn->st->wave_size));
}

/* A kernel's frame starts at 0. The scalar operand for an address that is `distance` further. */
static Operand kernel_base(Lowerer *l, int32_t distance) {
  const Function *fn = l->fn;
  if (!distance && (!has_scratch_instructions(fn) || has_absolute_scratch(fn->st)))
    return (Operand){0};
  Operand holder = physical(l->spare[CLASS_SGPR], 1);
  if (l->spill_base != distance)
    gt_put_move(l, holder, scalar_offset(l, distance));
  l->spill_base = distance;
  return holder;
}

/* A function has no SGPR to spare, so for a far slot its base goes there and back. */
static void move_base(Lowerer *l, Operand base, int32_t distance) {
  if (!is_absent(base) && distance)
    PUT(l, AMD_s_add_i32, base, base, scalar_offset(l, distance));
}

void gt_put_slot_access(Lowerer *l, bool stores, Operand vector, Operand base, uint32_t slot) {
  enum { BASE_STEP = 2048 }; /* Every chip's offset field reaches this far. */
  MemoryPath path = gt_memory_path(l->fn, GPUTD_SPACE_PRIVATE);
  for (unsigned done = 0, dwords; done < vector.dwords; done += dwords) {
    dwords = MIN(vector.dwords - done, path == PATH_BUFFER ? 1 : 4);
    unsigned opcode = gt_access_opcode(path, stores, 4 * dwords), count = 1;
    int32_t offset = 4 * (int32_t)(slot + done);
    int32_t distance =
        gt_mc_offset_fits(l->fn->st, opcode, offset) ? 0 : offset / BASE_STEP * BASE_STEP;
    Operand data = physical(vector.reg + done, dwords), uses[MAX_USES] = {0};
    if (path == PATH_BUFFER)
      uses[count++] = physical(REG_SGPR0, SCRATCH_DESCRIPTOR_DWORDS);
    uses[count++] = is_absent(base) ? kernel_base(l, distance) : base;
    if (stores)
      uses[count++] = data;
    move_base(l, base, distance);
    Inst *access = put(l, opcode, stores ? (Operand){0} : data, uses, count);
    access->offset = offset - distance;
    access->space = GPUTD_SPACE_PRIVATE;
    move_base(l, base, -distance);
  }
}

static void put_spill_access(Lowerer *l, bool stores, Operand vector, uint32_t slot) {
  gt_put_slot_access(l, stores, vector, l->fn->is_kernel ? (Operand){0} : frame_register(l->fn),
                     slot);
}

static void lower_scalar_spill(Lowerer *l, const Inst *inst) {
  for (unsigned i = 0; i < inst->operands->dwords; i++)
    gt_put_lane_access(l, inst->op == OP_SPILL, inst->operands->reg + i, inst->slot.first + i);
}

static void lower_accumulator_spill(Lowerer *l, const Inst *inst) {
  bool stores = inst->op == OP_SPILL;
  for (unsigned i = 0; i < inst->operands->dwords; i++) {
    Operand agpr = physical(inst->operands->reg + i, 1), staged = staging_vgpr(l, 0);
    if (stores)
      gt_put_move(l, staged, agpr);
    put_spill_access(l, stores, staged, inst->slot.first + i);
    if (!stores)
      gt_put_move(l, agpr, staged);
  }
}

void gt_lower_spill(Lowerer *l, const Inst *inst) {
  if (is_undefined(inst->operands->value))
    return;
  if (is_agpr(*inst->operands))
    lower_accumulator_spill(l, inst);
  else if (is_vector_reg(inst->operands->reg))
    put_spill_access(l, inst->op == OP_SPILL, *inst->operands, inst->slot.first);
  else
    lower_scalar_spill(l, inst);
}
