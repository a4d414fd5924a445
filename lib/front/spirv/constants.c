/* Constants, with the embedder's specializations. */
#include "front/spirv/importer.h"

static uint64_t specialized(Importer *im, uint64_t otherwise) {
  const gputd_shader *shader = im->shader;
  const Decoration *spec_id = result_decoration(im, SpvDecorationSpecId);
  for (uint32_t i = 0; spec_id && i < shader->specializations.count; i++)
    if (shader->specializations.items[i].id == spec_id->value)
      return shader->specializations.items[i].value;
  return otherwise;
}

static const Object *make_number(Importer *im, bool can_specialize) {
  unsigned bits = result_type(im)->bits;
  expect(im, result_type(im)->kind == KIND_SCALAR && bits > 1, "its type is not a number");
  uint64_t number = word_at(im, 3) | (bits == 64 ? (uint64_t)word_at(im, 4) << 32 : 0);
  return scalar_result(
      im, imm(&im->fe, bits, (int64_t)(can_specialize ? specialized(im, number) : number)));
}

/* The operation is translated as if it stood in a function. A failure is blamed on the original. */
static const Object *make_operation(Importer *im) {
  Instruction original = im->inst;
  uint32_t opcode = word_at(im, 3), length = length_of(original) - 1;
  bool is_arithmetic = (opcode >= SpvOpConvertFToU && opcode <= SpvOpQuantizeToF16) ||
                       (opcode >= SpvOpBitcast && opcode <= SpvOpNot);
  if (!is_arithmetic && opcode != NewOpCooperativeMatrixLengthKHR &&
      (opcode < SpvOpVectorShuffle || opcode > SpvOpCompositeInsert))
    UNSUPPORTED(im, "%s cannot be specialized", gt_sp_name("Op", opcode).text);
  uint32_t *words = NEW_UNINITIALIZED(&im->fe.arena, uint32_t, length);
  words[0] = length << SpvWordCountShift | opcode;
  memcpy(words + 1, original + 1, 2 * sizeof *words);
  memcpy(words + 3, original + 4, (length - 3) * sizeof *words);
  im->specializing = original;
  im->inst = words;
  const Object *result = gt_sp_translate(im);
  assert(result);
  return result;
}

const Object *gt_sp_make_constant(Importer *im) {
  uint32_t opcode = opcode_of(im->inst);
  switch (opcode) {
  case SpvOpConstantTrue:
  case SpvOpConstantFalse:
    return scalar_result(im, imm(&im->fe, 1, opcode == SpvOpConstantTrue));
  case SpvOpSpecConstantTrue:
  case SpvOpSpecConstantFalse:
    return scalar_result(im,
                         imm(&im->fe, 1, specialized(im, opcode == SpvOpSpecConstantTrue) != 0));
  case SpvOpConstant:
  case SpvOpSpecConstant:
    return make_number(im, opcode == SpvOpSpecConstant);
  case SpvOpConstantComposite:
  case SpvOpSpecConstantComposite:
    return gt_sp_construct(im);
  case NewOpConstantCompositeReplicateEXT:
  case NewOpSpecConstantCompositeReplicateEXT:
    return gt_sp_replicate(im, result_type(im), data_at(im, 3));
  case SpvOpConstantNull:
  case SpvOpUndef:
    return gt_sp_filled(im, result_type(im), opcode == SpvOpConstantNull);
  case SpvOpSpecConstantOp:
    return make_operation(im);
  default:
    INVALID(im, "its result is used as a value");
  }
}

uint64_t gt_sp_number_at(Importer *im, uint32_t index) {
  uint64_t number = 0;
  expect(im, is_known(im, scalar_at(im, index), &number),
         "%%%u should be a constant; does it divide by a specialization constant that is 0?",
         im->inst[index]);
  return number;
}
