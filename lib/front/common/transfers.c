/* memcpy, memmove and memset. Short ones are straight code, which lets private arrays stay in
 * registers; the rest are loops. */
#include "front/common/memory.h"

enum {
  MAX_UNROLLED_BYTES = 1024,
  MAX_BUFFERED_BYTES = 128,
  PIECE_BYTES = 64,
  ITERATION_BYTES = 16
};

static ScalarSpan read_piece(Frontend *fe, const MemTransfer *t, uint64_t offset, uint64_t bytes) {
  unsigned unit = (unsigned)MIN(bytes & -bytes, 4);
  ScalarSpan span = new_scalars(fe, bytes / unit, 8 * unit);
  if (t->source.address) {
    gt_fe_load_scalars(fe, gt_fe_offset_ref(fe, t->source, offset), span);
    return span;
  }
  Scalar pattern = binary_imm(fe, GPUTD_OP_IMUL, zext_or_trunc(fe, span.bits, t->byte), 0x01010101);
  for (uint64_t i = 0; i < span.count; i++)
    span.scalars[i] = pattern;
  return span;
}

/* Reads all of it before writing any. */
static void move_piece(Frontend *fe, const MemTransfer *t, uint64_t offset, uint64_t bytes) {
  uint64_t whole = align_down(bytes, 4), rest = bytes - whole;
  ScalarSpan dwords = whole ? read_piece(fe, t, offset, whole) : (ScalarSpan){0};
  ScalarSpan tail = rest ? read_piece(fe, t, offset + whole, rest) : (ScalarSpan){0};
  if (whole)
    gt_fe_store_scalars(fe, gt_fe_offset_ref(fe, t->target, offset), dwords);
  if (rest)
    gt_fe_store_scalars(fe, gt_fe_offset_ref(fe, t->target, offset + whole), tail);
}

static MemoryRef indexed_ref(Frontend *fe, MemoryRef ref, Scalar offset, unsigned step) {
  if (ref.address) {
    offset = zext_or_trunc(fe, width_of(fe, ref.address), offset);
    ref.address = binary(fe, GPUTD_OP_IADD, ref.address, offset);
    ref.alignment = MIN(ref.alignment, step);
  }
  return ref;
}

/* Moves the bytes from `start` to `end`, both multiples of `step`. */
static void move_in_loop(Frontend *fe, const MemTransfer *t, Scalar start, Scalar end,
                         unsigned step) {
  gputd_block entry = gputd_add_block(fe->kernel), done = gputd_add_block(fe->kernel);
  gputd_build_branch(fe->kernel, (gputd_value)binary(fe, GPUTD_OP_INE, start, end), entry, done);
  gputd_set_block(fe->kernel, entry);
  DoLoop loop = gt_fe_begin_loop(fe);
  Scalar offset = gt_fe_loop_variable(fe, &loop, start);
  Scalar next = binary_imm(fe, GPUTD_OP_IADD, offset, step), position = offset;
  if (t->is_backward)
    position = select_if(fe, t->is_backward, binary(fe, GPUTD_OP_ISUB, end, next), offset);
  MemTransfer piece = *t;
  piece.source = indexed_ref(fe, t->source, position, step);
  piece.target = indexed_ref(fe, t->target, position, step);
  move_piece(fe, &piece, 0, step);
  gt_fe_end_loop(fe, &loop, binary(fe, GPUTD_OP_INE, next, end));
  gt_fe_add_incoming(fe, offset, loop.latch, next);
  gputd_build_jump(fe->kernel, done);
  gputd_set_block(fe->kernel, done);
}

static void move_known_length(Frontend *fe, const MemTransfer *t) {
  uint64_t length = t->known_length, done = 0;
  unsigned bits = length > UINT32_MAX ? 64 : 32;
  if (t->is_backward && length <= MAX_BUFFERED_BYTES) {
    move_piece(fe, t, 0, length);
    return;
  }
  if (t->is_backward || length > MAX_UNROLLED_BYTES) {
    unsigned step =
        t->is_backward ? (unsigned)MIN(length & -length, ITERATION_BYTES) : ITERATION_BYTES;
    done = align_down(length, step);
    move_in_loop(fe, t, imm(fe, bits, 0), imm(fe, bits, (int64_t)done), step);
  }
  for (; done < length; done += PIECE_BYTES)
    move_piece(fe, t, done, MIN(length - done, PIECE_BYTES));
}

void gt_fe_transfer(Frontend *fe, const MemTransfer *t) {
  check_writable(fe, t->target);
  if (!t->length) {
    move_known_length(fe, t);
    return;
  }
  Scalar length = zext_or_trunc(fe, MAX(width_of(fe, t->length), 32), t->length);
  Scalar done = imm_like(fe, length, 0);
  if (!t->is_backward) {
    Scalar whole = binary_imm(fe, GPUTD_OP_AND, length, -ITERATION_BYTES);
    move_in_loop(fe, t, done, whole, ITERATION_BYTES);
    done = whole;
  }
  move_in_loop(fe, t, done, length, 1);
}
