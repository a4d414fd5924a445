/* Building accesses to buffers. Values travel as dwords wherever the alignment allows it. */
#include "ir/buffers.h"

#include "ir/build/building.h"

bool gputd_module_has_buffers(const gputd_module *module) {
  return module && module->target->driver;
}

static void require_buffers(const Function *fn) {
  if (!gputd_module_has_buffers(fn->module))
    gt_fail_in(fn, GPUTD_ERROR_UNSUPPORTED, "%s has no buffer descriptors", fn->st->name);
}

void gputd_build_buffer_descriptor(gputd_kernel *kernel, gputd_value address, gputd_value size,
                                   gputd_value *descriptor) {
  if (descriptor)
    memset(descriptor, 0, BUFFER_DESCRIPTOR_DWORDS * sizeof *descriptor);
  GUARD_KERNEL(kernel, );
  require_buffers(kernel);
  require(kernel,
          descriptor && checked_bits(kernel, address) == 64 && checked_bits(kernel, size) == 32,
          "a descriptor needs an address of 64 bits, a size of 32, and room for four dwords");
  Emitter *e = open_builder(kernel);
  descriptor[0] = low_half(e, address);
  descriptor[1] = op2k(e, OP_AND, high_half(e, address), UINT16_MAX); /* Above it is the stride. */
  descriptor[2] = size;
  descriptor[3] = dword(e, kernel->module->target->driver->buffer_format(kernel->st));
}

/* A caller's access. */
typedef struct Transfer {
  const Value *descriptor;
  Value offset;
  uint32_t alignment;
  unsigned flags, bits, count;
} Transfer;

static void check_transfer(const Function *fn, const Transfer *t) {
  require_buffers(fn);
  require(fn, t->descriptor && checked_bits(fn, t->offset) == 32,
          "a buffer needs a descriptor, and an offset of 32 bits");
  for (unsigned i = 0; i < BUFFER_DESCRIPTOR_DWORDS; i++)
    require(fn, checked_bits(fn, t->descriptor[i]) == 32, "a descriptor has four dwords");
  require(fn, is_power_of_two(t->bits) && t->bits >= 8 && t->bits <= 64,
          "memory holds no values of %u bits", t->bits);
  require(fn, t->count >= 1 && t->count <= MAX_ACCESS_VALUES, "an access cannot move %u values",
          t->count);
  require(fn, is_power_of_two(t->alignment) && t->alignment >= MIN(t->bits / 8, 4),
          "values of %u bits in a buffer cannot have an alignment of %u", t->bits, t->alignment);
  require(fn, !(t->flags & ~(unsigned)ACCESS_FLAGS), "unknown flags 0x%x", t->flags);
}

/* The instruction for the bytes from `position` on. Returns how many values it has. */
static unsigned plan_piece(Function *fn, const Transfer *t, unsigned position,
                           BufferAccess *piece) {
  unsigned left = t->count * t->bits / 8 - position;
  *piece = (BufferAccess){.base = op2k(open_builder(fn), OP_IADD, t->offset, position),
                          .flags = (uint16_t)t->flags,
                          .alias_class = fn->alias_class,
                          .align_log2 = (uint8_t)count_trailing_zeros(t->alignment | position)};
  if (t->flags & GPUTD_VOLATILE)
    piece->flags &= (uint16_t)~GPUTD_INVARIANT;
  memcpy(piece->descriptor, t->descriptor, sizeof piece->descriptor);
  piece->bytes = (uint8_t)(1U << MIN(MIN(piece->align_log2, bit_length(left) - 1), 2));
  return piece->bytes == 4 ? MIN(left / 4, MAX_BUFFER_DWORDS) : 1;
}

/* Gives the values that lie in one loaded dword, word or byte. */
static void unpack(Emitter *e, const Transfer *t, unsigned position, unsigned bytes, Value loaded,
                   Value *results) {
  Value *result = &results[position * 8 / t->bits];
  if (t->bits == 64) {
    *result = position % 8 ? pack(e, *result, loaded) : loaded;
    return;
  }
  for (unsigned shift = 0; shift < 8 * bytes; shift += t->bits)
    *result++ = convert(e, OP_TRUNC, t->bits, op2k(e, OP_LSHR, loaded, shift));
}

void gputd_build_buffer_load(gputd_kernel *kernel, const gputd_value *descriptor,
                             gputd_value offset, uint32_t alignment, unsigned flags, unsigned bits,
                             unsigned count, gputd_value *results) {
  if (results && count <= MAX_ACCESS_VALUES)
    memset(results, 0, count * sizeof *results);
  GUARD_KERNEL(kernel, );
  require(kernel, results, "a load has nowhere to put its results");
  Transfer t = {descriptor, offset, alignment, flags, bits, count};
  check_transfer(kernel, &t);
  for (unsigned position = 0; position < count * bits / 8;) {
    BufferAccess piece;
    unsigned values = plan_piece(kernel, &t, position, &piece);
    const Inst *load = gt_emit_buffer_load(kernel->builder, &piece, values);
    for (unsigned i = 0; i < values; i++, position += piece.bytes)
      unpack(kernel->builder, &t, position, piece.bytes, defs_of(load)[i].value, results);
  }
}

/* The dword that holds some bytes of the values. */
static Value pack_at(Emitter *e, const Transfer *t, unsigned position, unsigned bytes,
                     const Value *values) {
  const Value *value = &values[position * 8 / t->bits];
  if (t->bits == 64)
    return position % 8 ? high_half(e, *value) : low_half(e, *value);
  Value packed = convert(e, OP_ZEXT, 32, *value);
  for (unsigned shift = t->bits; shift < 8 * bytes; shift += t->bits)
    packed = op2(e, OP_OR, packed, op2k(e, OP_SHL, convert(e, OP_ZEXT, 32, *++value), shift));
  return packed;
}

void gputd_build_buffer_store(gputd_kernel *kernel, const gputd_value *descriptor,
                              gputd_value offset, uint32_t alignment, unsigned flags,
                              unsigned count, const gputd_value *values) {
  GUARD_KERNEL(kernel, );
  require(kernel, values && count, "a store has no values");
  Transfer t = {descriptor,
                offset,
                alignment,
                flags & ~(unsigned)GPUTD_INVARIANT,
                checked_bits(kernel, values[0]),
                count};
  check_transfer(kernel, &t);
  for (unsigned i = 1; i < count; i++)
    require(kernel, checked_bits(kernel, values[i]) == t.bits,
            "the values of a store differ in width");
  for (unsigned position = 0; position < count * t.bits / 8;) {
    BufferAccess piece;
    Value dwords[MAX_BUFFER_DWORDS];
    unsigned num_dwords = plan_piece(kernel, &t, position, &piece);
    for (unsigned i = 0; i < num_dwords; i++, position += piece.bytes)
      dwords[i] = pack_at(kernel->builder, &t, position, piece.bytes, values);
    gt_emit_buffer_store(kernel->builder, &piece, num_dwords, dwords);
  }
}
