#include "ir/intrinsics.h"

enum {
  MOST_DATA_DWORDS = 4,
  IMAGE_DESCRIPTOR_DWORDS = 8,
  SHORT_DESCRIPTOR_DWORDS = 4,
  RAY_DWORDS = 10
};

const IntrinsicDesc gt_intrinsics[NUM_INTRINSICS] = {
    {.operands = ""},
#define INTRINSIC(name, selected, operands, traits, ...) {operands, traits},
#include "td/intrinsics.def"
};

const char *const gt_intrinsic_names[NUM_INTRINSICS] = {
    NULL,
#define INTRINSIC(name, ...) name,
#include "td/intrinsics.def"
};

gputd_intrinsic gt_find_intrinsic_row(const char *name) {
  static const uint8_t lengths[NUM_INTRINSICS] = {
      0,
#define INTRINSIC(name, ...) sizeof(name) - 1,
#include "td/intrinsics.def"
  };
  size_t length = strlen(name);
  for (gputd_intrinsic row = 1; row < NUM_INTRINSICS; row++)
    if (lengths[row] == length && memcmp(name, gt_intrinsic_names[row], length) == 0)
      return row;
  return 0;
}

static unsigned count_results(const Function *fn, const Inst *inst) {
  gputd_intrinsic intrinsic = inst->intrinsic;
  if (intrinsic_has(intrinsic, LOADS_UP_TO_4 | LOADS_UP_TO_16))
    return MAX(MIN(inst->num_defs, intrinsic_has(intrinsic, LOADS_UP_TO_4) ? 4 : 16), 1);
  if (is_image_intrinsic(intrinsic))
    return has_letter(intrinsic, 'D') || has_letter(intrinsic, 'd') ? 0 : MOST_DATA_DWORDS;
  return fn->module->target->intrinsic_dwords(fn->st, intrinsic, INTRINSIC_RESULT);
}

/* A buffer's data is whatever its other operands leave. */
static unsigned count_data(const Inst *inst) {
  unsigned others = strlen(gt_intrinsics[inst->intrinsic].operands + 2) + SHORT_DESCRIPTOR_DWORDS;
  return inst->num_uses > others ? MIN(inst->num_uses - others, MOST_DATA_DWORDS) : 1;
}

static unsigned count_coordinates(gputd_intrinsic intrinsic) {
  unsigned dim = image_dim(intrinsic), count = gt_intrinsics[intrinsic].traits >> LEADING_SHIFT & 3;
  if (intrinsic_has(intrinsic, TAKES_RAY))
    return count + RAY_DWORDS;
  if (intrinsic_has(intrinsic, TAKES_GRADIENTS))
    count += 2 * (coordinates_of_dim(dim) - dim_has_layers(dim));
  if (!intrinsic_has(intrinsic, ASKS_SIZE))
    count += coordinates_of_dim(dim);
  return intrinsic_has(intrinsic, TAKES_LEVEL) ? count + 1 : count;
}

/* 0 for a constant. td/amdgcn/intrinsics.def explains the letters. */
static unsigned register_dwords(const Function *fn, const Inst *inst, IntrinsicOperand *operand) {
  gputd_intrinsic intrinsic = inst->intrinsic;
  switch (operand->letter) {
  case 'v':
  case 'V':
  case 'S':
  case 's':
    return fn->module->target->intrinsic_dwords(fn->st, intrinsic, (int)operand->sources++);
  case 'm':
  case 'I':
  case 'L':
  case 'M':
  case 'O':
  case 'o':
    return 1;
  case 'G':
    return 2;
  case 'E':
  case 'T':
    return count_results(fn, inst);
  case 'D':
    return MOST_DATA_DWORDS;
  case 'd':
    return count_data(inst);
  case 'A':
    return count_coordinates(intrinsic);
  case 'R':
    return IMAGE_DESCRIPTOR_DWORDS;
  case 'P':
  case 'B':
    return SHORT_DESCRIPTOR_DWORDS;
  default:
    return 0;
  }
}

static unsigned constant_bits(char letter) {
  switch (letter) {
  case 'w':
    return 16;
  case 'x':
    return 24;
  case 'y':
  case 'p':
    return 32;
  default:
    return letter <= '9' ? (unsigned)(letter - '0') : 1;
  }
}

bool gt_next_intrinsic_operand(const Function *fn, const Inst *inst, IntrinsicOperand *operand) {
  operand->first += operand->count;
  operand->letter = gt_intrinsics[inst->intrinsic].operands[operand->position++];
  if (!operand->letter)
    return false;
  unsigned dwords = register_dwords(fn, inst, operand);
  operand->is_constant = !dwords;
  operand->count = MAX(dwords, 1);
  operand->constant_bits = dwords ? 0 : constant_bits(operand->letter);
  return true;
}

IntrinsicOperand gt_intrinsic_operand(const Function *fn, const Inst *inst, char letter) {
  for (IntrinsicOperand operand = {0}; gt_next_intrinsic_operand(fn, inst, &operand);)
    if (operand.letter == letter)
      return operand;
  return (IntrinsicOperand){0};
}

static const char *operands_fault(const Function *fn, const Inst *inst) {
  static const char wrong_count[] = "its operands are for another chip or wave size";
  IntrinsicOperand operand = {0};
  while (gt_next_intrinsic_operand(fn, inst, &operand)) {
    if (operand.first + operand.count > inst->num_uses)
      return wrong_count;
    Value value = use_of(inst, operand.first);
    if (operand.is_constant &&
        (!is_constant(value) || constant_value(fn, value) > low_mask(operand.constant_bits)))
      return "a constant operand is not in the range that is supported";
  }
  return operand.first == inst->num_uses ? NULL : wrong_count;
}

const char *gt_intrinsic_fault(const Function *fn, const Inst *inst) {
  if (!gputd_has_intrinsic(fn, inst->intrinsic))
    return "the chip lacks it";
  FOR_EACH_OPERAND (operand, inst)
    if (bits_of(fn, operand->value) != 32)
      return "an operand does not have 32 bits";
  if (inst->num_defs != count_results(fn, inst))
    return "its result is for another chip or wave size";
  return operands_fault(fn, inst);
}
