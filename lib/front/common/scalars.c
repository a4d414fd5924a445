#include "front/common/scalars.h"

static unsigned low_width(unsigned bits) {
  return 1U << (bit_length(bits - 1) - 1);
}

Scalar gt_fe_join(Frontend *fe, Scalar low, Scalar high) {
  WideInt wide = {low, high, width_of(fe, low) + width_of(fe, high)};
  assert(width_of(fe, low) == low_width(wide.bits) && wide.bits > 64);
  gt_fe_add_work(fe, 1);
  LIST_PUSH(&fe->arena, fe->wides, wide);
  return (Scalar)fe->wides.count << 32;
}

Scalar gt_fe_from_words(Frontend *fe, unsigned bits, const uint64_t *words) {
  if (bits <= 64)
    return imm(fe, bits, (int64_t)words[0]);
  unsigned split = low_width(bits);
  Scalar low = gt_fe_from_words(fe, split, words);
  return gt_fe_join(fe, low, gt_fe_from_words(fe, bits - split, words + split / 64));
}

static Scalar make_parts(Frontend *fe, unsigned bits, gputd_value make(gputd_kernel *, unsigned)) {
  if (bits <= 64)
    return checked(fe, make(fe->kernel, bits));
  Scalar low = make_parts(fe, low_width(bits), make);
  return gt_fe_join(fe, low, make_parts(fe, bits - low_width(bits), make));
}

Scalar gt_fe_undefined(Frontend *fe, unsigned bits) {
  return make_parts(fe, bits, gputd_undefined);
}

Scalar gt_fe_freeze(Frontend *fe, Scalar value) {
  if (!is_wide(value)) {
    if (value == gt_fe_undefined(fe, width_of(fe, value)))
      return imm_like(fe, value, 0);
    return width_of(fe, value) > 1 ? binary_imm(fe, GPUTD_OP_UMAX, value, 0) : value;
  }
  WideInt wide = wide_of(fe, value);
  Scalar low = gt_fe_freeze(fe, wide.low);
  return gt_fe_join(fe, low, gt_fe_freeze(fe, wide.high));
}

Scalar gt_fe_resize(Frontend *fe, gputd_op extension, unsigned bits, Scalar value) {
  unsigned from = width_of(fe, value);
  if (from == bits)
    return value;
  if (from <= 64 && bits <= 64)
    return convert(fe, bits < from ? GPUTD_OP_TRUNC : extension, bits, value);
  unsigned split = low_width(MAX(from, bits));
  if (from <= split) {
    Scalar low = gt_fe_resize(fe, extension, split, value);
    Scalar fill =
        extension == GPUTD_OP_SEXT ? binary_imm(fe, GPUTD_OP_ASHR, low, split - 1) : imm(fe, 64, 0);
    return gt_fe_join(fe, low, gt_fe_resize(fe, extension, bits - split, fill));
  }
  WideInt wide = wide_of(fe, value);
  if (bits <= split)
    return gt_fe_resize(fe, extension, bits, wide.low);
  return gt_fe_join(fe, wide.low, gt_fe_resize(fe, extension, bits - split, wide.high));
}

/* The bits of `value` from `offset` up to the end of the builder's value that holds them. */
static Scalar bits_from(Frontend *fe, Scalar value, unsigned offset, unsigned *count) {
  while (is_wide(value)) {
    WideInt wide = wide_of(fe, value);
    unsigned split = low_width(wide.bits);
    value = offset < split ? wide.low : wide.high;
    offset %= split;
  }
  *count = width_of(fe, value) - offset;
  return offset ? binary_imm(fe, GPUTD_OP_LSHR, value, offset) : value;
}

static bool is_all_undefined(Frontend *fe, ScalarSpan from, uint64_t position, unsigned bits) {
  if (from.bits >= bits || position + bits > from.count * from.bits)
    return false;
  Scalar nothing = gt_fe_undefined(fe, from.bits);
  for (uint64_t i = position / from.bits; i * from.bits < position + bits; i++)
    if (from.scalars[i] != nothing)
      return false;
  return true;
}

static Scalar gather_bits(Frontend *fe, ScalarSpan from, uint64_t position, unsigned bits) {
  if (bits > 64) {
    unsigned split = low_width(bits);
    Scalar low = gather_bits(fe, from, position, split);
    return gt_fe_join(fe, low, gather_bits(fe, from, position + split, bits - split));
  }
  if (is_all_undefined(fe, from, position, bits))
    return gt_fe_undefined(fe, bits);
  Scalar result = 0;
  unsigned done = 0;
  while (done < bits && position / from.bits < from.count) {
    unsigned count;
    Scalar piece = bits_from(fe, from.scalars[position / from.bits], position % from.bits, &count);
    piece = zext_or_trunc(fe, bits, piece);
    if (done) {
      piece = binary_imm(fe, GPUTD_OP_SHL, piece, done);
      piece = flagged_op(fe, GPUTD_OP_OR, GPUTD_NO_UNSIGNED_WRAP, result, piece, 0);
    }
    result = piece;
    done += count;
    position += count;
  }
  return result ? result : imm(fe, bits, 0);
}

void gt_fe_repack(Frontend *fe, ScalarSpan from, ScalarSpan to) {
  for (uint64_t i = 0; i < to.count; i++) {
    bool is_copy = from.bits == to.bits && i < from.count;
    to.scalars[i] = is_copy ? from.scalars[i] : gather_bits(fe, from, i * to.bits, to.bits);
  }
}

Scalar gt_fe_phi(Frontend *fe, unsigned bits) {
  return make_parts(fe, bits, gputd_build_phi);
}

void gt_fe_add_incoming(Frontend *fe, Scalar phi, gputd_block from, Scalar value) {
  if (!is_wide(phi)) {
    gputd_add_incoming(fe->kernel, (gputd_value)phi, from, (gputd_value)value);
    return;
  }
  gt_fe_add_incoming(fe, wide_of(fe, phi).low, from, wide_of(fe, value).low);
  gt_fe_add_incoming(fe, wide_of(fe, phi).high, from, wide_of(fe, value).high);
}

DoLoop gt_fe_begin_loop(Frontend *fe) {
  DoLoop loop = {.preheader = gputd_current_block(fe->kernel),
                 .header = gputd_add_block(fe->kernel)};
  gputd_build_jump(fe->kernel, loop.header);
  gputd_set_block(fe->kernel, loop.header);
  return loop;
}

Scalar gt_fe_loop_variable(Frontend *fe, const DoLoop *loop, Scalar initial) {
  Scalar phi = gt_fe_phi(fe, width_of(fe, initial));
  gt_fe_add_incoming(fe, phi, loop->preheader, initial);
  return phi;
}

void gt_fe_end_loop(Frontend *fe, DoLoop *loop, Scalar repeats) {
  gputd_block after = gputd_add_block(fe->kernel);
  loop->latch = gputd_current_block(fe->kernel);
  gputd_build_branch(fe->kernel, (gputd_value)repeats, loop->header, after);
  gputd_set_block(fe->kernel, after);
}
