/* Buffer descriptors: their addresses and their range checks.
 * The scalar offset counts against a raw buffer's size, as the manuals say and as was measured on
 * gfx950 for ROCm/rocm-systems#10928, though LLVM's intrinsics say that it does not. */
#include "sim/amdgcn/memory/address.h"
#include "target/properties.h"

/* Positions in a descriptor's last dword. */
enum {
  FORMAT_SHIFT = 12,
  ELEMENT_SIZE_SHIFT = 19,
  INDEX_STRIDE_SHIFT = 21,
  ADD_LANE_SHIFT = 23,
  RANGE_CHECK_SHIFT = 28
};
enum { STRIDE_BITS = 14 };
/* OOB_SELECT */
enum { CHECKS_INDEX_AND_OFFSET, CHECKS_INDEX, CHECKS_NOTHING, CHECKS_BYTES };

static unsigned swizzle_bytes(const gputd_subtarget *st, uint64_t low, uint32_t last) {
  if (has_wide_buffer_swizzle(st))
    return low >> 62 ? 2U << (low >> 62) : 0;
  if (!(low >> 63))
    return 0;
  return descriptor_has_element_size(st) ? 2U << (last >> ELEMENT_SIZE_SHIFT & 3) : 4;
}

/* Before gfx10, a descriptor has the format's two parts in the other order than an instruction. */
static unsigned format_number(const gputd_subtarget *st, uint32_t last) {
  unsigned bits = last >> FORMAT_SHIFT & 127;
  if (has_unified_buffer_formats(st))
    return has_fewer_buffer_formats(st) ? bits & 63 : bits;
  return bits >> 3 | (bits & 7) << 4;
}

BufferDescriptor gt_read_buffer_descriptor(Wave *wave, const McOperand *operand) {
  McOperand half = mc_register(operand->reg, 2);
  uint64_t low = defined_scalar(wave, &half, "a buffer descriptor");
  half.reg += 2;
  uint64_t high = defined_scalar(wave, &half, "a buffer descriptor");
  uint32_t last = (uint32_t)(high >> 32);
  return (BufferDescriptor){.base = low & low_mask(48),
                            .stride = low >> 48 & low_mask(STRIDE_BITS),
                            .num_records = (uint32_t)high,
                            .index_stride = 8U << (last >> INDEX_STRIDE_SHIFT & 3),
                            .swizzle_bytes = (uint8_t)swizzle_bytes(wave->st, low, last),
                            .adds_lane = last >> ADD_LANE_SHIFT & 1,
                            .range_check = last >> RANGE_CHECK_SHIFT & 3,
                            .format = (uint8_t)format_number(wave->st, last),
                            .selects = last & low_mask(FORMAT_SHIFT)};
}

void gt_scratch_descriptor(const Dispatch *dispatch, uint32_t words[4]) {
  uint32_t index_stride = count_trailing_zeros(dispatch->launch->st.wave_size / 8);
  words[0] = (uint32_t)dispatch->scratch_address;
  words[1] = (uint32_t)(dispatch->scratch_address >> 32) | 1U << 31;
  words[2] = UINT32_MAX;
  words[3] = index_stride << INDEX_STRIDE_SHIFT | 1U << ADD_LANE_SHIFT;
}

/* Older chips choose the check by the access. */
static unsigned range_check_of(const gputd_subtarget *st, const BufferDescriptor *buffer,
                               bool has_index) {
  bool is_swizzled_structure = buffer->swizzle_bytes && buffer->stride;
  if (descriptor_selects_range_check(st)) {
    bool checks_structure = has_wide_buffer_swizzle(st) && is_swizzled_structure;
    return buffer->range_check == CHECKS_BYTES && checks_structure ? CHECKS_INDEX_AND_OFFSET
                                                                   : buffer->range_check;
  }
  if (!buffer->stride || (records_count_bytes(st) && !is_swizzled_structure))
    return CHECKS_BYTES;
  if (!range_check_needs_index(st))
    return CHECKS_INDEX;
  return buffer->adds_lane ? CHECKS_NOTHING : has_index ? CHECKS_INDEX : CHECKS_BYTES;
}

typedef struct BufferPlace {
  uint64_t index, offset;
  uint64_t distance; /* From the base, in bytes. */
} BufferPlace;

static bool is_inside(const BufferDescriptor *buffer, unsigned check, BufferPlace place,
                      unsigned bytes) {
  switch (check) {
  case CHECKS_INDEX_AND_OFFSET:
    return place.index < buffer->num_records && place.offset + bytes <= buffer->stride;
  case CHECKS_INDEX:
    return place.index < buffer->num_records;
  case CHECKS_NOTHING:
    return buffer->num_records != 0;
  default:
    return place.distance + bytes <= buffer->num_records;
  }
}

static uint64_t distance_of(const BufferDescriptor *buffer, uint64_t index, uint64_t offset) {
  uint64_t size = buffer->swizzle_bytes, run = buffer->index_stride;
  if (!size)
    return index * buffer->stride + offset;
  return (index / run * buffer->stride + align_down(offset, size)) * run + index % run * size +
         offset % size;
}

void gt_find_in_buffer(Wave *wave, const Op *op, const BufferDescriptor *buffer, unsigned bytes,
                       Addresses *addresses) {
  const McInst *inst = &op->inst;
  uint32_t scalar_offset = (uint32_t)defined_scalar(wave, &inst->uses[2], "an address");
  bool has_index = inst->flags & MC_IDXEN;
  bool is_one_element =
      op->desc->atomic || op->desc->kind == KIND_FORMATTED || op->desc->kind == KIND_TYPED;
  bool has_dwords = bytes > 4 && !is_one_element;
  unsigned check = range_check_of(wave->st, buffer, has_index);
  addresses->goes_by_dwords = has_dwords && buffer->swizzle_bytes;
  FOR_EACH_LANE (lane, wave->exec) {
    uint64_t value = lane_value(wave, &inst->uses[0], lane);
    BufferPlace place = {
        .index = (has_index ? (uint32_t)value : 0) + (buffer->adds_lane ? lane : 0),
        .offset = (uint32_t)((has_index ? value >> 32 : value) + (uint32_t)inst->imm)};
    place.distance = scalar_offset + distance_of(buffer, place.index, place.offset);
    addresses->of_lane[lane] = (buffer->base + place.distance) & low_mask(48);
    if (is_inside(buffer, check, place, bytes))
      addresses->in_global |= UINT64_C(1) << lane;
    else if (has_dwords && is_inside(buffer, check, place, 4))
      addresses->goes_by_dwords = true;
  }
}
