#include "front/common/memory.h"

enum { MAX_ACCESS_VALUES = 64 };

MemoryRef gt_fe_pointee(Frontend *fe, const FrontValue *pointer, uint32_t alignment,
                        bool is_volatile) {
  MemoryRef ref = memory_ref(pointer, alignment, is_volatile);
  unsigned space = pointer->type->space;
  if (space == FE_SPACE_REGION)
    REFUSE(fe, "an access to GDS, address space 2, is not supported");
  if (space == FE_SPACE_DESCRIPTOR)
    REFUSE(fe, "only intrinsics can access memory through a buffer's descriptor");
  if (space == FE_SPACE_CONSTANT_32) {
    ref.address = gt_fe_address_in(fe, pointer, GPUTD_SPACE_CONSTANT);
    ref.space = GPUTD_SPACE_CONSTANT;
  } else if (is_buffer_space(space)) {
    WideInt parts = wide_of(fe, pointer->scalars[0]);
    ref.address = gt_fe_buffer_offset(fe, pointer->scalars[0]);
    ref.space = GPUTD_SPACE_GLOBAL;
    ref.descriptor = parts.low;
    if (space == FE_SPACE_STRIDED_BUFFER)
      ref.index = zext_or_trunc(fe, 32, binary_imm(fe, GPUTD_OP_LSHR, parts.high, 32));
  }
  return ref;
}

MemoryRef gt_fe_offset_ref(Frontend *fe, MemoryRef ref, uint64_t offset) {
  if (!offset)
    return ref;
  ref.address = flagged_op(fe, GPUTD_OP_IADD, GPUTD_NO_UNSIGNED_WRAP, ref.address,
                           imm_like(fe, ref.address, (int64_t)offset), 0);
  ref.alignment = (uint32_t)MIN(ref.alignment, offset & -offset);
  return ref;
}

MemoryRef gt_fe_launch_ref(Frontend *fe, gputd_builtin block, uint64_t offset) {
  uint32_t alignment = block == GPUTD_BUILTIN_ARGUMENTS ? 16 : 8;
  MemoryRef start = {
      .address = builtin(fe, block), .space = GPUTD_SPACE_CONSTANT, .alignment = alignment};
  return gt_fe_offset_ref(fe, start, offset);
}

FrontValue *gt_fe_private_variable(Frontend *fe, const FrontType *pointer, uint64_t size,
                                   uint32_t alignment) {
  assert(pointer->space == GPUTD_SPACE_PRIVATE || pointer->space == GPUTD_SPACE_FLAT);
  gputd_value address = gputd_add_memory(fe->kernel, GPUTD_SPACE_PRIVATE, size, alignment);
  FrontValue *variable = scalar_value(fe, pointer, checked(fe, address));
  variable->provenance.space = GPUTD_SPACE_PRIVATE;
  return variable;
}

static bool is_memory_width(unsigned bits) {
  return bits >= 8 && bits <= 64 && is_power_of_two(bits);
}

/* Room for the same bits, padded to whole bytes, in scalars of a width that memory can hold. */
static ScalarSpan memory_scalars(Frontend *fe, ScalarSpan span) {
  uint64_t bytes = divide_up(span.count * span.bits, 8), unit = MIN(bytes & -bytes, 8);
  return new_scalars(fe, bytes / unit, 8 * (unsigned)unit);
}

void gt_fe_load_scalars(Frontend *fe, MemoryRef ref, ScalarSpan span) {
  if (ref.descriptor) {
    gt_fe_access_buffer(fe, "buffer.load", gt_fe_buffer_ref(fe, ref), span);
    return;
  }
  if (!is_memory_width(span.bits)) {
    ScalarSpan loaded = memory_scalars(fe, span);
    gt_fe_load_scalars(fe, ref, loaded);
    gt_fe_repack(fe, loaded, span);
    return;
  }
  gputd_set_alias_class(fe->kernel, ref.alias_class);
  for (uint64_t done = 0; done < span.count; done += MAX_ACCESS_VALUES) {
    MemoryRef part = gt_fe_offset_ref(fe, ref, done * span.bits / 8);
    unsigned count = (unsigned)MIN(span.count - done, MAX_ACCESS_VALUES);
    gputd_value values[MAX_ACCESS_VALUES];
    gputd_build_load(fe->kernel, part.space, (gputd_value)part.address, part.alignment, part.flags,
                     span.bits, count, values);
    for (unsigned i = 0; i < count; i++)
      span.scalars[done + i] = checked(fe, values[i]);
  }
}

void gt_fe_store_scalars(Frontend *fe, MemoryRef ref, ScalarSpan span) {
  if (ref.descriptor) {
    gt_fe_access_buffer(fe, "buffer.store", gt_fe_buffer_ref(fe, ref), span);
    return;
  }
  if (!is_memory_width(span.bits)) {
    ScalarSpan stored = memory_scalars(fe, span);
    gt_fe_repack(fe, span, stored);
    span = stored;
  }
  gputd_set_alias_class(fe->kernel, ref.alias_class);
  for (uint64_t done = 0; done < span.count; done += MAX_ACCESS_VALUES) {
    MemoryRef part = gt_fe_offset_ref(fe, ref, done * span.bits / 8);
    unsigned count = (unsigned)MIN(span.count - done, MAX_ACCESS_VALUES);
    gputd_value values[MAX_ACCESS_VALUES];
    for (unsigned i = 0; i < count; i++)
      values[i] = (gputd_value)span.scalars[done + i];
    gputd_build_store(fe->kernel, part.space, (gputd_value)part.address, part.alignment, part.flags,
                      count, values);
  }
}

/* The innermost type, if all the scalars have one width and no gaps between them. Else NULL. */
static const FrontType *dense_element(const FrontType *type) {
  const FrontType *element = type;
  for (; element->kind == TYPE_ARRAY; element = element->element)
    if (element->stride != element->element->size)
      return NULL;
  bool is_dense = element == type || 8 * element->size == element->count * element->stored_bits;
  return !is_aggregate(element) && is_dense ? element : NULL;
}

/* For pointers that have another width or another layout in memory. */
static void access_pointers(Frontend *fe, bool loads, MemoryRef ref, ScalarSpan span,
                            const FrontType *type) {
  check_pointer_width(fe, span.bits, type->stored_bits);
  ScalarSpan stored = new_scalars(fe, span.count, type->stored_bits);
  if (loads) {
    gt_fe_load_scalars(fe, ref, stored);
    for (uint64_t i = 0; i < span.count; i++)
      span.scalars[i] =
          gt_fe_pointer_from_bits(fe, type->space, zext_or_trunc(fe, span.bits, stored.scalars[i]));
  } else {
    for (uint64_t i = 0; i < span.count; i++)
      stored.scalars[i] =
          zext_or_trunc(fe, stored.bits, gt_fe_pointer_to_bits(fe, type->space, span.scalars[i]));
    gt_fe_store_scalars(fe, ref, stored);
  }
}

/* Loads or stores each dense part of a value with one access. */
static void access_parts(Frontend *fe, bool loads, MemoryRef ref, const FrontType *type,
                         Scalar *scalars) {
  if (!type->count)
    return;
  const FrontType *element = dense_element(type);
  if (!element) {
    for (uint64_t i = 0; i < type->length; i++) {
      TypeMember member = member_of(type, i);
      MemoryRef part = gt_fe_offset_ref(fe, ref, member.offset);
      access_parts(fe, loads, part, member.type, scalars + member.first);
    }
    return;
  }
  ScalarSpan span = {scalars, type->count, element->bits};
  if (element->stored_bits != element->bits || is_buffer_space(element->space))
    access_pointers(fe, loads, ref, span, element);
  else if (loads)
    gt_fe_load_scalars(fe, ref, span);
  else
    gt_fe_store_scalars(fe, ref, span);
}

FrontValue *gt_fe_load(Frontend *fe, MemoryRef ref, const FrontType *type) {
  FrontValue *value = new_value(fe, type);
  access_parts(fe, true, ref, type, value->scalars);
  /* Only the host writes constant memory, and it knows no other addresses than global ones. */
  if (ref.space == GPUTD_SPACE_CONSTANT && has_provenance(type) && type->space == GPUTD_SPACE_FLAT)
    value->provenance.space = GPUTD_SPACE_GLOBAL;
  return value;
}

void gt_fe_store(Frontend *fe, MemoryRef ref, const FrontValue *value) {
  assert(!is_narrowed(value));
  check_writable(fe, ref);
  access_parts(fe, false, ref, value->type, (Scalar *)value->scalars);
}
