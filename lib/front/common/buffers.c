/* Loads, stores and atomic operations of any size in a buffer, through the builder's intrinsics. */
#include "front/common/memory.h"

#include <stdio.h>

enum { MOST_DWORDS = 4, MOST_OPERANDS = 12, NONTEMPORAL_POLICY = 2 };
#define VOLATILE_POLICY (UINT32_C(1) << 31)

BufferRef gt_fe_buffer_ref(Frontend *fe, MemoryRef ref) {
  assert(ref.descriptor);
  return (BufferRef){ref.descriptor, ref.index, ref.address, imm(fe, 32, 0),
                     (ref.flags & GPUTD_VOLATILE ? VOLATILE_POLICY : 0) |
                         (ref.flags & GPUTD_NONTEMPORAL ? NONTEMPORAL_POLICY : 0)};
}

static unsigned add_values(gputd_value *values, unsigned count, ScalarSpan more) {
  assert(count + more.count <= MOST_OPERANDS);
  for (uint64_t i = 0; i < more.count; i++)
    values[count++] = (gputd_value)more.scalars[i];
  return count;
}

static ScalarSpan dwords_of(Frontend *fe, ScalarSpan span) {
  ScalarSpan dwords = new_scalars(fe, divide_up(span.count * span.bits, 32), 32);
  gt_fe_repack(fe, span, dwords);
  return dwords;
}

static void build(Frontend *fe, const char *verb, const char *type, BufferRef ref, ScalarSpan data,
                  ScalarSpan results) {
  char name[64];
  snprintf(name, sizeof name, "%s.%s%s", ref.index ? "struct" : "raw", verb, type);
  gputd_intrinsic intrinsic = gputd_find_intrinsic(name);
  if (!gputd_has_intrinsic(fe->kernel, intrinsic))
    REFUSE(fe, "the target has no '%s'", name);
  Scalar place[] = {ref.index, ref.offset, ref.scalar_offset, imm(fe, 32, ref.policy)};
  gputd_value operands[MOST_OPERANDS], values[MOST_DWORDS];
  unsigned count = add_values(operands, 0, data), skipped = ref.index ? 0 : 1;
  count =
      add_values(operands, count, dwords_of(fe, (ScalarSpan){&ref.descriptor, 1, DESCRIPTOR_BITS}));
  count = add_values(operands, count, (ScalarSpan){place + skipped, COUNT_OF(place) - skipped, 32});
  gputd_set_alias_class(fe->kernel, 0);
  gputd_build_intrinsic(fe->kernel, intrinsic, count, operands, (unsigned)results.count, values);
  for (uint64_t i = 0; i < results.count; i++)
    results.scalars[i] = checked(fe, values[i]);
}

/* Moves the next piece, of as many of the `left` bytes as one instruction can. Returns how many. */
static unsigned move_piece(Frontend *fe, const char *verb, BufferRef ref, Scalar *dword,
                           unsigned shift, uint64_t left) {
  unsigned bytes = left < 4 ? MIN((unsigned)left, 2) : 4 * (unsigned)MIN(left / 4, MOST_DWORDS);
  const char *type = bytes >= 4 ? "" : bytes == 2 ? ".i16" : ".i8";
  Scalar shifted;
  ScalarSpan piece = {shift ? &shifted : dword, divide_up(bytes, 4), 32};
  if (strstr(verb, "store")) {
    shifted = shift ? binary_imm(fe, GPUTD_OP_LSHR, *dword, shift) : 0;
    build(fe, verb, type, ref, piece, (ScalarSpan){0});
    return bytes;
  }
  build(fe, verb, type, ref, (ScalarSpan){0}, piece);
  if (shift)
    *dword = binary(fe, GPUTD_OP_OR, *dword, binary_imm(fe, GPUTD_OP_SHL, shifted, shift));
  return bytes;
}

void gt_fe_access_buffer(Frontend *fe, const char *verb, BufferRef ref, ScalarSpan span) {
  bool stores = strstr(verb, "store");
  uint64_t bytes = divide_up(span.count * span.bits, 8);
  ScalarSpan dwords = stores ? dwords_of(fe, span) : new_scalars(fe, divide_up(bytes, 4), 32);
  for (uint64_t done = 0; done < bytes;) {
    BufferRef at = ref;
    at.offset = binary_imm(fe, GPUTD_OP_IADD, ref.offset, (int64_t)done);
    done += move_piece(fe, verb, at, &dwords.scalars[done / 4], done % 4 * 8, bytes - done);
  }
  if (!stores)
    gt_fe_repack(fe, dwords, span);
}

Scalar gt_fe_buffer_atomic(Frontend *fe, gputd_atomic atomic, MemoryRef ref, unsigned bits,
                           Scalar value, Scalar expected) {
  static const char *const operations[] = {
      [GPUTD_ATOMIC_EXCHANGE] = "swap", [GPUTD_ATOMIC_COMPARE_EXCHANGE] = "cmpswap",
      [GPUTD_ATOMIC_ADD] = "add",       [GPUTD_ATOMIC_SUB] = "sub",
      [GPUTD_ATOMIC_AND] = "and",       [GPUTD_ATOMIC_OR] = "or",
      [GPUTD_ATOMIC_XOR] = "xor",       [GPUTD_ATOMIC_UMIN] = "umin",
      [GPUTD_ATOMIC_UMAX] = "umax",     [GPUTD_ATOMIC_SMIN] = "smin",
      [GPUTD_ATOMIC_SMAX] = "smax",     [GPUTD_ATOMIC_INC_WRAP] = "inc",
      [GPUTD_ATOMIC_DEC_WRAP] = "dec",  [GPUTD_ATOMIC_FADD] = "fadd"};
  ref.flags = GPUTD_VOLATILE;
  BufferRef place = gt_fe_buffer_ref(fe, ref);
  if (atomic == GPUTD_ATOMIC_LOAD || atomic == GPUTD_ATOMIC_STORE) {
    const char *verb = atomic == GPUTD_ATOMIC_LOAD ? "buffer.load" : "buffer.store";
    gt_fe_access_buffer(fe, verb, place, (ScalarSpan){&value, 1, bits});
    return value;
  }
  ScalarSpan data =
      dwords_of(fe, (ScalarSpan){(Scalar[]){value, expected}, expected ? 2 : 1, bits});
  ScalarSpan old = new_scalars(fe, bits / 32, 32);
  build(fe, "buffer.atomic.", operations[atomic], place, data, old);
  return concatenate(fe, old);
}
