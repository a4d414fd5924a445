/* Cooperative matrices of 16 by 16, in the registers where RDNA's WMMA takes them. Each lane holds
 * part of one line: a row of A, or a column of B or of a sum. Source: AMD's instruction set
 * manuals, "Wave Matrix Multiply Accumulate". */
#include "front/spirv/memory/memory.h"
#include "target/properties.h"

enum { SIDE = 16 };
enum { USE_A, USE_B, USE_ACCUMULATOR };
enum { ROW_MAJOR, COLUMN_MAJOR };
/* Words of an OpTypeCooperativeMatrixKHR. */
enum { SCOPE = 3, ROWS, COLUMNS, USE };

uint64_t gt_sp_cooperative_use(Importer *im, const Type *type) {
  Instruction back = gt_sp_descend(im, type->inst);
  uint64_t use = gt_sp_number_at(im, USE);
  gt_sp_ascend(im, back);
  return use;
}

/* RDNA3 has a whole line of A or B in every lane, and a dword for each element of a sum. */
void gt_sp_lay_out_cooperative(Importer *im, Type *type) {
  if (!gt_sp_find_intrinsic(im, "wmma.f32.16x16x16.f16"))
    UNSUPPORTED(im, "%s has no cooperative matrices", gputd_subtarget_name(im->st));
  uint64_t rows = gt_sp_number_at(im, ROWS), columns = gt_sp_number_at(im, COLUMNS);
  if (gt_sp_number_at(im, SCOPE) != SpvScopeSubgroup || rows != SIDE || columns != SIDE ||
      type->bits < 8 || type->bits > 32)
    UNSUPPORTED(im,
                "a cooperative matrix must be a subgroup's, of 16 by 16 numbers of up to 32 bits");
  bool is_dense = has_dense_wmma_tiles(im->st),
       is_sum = gt_sp_number_at(im, USE) == USE_ACCUMULATOR;
  type->length = is_dense || is_sum ? SIDE * SIDE / wave_size(im) : SIDE;
  type->count = is_sum && !is_dense ? type->length : type->length * type->bits / 32;
}

/* Memory */

/* Where in its line a lane's elements are: from `first` on, `step` apart. */
typedef struct Share {
  Scalar first;
  unsigned step;
} Share;

static Share share_of(Importer *im, const Type *type) {
  Frontend *fe = &im->fe;
  Scalar group = binary_imm(fe, GPUTD_OP_UDIV, gt_sp_lane(im), SIDE);
  if (type->length == SIDE)
    return (Share){imm(fe, 32, 0), 1};
  if (!has_dense_wmma_tiles(im->st))
    return (Share){group, wave_size(im) / SIDE};
  /* The lanes from 32 on have the second half of what a wave of 32 has in each lane. */
  Scalar half = binary_imm(fe, GPUTD_OP_IMUL, binary_imm(fe, GPUTD_OP_AND, group, 1), SIDE / 2);
  Scalar quarter = binary_imm(fe, GPUTD_OP_IMUL, binary_imm(fe, GPUTD_OP_LSHR, group, 1), SIDE / 4);
  return (Share){binary(fe, GPUTD_OP_IADD, half, quarter), 1};
}

/* The operands from word `layout` on are the layout, the stride and the memory operands. The stride
 * counts what the pointer points to, and Vulkan has both aligned to 16 bytes. */
static void move_matrix(Importer *im, Pointer start, const Type *type, ScalarSpan elements,
                        uint32_t layout, bool stores) {
  Frontend *fe = &im->fe;
  uint64_t order = gt_sp_number_at(im, layout);
  expect(im, order <= COLUMN_MAJOR && is_numeric(start.type) && start.memory >= IN_LOCAL,
         "its layout or its pointer is not one that a matrix can have");
  gt_sp_apply_memory_operands(im, &start, layout + 2);
  uint32_t unit = start.type->size[LAYOUT_NATURAL], bytes = type->bits / 8;
  Scalar stride = zext_or_trunc(fe, 32, scalar_at(im, layout + 1));
  Scalar line = binary_imm(fe, GPUTD_OP_AND, gt_sp_lane(im), SIDE - 1);
  Share share = share_of(im, type);
  bool is_along = (gt_sp_cooperative_use(im, type) == USE_A) == (order == ROW_MAJOR);
  gt_sp_advance(im, &start, binary(fe, GPUTD_OP_IMUL, is_along ? line : share.first, stride), unit);
  gt_sp_advance(im, &start, is_along ? share.first : line, bytes);
  if (is_along && share.step == 1) {
    start.base = gt_sp_address_of(im, &start);
    start.offset = 0;
    start.alignment = MAX(start.alignment, MIN(type->length * bytes, 4));
    gt_sp_move_numbers(im, &start, elements, stores);
    return;
  }
  for (uint32_t i = 0; i < type->length; i++) {
    Pointer element = start;
    Scalar distance = imm(fe, 32, (int64_t)i * share.step);
    gt_sp_advance(im, &element, is_along ? distance : binary(fe, GPUTD_OP_IMUL, stride, distance),
                  is_along ? bytes : unit);
    gt_sp_move_numbers(im, &element, (ScalarSpan){&elements.scalars[i], 1, elements.bits}, stores);
  }
}

static const Type *checked_matrix(Importer *im, const Type *type) {
  expect(im, type->kind == KIND_COOPERATIVE, "a type that should be a cooperative matrix is not");
  return type;
}

const Object *gt_sp_load_cooperative(Importer *im) {
  const Type *type = checked_matrix(im, result_type(im));
  ScalarSpan elements = new_scalars(&im->fe, type->length, type->bits);
  move_matrix(im, gt_sp_pointer_at(im, 3), type, elements, 4, false);
  return gt_sp_from_components(im, type, elements);
}

const Object *gt_sp_store_cooperative(Importer *im) {
  const Type *type = checked_matrix(im, object_at(im, 2)->type);
  Pointer start = gt_sp_pointer_at(im, 1);
  move_matrix(im, start, type, components_at(im, 2), 3, true);
  return NULL;
}

/* Products */

static const char *intrinsic_for(Importer *im, const Type *input, const Type *sum) {
  if (input->is_float && input->bits == 16 && sum->is_float)
    return sum->bits == 16 ? "wmma.f16.16x16x16.f16" : "wmma.f32.16x16x16.f16";
  if (input->is_float || input->bits != 8 || sum->is_float || sum->bits != 32)
    UNSUPPORTED(im, "a product must be of halves, or of bytes with a sum of 32 bits");
  return "wmma.i32.16x16x16.iu8";
}

const Object *gt_sp_multiply_cooperative(Importer *im) {
  enum { A_IS_SIGNED = 1, SATURATES = 16, MOST_OPERANDS = 3 * SIDE };
  const Object *matrices[] = {object_at(im, 3), object_at(im, 4), object_at(im, 5)};
  const Type *input = matrices[0]->type, *sum = checked_matrix(im, result_type(im));
  const char *name = intrinsic_for(im, input, sum);
  if (matrices[1]->type->bits != input->bits || matrices[2]->type->bits != sum->bits)
    UNSUPPORTED(im, "its factors must have one type, and its sum that of its result");
  uint32_t traits = has_word(im, 6) ? im->inst[6] : 0;
  Scalar operands[MOST_OPERANDS];
  unsigned count = 0;
  for (unsigned i = 0; i < 3; i++) {
    uint32_t dwords = checked_matrix(im, matrices[i]->type)->count;
    if (i < 2 && !sum->is_float)
      operands[count++] = imm(&im->fe, 32, (traits & A_IS_SIGNED << i) != 0);
    memcpy(operands + count, matrices[i]->scalars, dwords * sizeof(Scalar));
    count += dwords;
  }
  if (!sum->is_float || sum->bits == 16)
    operands[count++] = imm(&im->fe, 32, !sum->is_float && (traits & SATURATES));
  Object *result = gt_sp_new_object(im, sum);
  gt_sp_intrinsic(im, name, count, operands, sum->count, result->scalars);
  return result;
}
