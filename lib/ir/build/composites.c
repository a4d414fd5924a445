/* Finds and checks composites, and passes their values to and from the recipes. */
#include "ir/build/composites.h"

#include "ir/intrinsics.h"

typedef struct Composite {
  const char *name, *signature;
  void (*recipe)(Composition *c);
  unsigned variant;
  const char *needs;
} Composite;

static const Composite composites[] = {
#define COMPOSITE(name, signature, recipe, variant, needs)                                         \
  {name, signature, gt_compose_##recipe, variant, needs},
#include "td/composites.def"
};

static const Composite *composite_of(gputd_intrinsic intrinsic) {
  assert(intrinsic >= NUM_INTRINSICS);
  uint32_t index = intrinsic - NUM_INTRINSICS;
  return index < COUNT_OF(composites) ? &composites[index] : NULL;
}

gputd_intrinsic gt_find_composite(const char *name) {
  for (uint32_t i = 0; i < COUNT_OF(composites); i++)
    if (strcmp(name, composites[i].name) == 0)
      return NUM_INTRINSICS + i;
  return 0;
}

const char *gt_intrinsic_name(gputd_intrinsic intrinsic) {
  if (intrinsic < NUM_INTRINSICS)
    return gt_intrinsic_names[intrinsic];
  return composite_of(intrinsic) ? composite_of(intrinsic)->name : NULL;
}

bool gt_has_composite(const Function *fn, gputd_intrinsic intrinsic) {
  const Composite *row = composite_of(intrinsic);
  return row && (!row->needs || gputd_has_intrinsic(fn, gputd_find_intrinsic(row->needs)));
}

/* Signatures */

static unsigned bits_of_letter(const Function *fn, char letter) {
  static const uint8_t widths[] = {['b'] = 1, ['h'] = 16, ['d'] = 32, ['q'] = 64};
  if (letter == 'm')
    return fn->st->wave_size;
  return letter >= 'b' ? widths[(unsigned char)letter] : 32;
}

static unsigned dwords_of_letter(const Function *fn, char letter) {
  return bits_of_letter(fn, letter) > 32 ? 2 : 1;
}

static const char *operand_letters(const Composite *row) {
  return strchr(row->signature, ':') + 1;
}

static unsigned count_dwords(const Function *fn, const char *letters) {
  unsigned count = 0;
  for (; *letters && *letters != ':'; letters++)
    count += dwords_of_letter(fn, *letters);
  return count;
}

static bool suits_letter(const Function *fn, Value value, char letter) {
  enum { LAST_FLOAT_PREDICATE = 15, FIRST_INTEGER_PREDICATE = 32, LAST_INTEGER_PREDICATE = 41 };
  if (letter >= 'b')
    return true;
  if (!is_constant(value))
    return false;
  uint64_t number = constant_value(fn, value);
  if (letter == 'I')
    return number >= FIRST_INTEGER_PREDICATE && number <= LAST_INTEGER_PREDICATE;
  return letter != 'F' || number <= LAST_FLOAT_PREDICATE;
}

const char *gt_composite_fault(const Function *fn, const IntrinsicCall *call) {
  const Composite *row = composite_of(call->intrinsic);
  if (!gt_has_composite(fn, call->intrinsic))
    return "the chip lacks it";
  for (unsigned i = 0; i < call->num_operands; i++)
    if (bits_of(fn, call->operands[i]) != 32)
      return "an operand does not have 32 bits";
  if (call->num_results != count_dwords(fn, row->signature))
    return "its result is for another type or wave size";
  if (call->num_operands != count_dwords(fn, operand_letters(row)))
    return "its operands are for another type or wave size";
  const Value *operand = call->operands;
  for (const char *letter = operand_letters(row); *letter; letter++) {
    if (!suits_letter(fn, *operand, *letter))
      return "a constant operand is not in the range that is supported";
    operand += dwords_of_letter(fn, *letter);
  }
  return NULL;
}

/* Building */

Value gt_from_dwords(Function *fn, const Value *dwords, unsigned bits) {
  if (bits <= 32)
    return gputd_build_convert(fn, GPUTD_OP_TRUNC, bits, dwords[0]);
  Value low = gputd_build_convert(fn, GPUTD_OP_ZEXT, 64, dwords[0]);
  Value high = gputd_build_convert(fn, GPUTD_OP_ZEXT, 64, dwords[1]);
  high = gputd_build_op(fn, GPUTD_OP_SHL, 0, high, gputd_constant(fn, 32, 32), 0);
  return gputd_build_op(fn, GPUTD_OP_OR, GPUTD_NO_UNSIGNED_WRAP, low, high, 0);
}

unsigned gt_to_dwords(Function *fn, Value value, Value *dwords) {
  if (gputd_value_bits(fn, value) <= 32) {
    dwords[0] = gputd_build_convert(fn, GPUTD_OP_ZEXT, 32, value);
    return 1;
  }
  dwords[0] = gputd_build_convert(fn, GPUTD_OP_TRUNC, 32, value);
  Value high = gputd_build_op(fn, GPUTD_OP_LSHR, 0, value, gputd_constant(fn, 32, 32), 0);
  dwords[1] = gputd_build_convert(fn, GPUTD_OP_TRUNC, 32, high);
  return 2;
}

void gt_build_composite(Function *fn, const IntrinsicCall *call) {
  const Composite *row = composite_of(call->intrinsic);
  Composition c = {.fn = fn, .variant = row->variant};
  const char *letters = operand_letters(row);
  for (unsigned i = 0, at = 0; letters[i]; at += dwords_of_letter(fn, letters[i++]))
    c.in[i] = gt_from_dwords(fn, call->operands + at, bits_of_letter(fn, letters[i]));
  row->recipe(&c);
  for (unsigned i = 0, at = 0; row->signature[i] != ':' && !fn->module->trap.status; i++) {
    assert(bits_of(fn, c.out[i]) == bits_of_letter(fn, row->signature[i]));
    at += gt_to_dwords(fn, c.out[i], call->results + at);
  }
}
