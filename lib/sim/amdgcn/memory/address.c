/* The addressing modes. The hardware interleaves the lanes' scratch by dwords. Here each lane's is
 * kept whole, and an address counts as scratch only if it starts from the wave's own base. */
#include "sim/amdgcn/memory/address.h"

#include "target/properties.h"

enum { OLD_FLAT_SCRATCH_UNIT = 256 };

static uint64_t scratch_base(const Wave *wave) {
  return wave->dispatch->scratch_address + scratch_wave_offset(wave);
}

/* gfx7 and gfx8 give a size and an offset, and later chips an address. */
static void check_flat_scratch(Wave *wave) {
  unsigned reg = gt_mc_flat_scratch_reg(wave->st);
  bool is_set_up = gt_has_feature(wave->st, FEATURE_ARCHITECTED_FLAT_SCRATCH);
  uint64_t value = reg ? read_sgprs(wave, reg, 2).bits : wave->flat_scratch;
  if (gt_has_feature(wave->st, FEATURE_FLAT_SCRATCH_INSTS))
    is_set_up |= value == scratch_base(wave);
  else
    is_set_up |= (value >> 32) * OLD_FLAT_SCRATCH_UNIT == scratch_wave_offset(wave) &&
                 (uint32_t)value == wave->dispatch->scratch_bytes;
  if (!is_set_up)
    gt_fault(&wave->state, NO_LANE, "uses scratch, and FLAT_SCRATCH does not point at its own");
}

static void find_flat(Wave *wave, const McInst *inst, Addresses *addresses) {
  FOR_EACH_LANE (lane, wave->exec) {
    /* The aperture is chosen before the offset is added. */
    uint64_t base = lane_value(wave, &inst->uses[0], lane), aperture = base >> 32 << 32;
    uint64_t *set = aperture == SHARED_APERTURE    ? &addresses->in_lds
                    : aperture == PRIVATE_APERTURE ? &addresses->in_scratch
                                                   : &addresses->in_global;
    *set |= UINT64_C(1) << lane;
    uint64_t address = base + (uint64_t)inst->imm;
    addresses->of_lane[lane] = set == &addresses->in_global ? address : (uint32_t)address;
  }
  if (!addresses->in_scratch)
    return;
  check_flat_scratch(wave);
  const InstDesc *desc = desc_of(inst);
  int lane = (int)count_trailing_zeros(addresses->in_scratch);
  if (desc->bytes > 4 && desc->atomic && wide_flat_atomics_miss_scratch(wave->st))
    gt_fault(&wave->state, lane, "points at scratch, where a flat atomic of 64 bits does nothing");
  if (desc->bytes > 4 && !wide_flat_accesses_reach_scratch(wave->st) &&
      !is_allowed(&wave->state, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS))
    gt_fault(&wave->state, lane, "points at scratch, where %s moves one dword at a time",
             wave->st->name);
}

static void add_to_lanes(Wave *wave, const McInst *inst, uint64_t base, uint64_t mask,
                         Addresses *addresses) {
  static const uint32_t zeros[MAX_LANES];
  const McOperand *vector = &inst->uses[0];
  const uint32_t *low = vector->kind == MC_REG ? lanes_of(wave, vector->reg) : zeros;
  const uint32_t *high = vector->kind == MC_REG && vector->dwords > 1 ? low + MAX_LANES : zeros;
  uint64_t *restrict of_lane = addresses->of_lane;
  for (size_t lane = 0; lane < (wave->exec >> 32 ? 64U : 32U); lane++)
    of_lane[lane] = (base + (low[lane] | (uint64_t)high[lane] << 32)) & mask;
}

/* Some chips check a base against the bounds before they add an offset to it. */
static void require_unsigned_base(const Wave *wave, const McOperand *vector, uint64_t scalar) {
  FOR_EACH_LANE (lane, wave->exec) {
    if ((lane_value(wave, vector, lane) | scalar) >> 31)
      gt_fault(&wave->state, (int)lane, "has a negative base, which is out of bounds on %s",
               wave->st->name);
  }
}

static void find_in_scratch(Wave *wave, const McInst *inst, Addresses *addresses) {
  check_flat_scratch(wave);
  uint64_t base = defined_scalar(wave, &inst->uses[1], "an address");
  if (!scratch_base_is_signed(wave->st))
    require_unsigned_base(wave, &inst->uses[0], base);
  addresses->in_scratch = wave->exec;
  add_to_lanes(wave, inst, base + (uint64_t)inst->imm, UINT32_MAX, addresses);
}

static void find_in_scratch_buffer(Wave *wave, const McInst *inst, uint64_t start,
                                   Addresses *addresses) {
  unsigned wave_size = wave->st->wave_size;
  int64_t distance = (int64_t)(start - scratch_base(wave));
  if (distance < 0 || distance > UINT32_MAX || distance % (4 * (int64_t)wave_size))
    gt_fault(&wave->state, NO_LANE,
             "uses a scratch descriptor and offset that do not point at its own scratch");
  if (!scratch_buffer_base_wraps(wave->st))
    require_unsigned_base(wave, &inst->uses[0], 0);
  addresses->in_scratch = wave->exec;
  add_to_lanes(wave, inst, (uint64_t)(distance / wave_size + inst->imm), UINT32_MAX, addresses);
}

/* The stride applies only to the lane's number, and no manual says what a swizzle does. llc 22 puts
 * negative bases in the descriptor, whose upper bits fall on both. */
static void find_addr64(Wave *wave, const McInst *inst, BufferDescriptor buffer, uint64_t start,
                        Addresses *addresses) {
  if (buffer.swizzle_bytes && !is_allowed(&wave->state, GPUTD_SIM_ALLOW_LLVM_22_HAZARDS))
    gt_fault(&wave->state, NO_LANE, "has a 64-bit address, and a descriptor that swizzles");
  addresses->in_global = wave->exec;
  add_to_lanes(wave, inst, start + (uint64_t)inst->imm, low_mask(48), addresses);
  if (buffer.adds_lane)
    FOR_EACH_LANE (lane, wave->exec)
      addresses->of_lane[lane] += lane * buffer.stride;
}

static void find_in_buffer(Wave *wave, const Op *op, Addresses *addresses) {
  const McInst *inst = &op->inst;
  BufferDescriptor buffer = gt_read_buffer_descriptor(wave, &inst->uses[1]);
  uint64_t start = buffer.base + (uint32_t)defined_scalar(wave, &inst->uses[2], "an address");
  bool is_scratch = buffer.swizzle_bytes && buffer.adds_lane && !buffer.stride &&
                    buffer.index_stride == wave->st->wave_size && !(inst->flags & MC_IDXEN);
  if (inst->flags & MC_ADDR64)
    find_addr64(wave, inst, buffer, start, addresses);
  else if (is_scratch)
    find_in_scratch_buffer(wave, inst, start, addresses);
  else
    gt_find_in_buffer(wave, op, &buffer, op->desc->bytes, addresses);
}

/* For an access that has no vector address. */
static void add_lane_numbers(Wave *wave, const InstDesc *desc, Addresses *addresses) {
  uint64_t base = desc->space == SPACE_LDS ? (uint16_t)defined_m0(wave, "an address") : 0;
  FOR_EACH_LANE (lane, wave->exec) {
    addresses->of_lane[lane] += base + lane * desc->bytes;
  }
}

void gt_find_addresses(Wave *wave, const Op *op, Addresses *addresses) {
  const McInst *inst = &op->inst;
  uint64_t offset = op->desc->kind == KIND_TWO_ADDRESSES ? 0 : (uint64_t)inst->imm;
  addresses->in_global = addresses->in_lds = addresses->in_scratch = 0;
  addresses->goes_by_dwords = false;
  if (!wave->exec)
    return;
  require_defined_lanes(wave, &inst->uses[0], "an address");
  switch (op->desc->space) {
  case SPACE_FLAT:
    find_flat(wave, inst, addresses);
    break;
  case SPACE_GLOBAL:
    addresses->in_global = wave->exec;
    add_to_lanes(wave, inst, defined_scalar(wave, &inst->uses[1], "an address") + offset,
                 UINT64_MAX, addresses);
    break;
  case SPACE_SCRATCH:
    find_in_scratch(wave, inst, addresses);
    break;
  case SPACE_LDS:
    if (!lds_checks_base_and_offset(wave->st))
      require_unsigned_base(wave, &inst->uses[0], 0);
    addresses->in_lds = wave->exec;
    add_to_lanes(wave, inst, offset, UINT32_MAX, addresses);
    break;
  default:
    find_in_buffer(wave, op, addresses);
  }
  if (op->desc->kind == KIND_BY_LANE)
    add_lane_numbers(wave, op->desc, addresses);
}
